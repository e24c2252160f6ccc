// What grows and lies on rough ground: tall grass and rocks. Each square's pieces are made when it first comes near.

import { beside } from "../city/curve.js";
import { column } from "../common/table.js";
import { litFace, mix } from "../world/painter.js";
import { raised, scatter, upTo } from "../world/vector.js";
import { TALL_GRASS } from "./relief.js";

/** @import { Relief } from "./relief.js" */

/** The side of a square of rocks and the metres within which they are drawn; and likewise for grass. */
const ROCKY = [32, 240];
const GRASSY = [4, 56];
const TUFTS = 6;
const BLADES = [0x4b7a34, 0x62903c, 0x86a548];
const BOULDER = 0x948d86;
/** So many squares are remembered. */
const MOST_SQUARES = 6000;

export class Cover {
  /** Each square's rocks: east, north and radius. @type {Map<string, Vec[]>} */
  #rocks = new Map();
  /** @type {Map<string, Piece[]>} */
  #made = new Map();

  /** @param {Relief} relief @param {PackedTable} rocks */
  constructor(relief, rocks) {
    this.relief = relief;
    const [xs, ys, radii] = ["x", "y", "radius"].map((name) => column(rocks, name));
    for (const [rock, x] of xs.entries()) {
      const key = `${ROCKY[0]} ${Math.floor(x / ROCKY[0])} ${Math.floor(ys[rock] / ROCKY[0])}`;
      if (!this.#rocks.has(key)) this.#rocks.set(key, []);
      this.#rocks.get(key)?.push([x, ys[rock], radii[rock]]);
    }
  }

  /** The pieces round a point. @param {number[]} point */
  near(point, hasGrass = true) {
    if (this.#made.size > MOST_SQUARES) this.#made.clear();
    const rocks = this.#squares(point, ROCKY, (key) => (this.#rocks.get(key) ?? []).map((rock) => this.#rock(rock)));
    return hasGrass ? [...rocks, ...this.#squares(point, GRASSY, (_, x, y) => this.#grass(x, y))] : rocks;
  }

  /** @param {number[]} point @param {number[]} kind @param {(key: string, x: number, y: number) => Piece[]} make */
  #squares(point, [side, reach], make) {
    const [[east, north], count] = [point.map((metres) => Math.floor(metres / side)), Math.ceil(reach / side)];
    const lists = [];
    for (let x = east - count; x <= east + count; x++) {
      for (let y = north - count; y <= north + count; y++) {
        if (Math.hypot(x - east, y - north) > count) continue;
        const key = `${side} ${x} ${y}`;
        const pieces = this.#made.get(key) ?? make(key, x * side, y * side);
        this.#made.set(key, pieces);
        lists.push(pieces);
      }
    }
    return lists;
  }

  /** A mound of facets, as wide and as high as the one that wheels meet. @param {Vec} rock @returns {Piece} */
  #rock([x, y, radius]) {
    const [{ relief }, seed, sides] = [this, Math.round(31 * x + 977 * y), radius > 0.8 ? 6 : 4];
    const centre = /** @type {Vec} */ ([x, y, relief.top(x, y) - relief.depth(x, y)]);
    const ring = (/** @type {number} */ spread, /** @type {number} */ height) =>
      upTo(sides).map((side) => {
        const turn = (2 * Math.PI * (side + 0.5 * scatter(seed + side))) / sides + seed;
        const [u, v] = beside([x, y, 0, turn], spread * radius, 0);
        const rise = height * radius * (0.85 + 0.3 * scatter(seed - side));
        return /** @type {Vec} */ ([u, v, Math.max(relief.top(u, v), height ? centre[2] + rise : -Infinity)]);
      });
    const [foot, top] = [ring(0.9, 0), ring(0.42, 0.76)];
    const walls = foot.map((point, side) => [point, foot[(side + 1) % sides], top[(side + 1) % sides], top[side]]);
    const colour = mix(BOULDER, 0x6d665f, (seed & 3) / 4);
    const faces = [...walls, top].map((polygon) => litFace(polygon, raised(centre, -radius), colour));
    const isDrowned = relief.depth(x, y) > 0.7 * radius;
    return { centre, radius, bias: 0, faces: isDrowned ? [] : faces };
  }

  /** The tufts in a square. They grow out of the ground as they come near. @param {number} west @param {number} south @returns {Piece[]} */
  #grass(west, south) {
    const [{ relief }, [side, reach], seed] = [this, GRASSY, 7919 * west + 104_729 * south];
    const roots = upTo(TUFTS)
      .map((tuft) => [west + side * scatter(seed + tuft), south + side * scatter(seed - tuft - 1)])
      .filter(([x, y]) => relief.material(x, y) === TALL_GRASS)
      .map(([x, y]) => /** @type {Vec} */ ([x, y, relief.top(x, y)]));
    /** @type {Piece["draw"]} */
    const draw = (painter, depth) => {
      const { camera, context } = painter;
      const grown = Math.min(1, (reach + camera.clear - depth) / 25);
      if (grown <= 0) return;
      context.beginPath();
      for (const [tuft, root] of roots.entries()) {
        const [x, y, range] = camera.pixel(root);
        if (range < 3) continue;
        const size = (grown * (0.8 + 0.4 * scatter(seed + 9 * tuft)) * camera.focal) / range;
        const blades = size > 25 ? 7 : 3;
        context.moveTo(x - 0.22 * size, y);
        for (let blade = 0; blade < blades; blade++) {
          const lean = (2 * blade) / (blades - 1) - 1;
          const tall =
            (1.05 - 0.3 * lean * lean - 0.3 * scatter(seed + tuft + 31 * blade)) * Math.cos(0.8 * camera.pitch);
          context.lineTo(x + 0.5 * lean * size, y - tall * size);
          context.lineTo(x + 0.22 * (lean + 1 / blades) * size, y - (blade < blades - 1 ? 0.14 * size : 0));
        }
      }
      context.fillStyle = painter.style(BLADES[Math.floor(scatter(seed) * BLADES.length)], depth);
      context.fill();
    };
    return roots.length ? [{ centre: roots[0], radius: side, bias: side, faces: [], draw }] : [];
  }
}
