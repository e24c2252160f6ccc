// A road's shape, and the reference lap along it. A side is 1 for the left and -1 for the right.

import { column, interpolate } from "../common/table.js";
import { clamp, towards, upTo } from "./vector.js";

export const SIDES = [1, -1];

export class Road {
  /** @param {PackedRoad} road */
  constructor({ closed, step, sections }) {
    const read = (/** @type {string} */ name) => column(sections, name);
    const pair = (/** @type {string} */ prefix) => [read(`${prefix}left`), read(`${prefix}right`)];
    this.closed = closed;
    this.step = step;
    this.count = sections.rows;
    /** How many steps it has. */
    this.intervals = this.count - (closed ? 0 : 1);
    this.length = step * this.intervals;
    this.x = read("x");
    this.y = read("y");
    this.z = read("z");
    this.lowest = this.z.reduce((least, z) => Math.min(least, z));
    this.heading = read("heading");
    this.tilt = read("banking").map(Math.tan);
    this.sides = { width: pair(""), kerb: pair("kerb_"), wall: pair("wall_"), runoff: pair("runoff_") };
    const [left, right] = this.sides.width;
    /** A twelfth of its mean width: about a metre on a full-size circuit. Scenery is built to it. */
    this.unit = Math.max(0.01, left.reduce((sum, metres, index) => sum + metres + right[index], 0) / this.count / 12);
  }

  /** The section that an index comes to, round a circuit or up to a stage's end. @param {number} index */
  wrap(index) {
    return this.closed ? ((index % this.count) + this.count) % this.count : clamp(index, 0, this.count - 1);
  }

  /** @param {number} s */
  indexOf(s) {
    return this.wrap(Math.round(s / this.step));
  }

  /** @param {keyof Road["sides"]} what @param {number} index @param {number} side */
  at(what, index, side) {
    return this.sides[what][side > 0 ? 0 : 1][this.wrap(index)];
  }

  /** @param {number} index */
  curvature(index) {
    const turn = this.heading[this.wrap(index + 2)] - this.heading[this.wrap(index - 2)];
    return Math.atan2(Math.sin(turn), Math.cos(turn)) / (4 * this.step);
  }

  /** The point so many metres to the left of a section's middle. @param {number} index @param {number} offset @returns {Vec} */
  across(index, offset) {
    const at = this.wrap(index);
    const [cos, sin] = [Math.cos(this.heading[at]), Math.sin(this.heading[at])];
    // Past its ends, a stage goes straight on.
    const past = this.closed ? 0 : (index - at) * this.step;
    return [
      this.x[at] + past * cos - offset * sin,
      this.y[at] + past * sin + offset * cos,
      this.z[at] + offset * this.tilt[at],
    ];
  }

  /** The point so many metres beyond an edge. @param {number} index @param {number} side @param {number} metres */
  beyond(index, side, metres) {
    const width = this.at("width", index, side);
    // Past the centre of a tight corner, a verge would fold over itself.
    const most = Math.max(width, 1 / Math.max(side * this.curvature(index), 1e-9));
    return this.across(index, side * Math.min(width + metres, most));
  }

  /** @param {number} index @param {number} side */
  wall(index, side) {
    return this.beyond(index, side, this.at("wall", index, side));
  }

  /** @param {number} s @param {number} offset */
  point(s, offset) {
    const index = Math.floor(s / this.step);
    return towards(this.across(index, offset), this.across(index + 1, offset), s / this.step - index);
  }

  /** The offset of an edge. @param {number} s @param {number} side */
  edge(s, side) {
    return side * this.at("width", this.indexOf(s), side);
  }

  /** A patch between two values of `s` and two offsets. @param {number[]} span @param {number[]} offsets */
  patch([from, to], [left, right]) {
    return [this.point(from, left), this.point(to, left), this.point(to, right), this.point(from, right)];
  }

  /** The centre line, at every so many sections. @param {number} stride */
  outline(stride) {
    return upTo(Math.ceil(this.intervals / stride) + 1).map((at) =>
      this.across(Math.min(at * stride, this.intervals), 0),
    );
  }
}

export class Line {
  /** @param {PackedTable} table @param {Road} road */
  constructor(table, road) {
    const [s, offset, speed] = ["s", "offset", "speed"].map((name) => column(table, name));
    const order = upTo(table.rows).sort((a, b) => s[a] - s[b]);
    this.road = road;
    this.s = order.map((index) => s[index]);
    this.offsets = order.map((index) => offset[index]);
    this.speeds = order.map((index) => speed[index]);
  }

  /** @param {number} s */
  offset(s) {
    return interpolate(this.s, this.offsets, this.#lapped(s));
  }

  /** @param {number} s */
  speed(s) {
    return interpolate(this.s, this.speeds, this.#lapped(s));
  }

  /** The point so many metres to its left. @param {number} s */
  point(s, aside = 0) {
    return this.road.point(s, this.offset(s) + aside);
  }

  /** @param {number} s */
  #lapped(s) {
    return this.road.closed ? s - this.road.length * Math.floor(s / this.road.length) : s;
  }
}
