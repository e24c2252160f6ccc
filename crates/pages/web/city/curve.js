// Paths through a city, and the turn in which what lies flat is drawn.

import { indexAt } from "../common/table.js";
import { pieceOf } from "../world/painter.js";
import { clamp, upTo } from "../world/vector.js";

/** Nearer to the ground than this, a street lies on it. Deeper than that, it is in a tunnel. */
export const LEVEL = 0.25;
export const BURIED = 2.5;
/** Coats of paint, from the last to the first. Each has its bias on a bridge, where it must take turns with cars. */
const COATS = { route: 6, paint: 9, tarmac: 13, pavement: 17, lot: 17, area: 17 };
/** Elsewhere, each coat is drawn everywhere before the next is begun. */
const COAT_BIAS = 1e4;

/** Faces that lie on the ground or on a road. @param {Face[]} faces @param {keyof typeof COATS} coat */
export function coated(faces, coat) {
  const [piece, turn] = [pieceOf(faces, COATS[coat]), Object.keys(COATS).indexOf(coat)];
  const height = piece.centre[2];
  // A cutting goes over open ground, and under the streets that cross it.
  const first = turn > 3 ? 10 : height < -LEVEL ? 6 : 1;
  return height > LEVEL ? piece : { ...piece, bias: COAT_BIAS * (first + turn) };
}

/** A point some metres ahead of a pose, to its left and above it. @param {Pose} pose @param {number} ahead @param {number} left @returns {Vec} */
export function beside([x, y, z, heading], ahead, left, up = 0) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return [x + ahead * cos - left * sin, y + ahead * sin + left * cos, z + up];
}

/** @param {Pose} pose @param {number} length @param {number} width */
export function patch(pose, length, width, ahead = 0, left = 0) {
  return [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
  ].map(([along, aside]) => beside(pose, ahead + (along * length) / 2, left + (aside * width) / 2));
}

/** The shorter turn from one heading to another. @param {number} from @param {number} to */
function turnBetween(from, to) {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

export class Curve {
  /** @param {Pose[]} poses Two or more. */
  constructor(poses) {
    let length = 0;
    this.poses = poses;
    this.s = poses.map(([x, y], index) => {
      const [u, v] = poses[Math.max(0, index - 1)];
      length += Math.hypot(x - u, y - v);
      return length;
    });
    this.length = length;
  }

  /** Through two or more points. It faces along each leg from that leg's start. @param {Vec[]} points */
  static through(points) {
    const pose = (/** @type {Vec} */ point, /** @type {number} */ index) => {
      const [[x, y], [u, v]] = points.slice(Math.min(index, points.length - 2));
      return /** @type {Pose} */ ([...point, Math.atan2(v - y, u - x)]);
    };
    return new Curve(points.map(pose));
  }

  /** Past either end, it runs straight and level. @param {number} s @returns {Pose} */
  at(s) {
    const [index, within] = [Math.min(indexAt(this.s, s), this.s.length - 2), clamp(s, 0, this.length)];
    const [from, to] = [this.poses[index], this.poses[index + 1]];
    const share = (within - this.s[index]) / (this.s[index + 1] - this.s[index] || 1);
    const [x, y, z] = [0, 1, 2].map((axis) => from[axis] + (to[axis] - from[axis]) * share);
    const heading = from[3] + turnBetween(from[3], to[3]) * share;
    return [...beside([x, y, z, heading], s - within, 0), heading];
  }

  /** Points so far to its left, between two values of `s`. @param {number[]} span @param {number} left */
  edge([from, to], left) {
    return [from, ...this.s.filter((s) => s > from && s < to), to].map((s) => beside(this.at(s), 0, left));
  }

  /** The polygon between two such edges. @param {number[]} span @param {number} one @param {number} other */
  band(span, one, other) {
    return [...this.edge(span, one), ...this.edge(span, other).reverse()];
  }

  /** Even spans of `s` from end to end, of at most so many metres. @param {number} most */
  spans(most) {
    const count = Math.max(1, Math.ceil(this.length / most));
    return upTo(count).map((index) => [index, index + 1].map((end) => (this.length * end) / count));
  }
}
