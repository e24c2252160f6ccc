// What has been put on rough ground: barriers, bridges, pillars and ladders, things to pick up, and camps.

import { beside, patch } from "../city/curve.js";
import { ringRound } from "../city/paving.js";
import { litFace, mix, pieceOf } from "../world/painter.js";
import { middleOf, moved, raised, towards, upTo } from "../world/vector.js";

/** @import { Relief } from "./relief.js" */

export const CRATE = 0xf08a24;
const TIMBER = 0xa9855a;
const POST = 0x5c4630;
const PILLAR = 0x4d5568;
/** The colour of each thing to pick up, and of the band round it. @type {Map<string, number[]>} */
const SUPPLIES = new Map([
  ["kit", [0xf4f4f4, 0x21b45b]],
  ["ammunition", [0x56633a, 0xf2d16b]],
  ["weapon", [0x2b3140, 0x6fd8ff]],
]);
/** Metres of a bridge in a piece, and between a ladder's rungs. */
const BAY = 3;
const RUNG = 0.45;

/** The walls between two rings, and a lid. @param {Vec[]} foot @param {Vec[]} top @param {number} colour @returns {Face[]} */
function prismOf(foot, top, colour) {
  const [middle, next] = [middleOf([...foot, ...top]), (/** @type {number} */ side) => (side + 1) % foot.length];
  const walls = foot.map((point, side) => [point, foot[next(side)], top[next(side)], top[side]]);
  return [...walls, top].map((polygon) => litFace(polygon, middle, colour));
}

/** A box that stands on a pose. @param {Pose} pose @param {number[]} size Its length, width and height. @param {number} colour */
export function boxOf(pose, [length, width, height], colour) {
  const foot = patch(pose, length, width);
  return prismOf(
    foot,
    foot.map((point) => raised(point, height)),
    colour,
  );
}

/** Slices of one outline, each up to a height and in a colour. Its foot meets the ground. @param {Vec[]} outline @param {number[][]} slices @param {Relief} relief */
function stackOf(outline, slices, relief) {
  const level = (/** @type {number} */ height) => outline.map((point) => raised(point, height));
  const foot = outline.map(([x, y, z]) => /** @type {Vec} */ ([x, y, Math.min(z + slices[0][0], relief.top(x, y))]));
  return slices.flatMap(([height, colour], slice) =>
    prismOf(slice ? level(slices[slice - 1][0]) : foot, level(height), colour),
  );
}

/** Where a bridge or a ladder is, so many metres from its start. @param {Mover} mover @param {number} metres @returns {Pose} */
function alongOf({ x, y, z, heading, pitch }, metres) {
  return [...beside([x, y, z, heading], metres * Math.cos(pitch), 0, metres * Math.sin(pitch)), heading];
}

/** The height of a bridge's deck or a pillar's top over a point, if it is there. @param {Mover} mover @param {number} east @param {number} north */
export function deckOf({ model, x, y, z, heading, pitch, size, extent }, east, north) {
  if (model !== "bridge" && model !== "pillar") return -Infinity;
  const [ahead, left] = beside([0, 0, 0, -heading], east - x, north - y);
  if (Math.abs(left) > size[1] / 2) return -Infinity;
  if (model === "pillar") return Math.abs(ahead) < size[0] / 2 ? z + extent : -Infinity;
  return ahead > 0 && ahead < extent * Math.cos(pitch) ? z + ahead * Math.tan(pitch) : -Infinity;
}

/** As much of a bridge as is built. @param {Mover} mover @param {Relief} relief */
function bridgeOf(mover, relief) {
  const [half, bays] = [mover.size[1] / 2, Math.min(Math.ceil(mover.extent / BAY), 200)];
  return upTo(bays).flatMap((bay) => {
    const [from, to] = [bay * BAY, Math.min((bay + 1) * BAY, mover.extent)].map((metres) => alongOf(mover, metres));
    const deck = [beside(from, 0, half), beside(to, 0, half), beside(to, 0, -half), beside(from, 0, -half)];
    const underside = deck.map((point) => raised(point, -0.45));
    const [left, end, right, start, top] = prismOf(underside, deck, mix(TIMBER, 0xffffff, 0.08 * (bay % 2)));
    const faces = [left, right, top, ...(bay === 0 ? [start] : []), ...(bay === bays - 1 ? [end] : [])];
    /** @type {(ends: Vec[], width: number, colour: number, bias: number) => Piece} */
    const rod = ([one, other], width, colour, bias) => ({
      ...pieceOf([{ polygons: [[one, other]], colour }], bias),
      faces: [],
      draw: (painter, depth) => painter.limb(one, other, width, colour, depth),
    });
    const piers = (bay % 2 ? [underside[0], underside[3]] : []).map(([x, y, z]) =>
      rod(
        [
          [x, y, Math.min(z, relief.top(x, y))],
          [x, y, z],
        ],
        0.35,
        POST,
        14,
      ),
    );
    const rails = [deck.slice(0, 2), deck.slice(2)].flatMap(([near, far]) => [
      rod([near, raised(near, 1)], 0.12, POST, 0),
      rod([raised(near, 1), raised(far, 1)], 0.1, 0xe8dcc4, 0),
    ]);
    return [...piers, pieceOf(faces, 7), ...rails];
  });
}

