// What stands on and beside a course. Trees and stands are only for show; ramps and boxes are where the race has them.

import { PAINT, STRETCH } from "./ground.js";
import { footOf, holding, SPAN } from "./land.js";
import { BIAS, litFace, mix, pieceOf } from "./painter.js";
import { SIDES } from "./road.js";
import { apart, axesOf, middleOf, moved, raised, scatter, towards, upTo } from "./vector.js";

/** @import { Crossings } from "./crossings.js" */
/** @import { Painter } from "./painter.js" */
/** @import { Road } from "./road.js" */

const INK = 0x14181f;
const YELLOW = 0xffc533;
const LEAVES = [0x2f6b35, 0x3d7f36, 0x275c38, 0x4f8c34, 0x7a9430];
const SHIRTS = [0xe8483c, YELLOW, PAINT, 0x2f8cff, 0x22324a];
/** The stands run from so many pieces before the line to so many after it. */
const STANDS = [-9, 6];

/** @param {Crossings} crossings @param {Scene} scene @returns {Piece[]} */
export function sceneryOf({ road, bridges }, scene) {
  const places = road.outline(STRETCH);
  const stands = SIDES.flatMap((side) =>
    upTo(STANDS[1] - STANDS[0]).flatMap((number) => standOf(road, places, side, STANDS[0] + number)),
  );
  const lines = (road.closed ? [scene.start] : [0, road.length]).map((s) => chequerAt(road, s));
  const trees = woodsOf(road, places, stands).filter(({ centre }) =>
    bridges.every((deck) => apart(deck, centre) > SPAN * road.unit),
  );
  return [...stands, ...lines, ...trees, ...scene.props.flatMap((prop) => propOf(road, prop))];
}

/** The walls and the top of a block, on a base. @param {Vec[]} base @param {number} height @param {number} colour @returns {Face[]} */
function block(base, height, colour) {
  const top = base.map((point) => raised(point, height));
  const inside = middleOf([...base, ...top]);
  const walls = base.map((point, index) => [
    top[index],
    top[(index + 1) % base.length],
    base[(index + 1) % base.length],
    point,
  ]);
  return [...walls, top].map((polygon) => litFace(polygon, inside, colour));
}

/** An upright board that faces the oncoming cars. @param {Road} road @param {number} s @param {number[]} offsets @param {number[]} heights */
function boardAt(road, s, [left, right], [low, high]) {
  const feet = [road.point(s, left), road.point(s, right)];
  return [raised(feet[0], high), raised(feet[1], high), raised(feet[1], low), raised(feet[0], low)];
}

/** @param {Road} road @param {number} s */
function chequerAt(road, s) {
  const [left, right] = SIDES.map((side) => road.edge(s, side));
  const size = (left - right) / 16;
  const squares = upTo(48)
    .filter((square) => ((square % 16) + (square >> 4)) % 2)
    .map((square) => {
      const [along, aside] = [s + ((square >> 4) - 1.5) * size, right + (square % 16) * size];
      return road.patch([along, along + size], [aside, aside + size]);
    });
  const strip = road.patch([s - 1.5 * size, s + 1.5 * size], [left, right]);
  return pieceOf(
    [
      { polygons: [strip], colour: INK },
      { polygons: squares, colour: PAINT },
    ],
    BIAS.decal * road.unit,
  );
}

/** The gantry over the line at which a race ends. @param {Road} road @param {number} s */
export function gantryAt(road, s) {
  const { unit } = road;
  const [left, right] = SIDES.map(
    (side) => road.edge(s, side) + side * Math.min(road.at("wall", road.indexOf(s), side) + 0.4 * unit, 12 * unit),
  );
  const legs = [left, right].flatMap((offset) =>
    block(road.patch([s, s + 0.7 * unit], [offset - 0.35 * unit, offset + 0.35 * unit]), 8.6 * unit, 0x8d97a3),
  );
  const [heights, normal] = [[6.4 * unit, 8.6 * unit], moved([0, 0, 0], axesOf(road.heading[road.indexOf(s)])[0], -1)];
  /** @type {Face[]} */
  const faces = [
    ...legs,
    { polygons: [boardAt(road, s, [left, right], heights)], colour: INK },
    { polygons: [boardAt(road, s, [left, right], [6.4 * unit, 6.6 * unit])], colour: YELLOW },
    {
      polygons: [boardAt(road, s, [6 * unit, -6 * unit], [6.7 * unit, 8.5 * unit])],
      colour: INK,
      normal,
      label: { text: "H A I R P I N", colour: PAINT },
    },
  ];
  return pieceOf(faces, 0);
}

