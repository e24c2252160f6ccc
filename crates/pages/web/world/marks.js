// What is drawn on the road as a race goes on: skid marks, and the racing line.

import { BIAS, mix, pieceOf } from "./painter.js";
import { apart, axesOf, clamp, moved, upTo } from "./vector.js";

/** @import { Painter } from "./painter.js" */
/** @import { Line } from "./road.js" */

/** The most marks that are drawn in each square of ground: the latest. */
const MOST_MARKS = 160;
/** The side of such a square, in twelfths of the road's width. */
const SQUARE = 12;
const ARROWS = 44;

export class Skids {
  /** @type {Map<string, { time: number, strength: number, polygons: Vec[][] }[]>} */
  #squares = new Map();
  /** @type {Piece[]} */
  pieces = [];
  /** Marks that are made after this time are not shown. */
  time = 0;

  /** @param {number} unit */
  constructor(unit) {
    this.unit = unit;
  }

  /** Lays the marks of a car between two frames. @param {Entrant} entrant @param {Shot} from @param {Shot} to @param {number} time */
  lay({ size: [length, width] }, from, to, time) {
    for (const [strength, axle] of [
      [to.skid_front, 0.29],
      [to.skid_rear, -0.29],
    ]) {
      if (strength < 0.125) continue;
      const polygons = [0.42, -0.42].map((side) => {
        const [before, after] = [from, to].map((shot) => {
          const [forward, left] = axesOf(shot.heading, shot.pitch, shot.roll);
          return moved(moved([shot.x, shot.y, shot.z], forward, axle * length), left, side * width);
        });
        const across = axesOf(Math.atan2(after[1] - before[1], after[0] - before[0]))[1];
        const edge = (/** @type {number} */ half) => [before, after].map((end) => moved(end, across, half * width));
        return [...edge(0.07), ...edge(-0.07).reverse()];
      });
      if (apart(polygons[0][0], polygons[0][1]) < SQUARE * this.unit)
        this.#square(to).push({ time, strength, polygons });
    }
  }

  /** The marks in the square that a car is in. @param {Shot} shot */
  #square({ x, y, z }) {
    const side = SQUARE * this.unit;
    const [east, north, level] = [x, y, 3 * z].map((metres) => Math.round(metres / side));
    const key = `${east} ${north} ${level}`;
    const marks = this.#squares.get(key) ?? [];
    if (!this.#squares.has(key)) {
      const draw = (/** @type {Painter} */ painter, /** @type {number} */ depth) => {
        if (0.1 * this.unit * painter.camera.focal < 0.6 * depth) return;
        const shown = marks.filter((mark) => mark.time <= this.time).slice(-MOST_MARKS);
        for (const isHeavy of [false, true]) {
          const polygons = shown.filter((mark) => mark.strength > 0.6 === isHeavy).flatMap((mark) => mark.polygons);
          if (polygons.length > 0) painter.face({ polygons, colour: 0x101114, alpha: isHeavy ? 0.5 : 0.22 }, depth);
        }
      };
      this.#squares.set(key, marks);
      this.pieces.push({
        centre: [east * side, north * side, z],
        radius: 1.8 * side,
        bias: BIAS.decal * this.unit,
        faces: [],
        draw,
      });
    }
    return marks;
  }
}

/** Arrows along the line ahead of a car: green where its speed will do, and red where it is too fast. @param {Line} line @param {number} s @param {number} speed */
export function arrowsOf(line, s, speed) {
  const { unit, closed, length } = line.road;
  const first = Math.ceil(s / (5 * unit));
  const places = upTo(line.s.length > 0 ? ARROWS : 0).map((arrow) => (first + arrow) * 5 * unit);
  return places
    .filter((at) => closed || at < length)
    .map((at, arrow) => {
      const excess = clamp((speed / Math.max(line.speed(at), 0.3 * speed, 1e-3) - 0.97) / 0.25, 0, 1);
      const colour = excess < 0.5 ? mix(0x35e07a, 0xffd23a, 2 * excess) : mix(0xffd23a, 0xff3b30, 2 * excess - 1);
      const outline = [
        [2.4, 0],
        [1.2, 0.45],
        [0, 0.45],
        [1.2, 0],
        [0, -0.45],
        [1.2, -0.45],
      ];
      const polygon = outline.map(([along, aside]) => line.point(at + along * unit, aside * unit));
      return pieceOf(
        [{ polygons: [polygon], colour, alpha: 0.8 * Math.min(1, (ARROWS - arrow) / 8) }],
        (BIAS.wall + 1) * unit,
      );
    });
}
