// Where a road meets itself: at a crossroads, under a bridge, or where two stretches run close.

import { SIDES } from "./road.js";
import { clamp, upTo } from "./vector.js";

/** @import { Road } from "./road.js" */

/** In the road's unit: the side of a cell of the index, and the height from which one stretch passes over another. */
const CELL = 16;
const HEADROOM = 3;
/** Likewise, how far round a bridge its deck hides what is below, and how much earlier that is drawn. */
const SHADOW = 120;
const EARLIER = 60;

export class Crossings {
  /** The sections whose tarmac may reach each cell. @type {Map<number, number[]>} */
  #cells = new Map();

  /** @param {Road} road */
  constructor(road) {
    this.road = road;
    for (const index of upTo(road.count)) {
      const [left, right] = SIDES.map((side) => road.beyond(index, side, 0));
      const [columns, rows] = [0, 1].map((axis) => {
        const [first, last] = [
          Math.min(left[axis], right[axis]) - road.step,
          Math.max(left[axis], right[axis]) + road.step,
        ].map((metres) => this.#cell(metres));
        return upTo(Math.min(last + 1 - first, 16)).map((cell) => first + cell);
      });
      for (const key of columns.flatMap((column) => rows.map((row) => 65536 * column + row))) {
        if (!this.#cells.get(key)?.push(index)) this.#cells.set(key, [index]);
      }
    }
    /** The metres beyond each edge that are free of other stretches, or Infinity if all is, up to the wall. */
    this.rooms = SIDES.map((side) => upTo(road.count).map((index) => this.#measure(index, side)));
    /** A point on each bridge. @type {Vec[]} */
    this.bridges = [];
    for (const index of upTo(road.count)) {
      const [x, y, z] = road.across(index, 0);
      const isNew = this.bridges.every((deck) => Math.hypot(deck[0] - x, deck[1] - y) > 2 * CELL * road.unit);
      if (isNew && this.#heights(x, y, index).some((other) => z - other > HEADROOM * road.unit))
        this.bridges.push([x, y, z]);
    }
  }

  /** @param {number} index @param {number} side */
  room(index, side) {
    return this.rooms[side > 0 ? 0 : 1][this.road.wrap(index)];
  }

  /** What to add to the depth of something at a point, so that a bridge between it and the eye hides it. @param {Vec} point @param {Vec} eye */
  hiding([x, y, z], eye) {
    const { unit } = this.road;
    return this.bridges.reduce((most, deck) => {
      // It sets in gradually, so that a car and the ground under it keep their order.
      const nearness = clamp(2 - (2 * Math.hypot(deck[0] - x, deck[1] - y)) / (SHADOW * unit), 0, 1);
      const lowness = clamp((deck[2] - z) / (HEADROOM * unit) - 0.3, 0, 1);
      return eye[2] > deck[2] ? Math.max(most, EARLIER * unit * nearness * lowness) : most;
    }, 0);
  }

  /** @param {number} metres */
  #cell(metres) {
    return Math.floor(metres / (CELL * this.road.unit));
  }

  /** @param {number} index @param {number} side */
  #measure(index, side) {
    const { road } = this;
    const wall = road.at("wall", index, side);
    const tries = clamp(Math.ceil(wall / road.unit), 1, 40);
    const first = upTo(tries + 1).findIndex((number) => {
      const [x, y, z] = road.beyond(index, side, (wall * number) / tries);
      return this.#heights(x, y, index).some((other) => Math.abs(z - other) < HEADROOM * road.unit);
    });
    return first < 0 ? Infinity : (wall * Math.max(0, first - 1)) / tries;
  }

  /** The heights of any tarmac at a place, but for that round a section's `own`. @param {number} x @param {number} y @param {number} own */
  #heights(x, y, own) {
    const { road } = this;
    const covers = (/** @type {number} */ index) => {
      const apart = Math.abs(index - own);
      if ((road.closed ? Math.min(apart, road.count - apart) : apart) * road.step < 2 * CELL * road.unit) return false;
      const [east, north, heading] = [x - road.x[index], y - road.y[index], road.heading[index]];
      const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
      const aside = north * cos - east * sin;
      return Math.abs(east * cos + north * sin) < road.step && Math.abs(aside) < road.at("width", index, aside);
    };
    return (this.#cells.get(65536 * this.#cell(x) + this.#cell(y)) ?? []).filter(covers).map((index) => road.z[index]);
  }
}
