// What holds a street above the ground or below it, and the signs and lights that stand beside it.

import { PAINT } from "../world/ground.js";
import { lit, pieceOf } from "../world/painter.js";
import { axesOf, middleOf, moved, normalOf, raised, upTo } from "../world/vector.js";
import { BURIED, beside, coated, LEVEL, patch } from "./curve.js";

/** @import { Painter } from "../world/painter.js" */
/** @import { Carriageway } from "./paving.js" */

const STONE = 0xb4b0a6;
const POLE = 0x3c424a;
const SIGN_RED = 0xd8312a;
/** Green, amber and red. */
const LAMPS = [0x2fe878, 0xffb020, 0xff3b30];
/** A parapet's height, a deck's thickness, and the height from which a ramp has room under it. */
const PARAPET = 0.9;
const DECK = 0.7;
const CLEARANCE = 3;

/** The parapets and the deck of a bridge, or the walls of a cutting or a tunnel. @param {Carriageway} way @param {number[]} span @returns {Piece[]} */
export function worksOf({ curve, bounds, street }, span) {
  const [start, end] = span.map((s) => curve.at(s));
  const [middle, height] = [curve.at((span[0] + span[1]) / 2), (start[2] + end[2]) / 2];
  if (Math.abs(height) < LEVEL) return [];
  const sides = (street.oncoming ? bounds.slice(0, 1) : bounds).map((left) => curve.edge(span, left));
  /** @type {(edge: Vec[], low: (z: number) => number, high: (z: number) => number) => Face} */
  const wall = (edge, low, high) => {
    const at = (/** @type {typeof low} */ level) => edge.map(([x, y, z]) => /** @type {Vec} */ ([x, y, level(z)]));
    const polygon = [...at(low), ...at(high).reverse()];
    return { polygons: [polygon], colour: lit(STONE, normalOf(polygon, beside(middle, 0, 0))) };
  };
  if (height < 0) {
    const top = (/** @type {number} */ z) => (height < -BURIED ? z + 4 : 0);
    const inwards = (/** @type {Face} */ face) =>
      moved([0, 0, 0], normalOf(face.polygons[0], beside(middle, 0, 0)), -1);
    const faces = sides.map((edge) => wall(edge, (z) => z, top)).map((face) => ({ ...face, normal: inwards(face) }));
    return [{ ...pieceOf(faces, coated(faces, "route").bias), centre: beside(middle, 0, 0) }];
  }
  const foot = (/** @type {number} */ z) => (height > CLEARANCE ? z - DECK : 0);
  const underside = curve.band(span, bounds[0], bounds[1]).map((point) => raised(point, -DECK));
  const shadow = underside.map(([x, y]) => /** @type {Vec} */ ([x, y, 0]));
  const skirts = sides.map((edge) => wall(edge, foot, (z) => z));
  const below = { polygons: [underside], colour: 0x5d5f63, normal: /** @type {Vec} */ ([0, 0, -1]) };
  const outwards = skirts.map((face) => ({ ...face, normal: normalOf(face.polygons[0], beside(middle, 0, 0)) }));
  return [
    coated([{ polygons: [shadow], colour: 0x0b0e14, alpha: 0.25 }], "route"),
    pieceOf(height > CLEARANCE ? [below, ...outwards] : outwards, height > CLEARANCE ? 18 : 2),
    ...sides.map((edge) =>
      pieceOf(
        [
          wall(
            edge,
            (z) => z,
            (z) => z + Math.min(PARAPET, z),
          ),
        ],
        1,
      ),
    ),
  ];
}

/** Which of the lamps is lit. @param {NonNullable<Street["light"]>} light @param {number} clock */
function lampAt([cycle, start, green, amber], clock) {
  const since = (((clock - start) % cycle) + cycle) % cycle;
  return since < green ? 0 : since < green + amber ? 1 : 2;
}

/** The sign or the signal at the end of a street. @param {Carriageway} way @param {() => number} clock @returns {Piece[]} */
export function signOf({ curve, street, edges, side }, clock) {
  const { entry, light } = street;
  if (entry === "no_stop") return [];
  const [end, left] = [curve.at(curve.length), edges[0] + 0.7 * side];
  const [front, back] = [Math.PI, 0].map((turn) => axesOf(end[3] + turn)[0]);
  /** @type {(corners: number, radius: number, height: number, turn?: number) => Vec[]} */
  const plate = (corners, radius, height, turn = 0.5) =>
    upTo(corners).map((corner) => {
      const angle = (2 * Math.PI * (corner + turn)) / corners;
      return beside(end, 0, left + radius * Math.sin(angle), height + radius * Math.cos(angle));
    });
  /** @type {(half: number, low: number, high: number) => Vec[]} */
  const board = (half, low, high) =>
    [
      [half, high],
      [-half, high],
      [-half, low],
      [half, low],
    ].map(([aside, up]) => beside(end, 0, left + aside, up));
  const facing = (/** @type {Vec[]} */ polygon, /** @type {number} */ colour) => ({
    polygons: [polygon],
    colour,
    normal: front,
  });
  const post = (/** @type {Painter} */ painter, /** @type {number} */ depth) =>
    painter.limb(beside(end, 0, left), beside(end, 0, left, light ? 2.5 : 2), 0.11, POLE, depth);
  if (light) {
    const draw = (/** @type {Painter} */ painter, /** @type {number} */ depth) => {
      const lamp = lampAt(light, clock());
      post(painter, depth);
      painter.face({ polygons: [board(0.34, 2.5, 4.3)], colour: 0x16191e }, depth);
      for (const [place, colour] of LAMPS.entries())
        painter.face(facing(plate(10, 0.25, 2.85 + 0.55 * place), place === lamp ? colour : 0x2d3138), 0);
    };
    // The line is lit too, so that it can be read from above, and from too near to see the signal.
    const bar = patch(end, 0.7, Math.abs(edges[0] - edges[1]) - 0.2, 0.7, (edges[0] + edges[1]) / 2);
    const glow = (/** @type {Painter} */ painter) =>
      painter.face({ polygons: [bar], colour: LAMPS[lampAt(light, clock())], alpha: 0.8, grain: 0.3 }, 0);
    return [
      { centre: beside(end, 0, left, 2), radius: 2.5, bias: 0, faces: [], draw },
      { ...coated([{ polygons: [bar], colour: 0 }], "route"), faces: [], draw: glow },
    ];
  }
  const shape = entry === "give_way" ? plate(3, 0.62, 2.55) : plate(entry === "closed" ? 14 : 8, 0.48, 2.42);
  const emblem = facing(entry === "give_way" ? plate(3, 0.38, 2.55) : board(0.34, 2.34, 2.5), PAINT);
  const word = { ...facing(board(0.42, 2.24, 2.6), SIGN_RED), label: { text: "STOP", colour: PAINT } };
  const faces = [{ polygons: [shape], colour: 0x8b9097, normal: back }, facing(shape, SIGN_RED)];
  return [
    {
      centre: middleOf(shape),
      radius: 2.5,
      bias: 0,
      faces: [...faces, entry === "stop_sign" ? word : emblem],
      draw: post,
    },
  ];
}
