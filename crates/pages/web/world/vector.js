// Points, and a few other sums.

/** `point + times × direction`. @param {Vec} point @param {Vec} direction @param {number} times @returns {Vec} */
export function moved(point, direction, times = 1) {
  return [point[0] + direction[0] * times, point[1] + direction[1] * times, point[2] + direction[2] * times];
}

/** @param {Vec} point @param {number} metres @returns {Vec} */
export function raised(point, metres) {
  return [point[0], point[1], point[2] + metres];
}

/** @param {Vec} from @param {Vec} to @param {number} share */
export function towards(from, to, share) {
  return moved(from, moved(to, from, -1), share);
}

/** @param {Vec} a @param {Vec} b */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {Vec} a @param {Vec} b */
export function apart(a, b) {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

/** @param {Vec[]} points @returns {Vec} */
export function middleOf(points) {
  return points.reduce((sum, point) => moved(sum, point, 1 / points.length), [0, 0, 0]);
}

/** A polygon's unit normal, by Newell's method, pointing away from a point `inside`. @param {Vec[]} polygon @param {Vec} inside */
export function normalOf(polygon, inside) {
  /** @type {Vec} */
  let sum = [0, 0, 0];
  polygon.forEach(([x, y, z], index) => {
    const [u, v, w] = polygon[(index + 1) % polygon.length];
    sum = moved(sum, [(y - v) * (z + w), (z - w) * (x + u), (x - u) * (y + v)]);
  });
  const sign = dot(sum, moved(middleOf(polygon), inside, -1)) < 0 ? -1 : 1;
  return moved([0, 0, 0], sum, sign / (Math.hypot(...sum) || 1));
}

/** The axes of something that is turned so: forward, left and up. @param {number} heading @returns {[Vec, Vec, Vec]} */
export function axesOf(heading, pitch = 0, roll = 0) {
  const [cos, sin, level, climb] = [Math.cos(heading), Math.sin(heading), Math.cos(pitch), Math.sin(pitch)];
  /** @type {[Vec, Vec]} */
  const [left, up] = [
    [-sin, cos, 0],
    [-cos * climb, -sin * climb, level],
  ];
  const rolled = (/** @type {Vec} */ a, /** @type {Vec} */ b, /** @type {number} */ sign) =>
    moved(moved([0, 0, 0], a, Math.cos(roll)), b, sign * Math.sin(roll));
  return [[cos * level, sin * level, climb], rolled(left, up, 1), rolled(up, left, -1)];
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

/** @param {number} length */
export function upTo(length) {
  return Array.from({ length }, (_, index) => index);
}

/** A number from 0 to 1 that looks random, and is always the same for a seed. @param {number} seed */
export function scatter(seed) {
  const once = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
  const twice = Math.imul(once ^ (once >>> 13), 0x297a2d39);
  return (Math.imul(twice ^ (twice >>> 15), 0x85ebca6b) >>> 8) / 2 ** 24;
}