/** One bay of a grandstand, if there is room for it. @param {Road} road @param {Vec[]} places @param {number} side @param {number} number */
function standOf(road, places, side, number) {
  const [{ unit }, ends] = [road, [number * STRETCH, (number + 1) * STRETCH]];
  const wall = (/** @type {number} */ index) => road.at("width", index, side) + road.at("wall", index, side);
  const hasRoom = ends.every((index) => holding(road, places, index, side, Infinity).reach > wall(index) + 17 * unit);
  if (!hasRoom || (!road.closed && number < 0) || number === STANDS[0] + (side > 0 ? 4 : 9)) return [];
  /** A point along the bay from 0 to 1, and so many units back from the wall and up. */
  const at = (/** @type {number} */ along, /** @type {number} */ back, /** @type {number} */ up) => {
    const [from, to] = ends.map((index) =>
      moved(road.wall(index, side), axesOf(road.heading[road.wrap(index)])[1], side * back * unit),
    );
    return raised(towards(from, to, along), up * unit);
  };
  const panel = (/** @type {number[]} */ [backA, upA, backB, upB], from = -0.01, to = 1.01) => [
    at(from, backA, upA),
    at(to, backA, upA),
    at(to, backB, upB),
    at(from, backB, upB),
  ];
  const crowd = SHIRTS.map((colour, shirt) => {
    const polygons = upTo(26).map((person) => {
      const seed = 2 * (((number * 3 + side) * 5 + shirt) * 26 + person);
      const [along, row] = [0.95 * scatter(seed), Math.floor(8 * scatter(seed + 1)) / 8];
      const [back, up] = [3.3 + 11 * row, 1.9 + 6 * row];
      return [
        at(along, back, up),
        at(along + 0.04, back + 0.45, up),
        at(along + 0.04, back + 0.45, up + 0.8),
        at(along, back, up + 0.8),
      ];
    });
    return { polygons, colour, grain: 0.2 * unit };
  });
  /** @type {Face[]} */
  const faces = [
    { polygons: [panel([15, 0, 15, 11])], colour: 0x3a4452 },
    {
      polygons: [0, 1].map((end) => [at(end, 3, 0), at(end, 3, 1.8), at(end, 15, 8), at(end, 15, 0)]),
      colour: 0x8d97a3,
    },
    { polygons: [panel([3, 1.8, 15, 8])], colour: 0x66738a },
    ...crowd,
    { polygons: [panel([3, 0, 3, 1.9])], colour: 0xdfe3e8 },
    {
      polygons: [[at(0, 14, 8), at(0.03, 14.3, 8), at(0.03, 6.3, 11.7), at(0, 6, 11.7)]],
      colour: 0xdfe3e8,
      grain: 0.3 * unit,
    },
    { polygons: [panel([15, 11, 4, 12])], colour: number % 2 ? 0xc5ccd6 : 0xd3d9e1 },
    { polygons: [panel([4, 11.8, 4, 12.6])], colour: side > 0 ? 0xdc3a30 : 0x1d54b8 },
  ];
  return [pieceOf(faces, BIAS.scenery * unit)];
}

/** @param {Road} road @param {Vec[]} places @param {Piece[]} stands */
function woodsOf(road, places, stands) {
  const { unit } = road;
  const widest = places.map((_, place) =>
    Math.max(...SIDES.map((side) => road.at("width", place * STRETCH, side) + road.at("wall", place * STRETCH, side))),
  );
  const isClear = (/** @type {Vec} */ [x, y]) =>
    places.every((place, index) => (place[0] - x) ** 2 + (place[1] - y) ** 2 > (widest[index] + 6 * unit) ** 2);
  return upTo(4 * places.length).flatMap((tree) => {
    const [place, side, seed] = [tree >> 2, SIDES[tree % 2], 5 * tree];
    // They grow in copses, with open ground between.
    if (scatter(seed) > 0.25 + 1.1 * scatter(2 * (place >> 3) + (tree % 2)) ** 2) return [];
    const [index, back] = [Math.round((place + scatter(seed + 1)) * STRETCH), (8 + 50 * scatter(seed + 2) ** 2) * unit];
    const foot = moved(road.wall(index, side), axesOf(road.heading[road.wrap(index)])[1], side * back);
    if (!isClear(foot) || stands.some((stand) => apart(stand.centre, foot) < 1.5 * stand.radius)) return [];
    const [top, bottom] = [road.wall(index, side), footOf(road, places, index, side)];
    foot[2] = towards(top, bottom, Math.min(1, back / apart(top, bottom)))[2];
    const [height, kind] = [(8 + 7 * scatter(seed + 3)) * unit, Math.floor(LEAVES.length * scatter(seed + 4))];
    const draw = (/** @type {Painter} */ painter, /** @type {number} */ depth) =>
      paintTree(painter, depth, foot, height, kind);
    // One that stands down a bank is partly hidden by the road above it.
    const bias = (foot[2] < top[2] - unit ? BIAS.scenery + BIAS.ground : BIAS.scenery) * unit;
    return [{ centre: raised(foot, height / 2), radius: 0.6 * height, bias, faces: [], draw }];
  });
}

