// The hills that carry a road.

import { STRETCH, stretches } from "./ground.js";
import { BIAS, pieceOf } from "./painter.js";
import { SIDES } from "./road.js";
import { LAND } from "./sky.js";
import { apart, axesOf } from "./vector.js";

/** @import { Crossings } from "./crossings.js" */
/** @import { Road } from "./road.js" */

/** In the road's unit, how far round a bridge there is open air beneath the road, and no tree. */
export const SPAN = 70;

/**
 * How far the land on one side of a section is its own, before it is nearer to some other `place` on the road, and the
 * height at which it then meets that one's.
 * @param {Road} road @param {Vec[]} places @param {number} index @param {number} side @param {number} most
 */
export function holding(road, places, index, side, most) {
  const [x, y, z] = road.across(index, 0);
  const [east, north] = axesOf(road.heading[road.wrap(index)])[1];
  let [reach, height] = [most, Number.NaN];
  for (const place of places) {
    const outward = side * ((place[0] - x) * east + (place[1] - y) * north);
    const bisector = ((place[0] - x) ** 2 + (place[1] - y) ** 2) / (2 * outward);
    if (outward > 0.05 * road.unit && bisector < reach) [reach, height] = [bisector, (z + place[2]) / 2];
  }
  return { reach, height };
}

/** Where the bank beside a section ends: on the plain, or against that of another part of the road. @param {Road} road @param {Vec[]} places @param {number} index @param {number} side @returns {Vec} */
export function footOf(road, places, index, side) {
  const wall = road.at("width", index, side) + road.at("wall", index, side);
  const { reach, height } = holding(
    road,
    places,
    index,
    side,
    wall + 70 * road.unit + 6 * (road.z[road.wrap(index)] - road.lowest),
  );
  const [x, y] = road.across(index, side * reach);
  return reach < wall ? road.wall(index, side) : [x, y, Number.isNaN(height) ? road.lowest : height];
}

/** @param {Crossings} crossings */
export function landOf({ road, bridges }) {
  if (road.z.every((z) => z - road.lowest < 2 * road.unit)) return [];
  const places = road.outline(STRETCH);
  return SIDES.flatMap((side) =>
    stretches(road, 2 * STRETCH).map((indices) => {
      const edge = indices.map((index) => road.beyond(index, side, 0));
      const feet = [indices[indices.length - 1] + 2, indices[0] + STRETCH, indices[0]].map((index) =>
        footOf(road, places, index, side),
      );
      // Banks need not meet exactly, so the hill is made solid down to the plain, and no sky shows between them.
      const solid = (/** @type {Vec[]} */ top) => [
        ...top,
        ...top.toReversed().map(([x, y]) => /** @type {Vec} */ ([x, y, road.lowest])),
      ];
      const isSpan = bridges.some((deck) => apart(deck, edge[0]) < SPAN * road.unit);
      const polygons = [[...edge, ...feet], ...(isSpan ? [] : [solid([edge[0], edge[edge.length - 1]]), solid(feet)])];
      return pieceOf(
        polygons.map((polygon) => ({ polygons: [polygon], colour: LAND })),
        BIAS.land * road.unit,
      );
    }),
  );
}