/** @param {Mover} mover @returns {Piece} */
function ladderOf(mover) {
  const rails = (/** @type {number} */ metres) =>
    [0.3, -0.3].map((left) => beside(alongOf(mover, metres), 0, left, 0.1));
  const [foot, head] = [rails(0), rails(mover.extent)];
  const rungs = upTo(Math.min(Math.floor(mover.extent / RUNG), 100)).map((rung) => rails((rung + 0.5) * RUNG));
  /** @type {Piece["draw"]} */
  const draw = (painter, depth) => {
    for (const [from, to] of [...rungs, [foot[0], head[0]], [foot[1], head[1]]])
      painter.limb(from, to, 0.08, 0xe9edf2, depth);
  };
  return { centre: towards(foot[0], head[1], 0.5), radius: mover.extent / 2 + 1, bias: 0, faces: [], draw };
}

/** A viewer passes over a model that it does not know. @param {Mover} mover @param {Relief} relief @param {number} time @returns {Piece[]} */
export function fixtureOf(mover, relief, time) {
  const { model, x, y, z, heading, size, extent } = mover;
  const [pose, supply] = [/** @type {Pose} */ ([x, y, z, heading]), SUPPLIES.get(model)];
  const stack = (/** @type {number[][]} */ slices, outline = patch(pose, size[0], size[1])) =>
    stackOf(outline, slices, relief);
  if (supply) {
    const outline = patch([x, y, z, time + mover.id], 0.75, 0.55);
    return [
      pieceOf(
        stack(
          [0.2, 0.36, 0.56].map((height, band) => [height, supply[band % 2]]),
          outline,
        ),
        0,
      ),
    ];
  }
  if (model === "bridge") return bridgeOf(mover, relief);
  if (model === "ladder") return [ladderOf(mover)];
  if (model === "pillar") {
    const rise = Math.max(extent, 0.1);
    return [
      pieceOf(
        stack([
          [0.85 * rise, PILLAR],
          [0.92 * rise, 0xf2d16b],
          [rise, mix(PILLAR, 0xffffff, 0.2)],
        ]),
        0,
      ),
    ];
  }
  if (model === "barrel") {
    const slices = [0.35, 0.6, 1].map((share, band) => [share * extent, band % 2 ? 0xe8e4da : 0x2f6fd0]);
    return [pieceOf(stack(slices, ringRound([x, y, z], size[0] / 2, 8)), 0)];
  }
  if (model === "barrier") {
    const foot = patch(pose, size[0], size[1]).map(([u, v]) => /** @type {Vec} */ ([u, v, relief.top(u, v)]));
    const slices = [0.65, 0.85, 1].map((share, band) => [share * extent, [0xc3c2bb, 0xd9453c, 0xe8e4da][band]]);
    return [pieceOf(stack(slices, foot), 0)];
  }
  return [];
}

/** A flag in the colour of those who camp there. @param {Vec} camp @param {number} colour @param {Relief} relief @returns {Piece[]} */
export function campOf([x, y], colour, relief) {
  const [foot, top] = [0, 6].map((height) => /** @type {Vec} */ ([x, y, relief.top(x, y) + height]));
  const flag = { polygons: [[top, moved(top, [1.6, 1.2, -0.6]), raised(top, -1.3)]], colour };
  const ring = ringRound([x, y, 0], 3, 12).map(([u, v]) => /** @type {Vec} */ ([u, v, relief.top(u, v)]));
  /** @type {Piece["draw"]} */
  const draw = (painter, depth) => painter.limb(foot, top, 0.14, 0xe8e4da, depth);
  return [
    pieceOf([{ polygons: [ring], colour, alpha: 0.3 }], 8),
    { centre: foot, radius: 7, bias: 0, faces: [flag], draw },
  ];
}