/** A tree looks alike from all round, so it is drawn flat. @param {Painter} painter @param {number} depth @param {Vec} foot @param {number} height @param {number} kind */
function paintTree(painter, depth, foot, height, kind) {
  const { context, camera } = painter;
  const [[x, y, footDepth], [topX, topY, topDepth]] = [camera.pixel(foot), camera.pixel(raised(foot, height))];
  const size = (height * camera.focal) / depth;
  if (Math.min(footDepth, topDepth) < 0.5 * height || size < 5) return;
  const up = (/** @type {number} */ share, aside = 0) =>
    /** @type {[number, number]} */ ([x + (topX - x) * share + aside * size, y + (topY - y) * share]);
  const shape = (/** @type {number} */ colour, /** @type {() => void} */ outline) => {
    context.beginPath();
    outline();
    context.fillStyle = painter.style(colour, depth);
    context.fill();
  };
  const polygon = (/** @type {[number, number][]} */ ...points) => {
    context.moveTo(...points[0]);
    for (const point of points) context.lineTo(...point);
  };
  const blob = (/** @type {number} */ share, /** @type {number} */ aside, /** @type {number} */ radius) => {
    context.moveTo(...up(share, aside));
    context.arc(...up(share, aside), radius * size, 0, 2 * Math.PI);
  };
  const [dark, light, steep] = [LEAVES[kind], mix(LEAVES[kind], 0xd8ee6a, 0.17), -Math.sin(camera.pitch)];
  if (steep > 0.3)
    shape(0x4f8639, () => context.ellipse(x + 0.12 * size, y, 0.33 * size, 0.28 * size * steep, 0, 0, 2 * Math.PI));
  if (size > 14) shape(0x54402e, () => polygon(up(0, -0.025), up(0, 0.025), up(0.5, 0.015), up(0.5, -0.015)));
  if (kind % 2 === 0 && kind < 4 && steep < 0.3) {
    const tiers = [
      [0.14, 0.62, 0.24],
      [0.38, 0.82, 0.19],
      [0.62, 1, 0.13],
    ];
    shape(dark, () => tiers.map(([low, high, half]) => polygon(up(low, -half), up(low, half), up(high))));
    if (size > 14)
      shape(light, () => tiers.map(([low, high, half]) => polygon(up(low, -half), up(low, -0.2 * half), up(high))));
  } else {
    shape(dark, () => [blob(0.5, -0.13, 0.21), blob(0.48, 0.14, 0.2), blob(0.72, 0, 0.24)]);
    if (size > 14) shape(light, () => [blob(0.77, -0.05, 0.16), blob(0.55, -0.18, 0.12)]);
  }
}

/** @param {Road} road @param {Prop} prop @returns {Piece[]} */
function propOf(road, { kind, span: [from, to], offset, height }) {
  const { unit } = road;
  if (kind === "braking") {
    // Boards count down to where the reference lap brakes, on the outside of the corner.
    const side = road.curvature(road.indexOf(to)) > 0 ? -1 : 1;
    return [1, 2, 3].map((number) => {
      const s = from - (number - 1) * 35 * unit;
      const inner = road.edge(s, side) + side * road.at("wall", road.indexOf(s), side);
      const board = [boardAt(road, s, [inner + unit, inner - unit], [1.2 * unit, 3 * unit])];
      const normal = moved([0, 0, 0], axesOf(road.heading[road.indexOf(s)])[0], -1);
      const label = { text: String(number), colour: INK };
      return pieceOf(
        [
          { polygons: board, colour: 0x8d97a3 },
          { polygons: board, colour: number === 1 ? YELLOW : PAINT, normal, label },
        ],
        0,
      );
    });
  }
  if (kind === "ramp") {
    const walls = SIDES.map((side) => road.edge(to, side) + side * road.at("wall", road.indexOf(to), side));
    const stripes = upTo(6).map((stripe) => {
      const shares = [stripe / 6, Math.min(1, (stripe + 1.05) / 6)];
      const corners = road.patch(
        shares.map((share) => from + (to - from) * share),
        walls,
      );
      const polygon = corners.map((corner, index) =>
        raised(corner, height * shares[index === 1 || index === 2 ? 1 : 0]),
      );
      return { polygons: [polygon], colour: stripe % 2 ? INK : YELLOW };
    });
    return [
      pieceOf([{ polygons: [boardAt(road, to, walls, [0, height])], colour: INK }, ...stripes], BIAS.decal * unit),
    ];
  }
  if (kind === "box") {
    const base = road.patch([from - 0.6 * unit, from + 0.6 * unit], [offset + 0.6 * unit, offset - 0.6 * unit]);
    const faces = block(
      base.map((corner) => raised(corner, 0.3 * unit)),
      1.2 * unit,
      0xc05cff,
    );
    return [
      pieceOf(
        faces.map((face) => ({ ...face, alpha: 0.85, label: { text: "?", colour: PAINT } })),
        0,
      ),
    ];
  }
  return [];
}
