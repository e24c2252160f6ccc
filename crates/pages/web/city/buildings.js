// Buildings, from their outlines and heights. Their colours, windows and roofs are only for show.

import { lit, litFace, mix, pieceOf } from "../world/painter.js";
import { apart, clamp, middleOf, raised, scatter, towards, upTo } from "../world/vector.js";

const WALLS = [0xe3d5bd, 0xc98f72, 0xe9e4da, 0xb7bcc2, 0xd9bd8f, 0xa8705c, 0xc7cdbf, 0xd8c6bb];
/** Low roofs are tiled, and high ones are flat. */
const TILES = [0xa9573f, 0x8c4f43, 0x6b6f78];
const FLAT_ROOF = 0x8f9296;
const LOW = 8;
/** The height of a floor, and the metres of wall for each window. */
const STOREY = 3.1;
const WINDOW_BAY = 3.2;
/** A building that reaches further than this from its middle takes its turn wall by wall, in lengths of at most that. */
const WHOLE = 13;
const WALL_LENGTH = 16;
/** A wall is drawn a little early, so that what stands just before it is not hidden. */
const WALL_BIAS = 3;

/** @param {Plot} building @param {number} number @returns {Piece[]} */
export function buildingOf({ outline, height: given }, number) {
  const [corners, height] = [outline.map(([x, y]) => /** @type {Vec} */ ([x, y, 0])), clamp(given, 2, 500)];
  const [middle, colour] = [middleOf(corners), WALLS[Math.floor(scatter(number) * WALLS.length)]];
  const radius = corners.reduce((most, corner) => Math.max(most, apart(corner, middle)), 0);
  const walls = corners.flatMap((from, corner) => {
    const to = corners[(corner + 1) % corners.length];
    const parts = radius > WHOLE ? clamp(Math.ceil(apart(from, to) / WALL_LENGTH), 1, 32) : 1;
    const ends = upTo(parts + 1).map((end) => towards(from, to, end / parts));
    // Each length reaches a little over the next, so that no seam shows.
    return upTo(parts).map((part) =>
      facadeOf(ends[part], part + 1 < parts ? towards(ends[part], ends[part + 1], 1.01) : to, height, colour),
    );
  });
  const eaves = corners.map((corner) => raised(corner, height));
  const isTiled = height <= LOW && corners.length === 4 && radius <= WHOLE;
  /** @type {Face[]} */
  const roof = isTiled
    ? hipsOf(eaves, TILES[number % TILES.length])
    : [{ polygons: [eaves], colour: mix(FLAT_ROOF, colour, 0.25), normal: [0, 0, 1] }];
  // Depth goes by the foot, where it stands among the cars.
  if (radius <= WHOLE)
    return [{ centre: middle, radius: radius + height + 3, bias: 0, faces: [...walls.flat(), ...roof] }];
  const standing = walls.map((faces) => {
    const [from, to] = faces[0].polygons[0];
    return { centre: towards(from, to, 0.5), radius: apart(from, to) / 2 + height, bias: WALL_BIAS, faces };
  });
  return [...standing, pieceOf(roof, -0.5 * radius)];
}

/** A wall, which faces to the right of the way from one end to the other, and its windows. @param {Vec} from @param {Vec} to @param {number} height @param {number} colour @returns {Face[]} */
function facadeOf(from, to, height, colour) {
  const length = apart(from, to);
  const normal = /** @type {Vec} */ ([(to[1] - from[1]) / (length || 1), (from[0] - to[0]) / (length || 1), 0]);
  /** @type {(start: number, end: number, low: number, high: number) => Vec[]} */
  const panel = (start, end, low, high) =>
    [
      [start, low],
      [end, low],
      [end, high],
      [start, high],
    ].map(([share, z]) => raised(towards(from, to, share), z));
  const [bays, floors] = [Math.min(Math.floor(length / WINDOW_BAY), 12), Math.min(Math.floor(height / STOREY), 14)];
  const windows = upTo(bays * floors).map((index) => {
    const [bay, foot] = [index % bays, (Math.floor(index / bays) * height) / floors];
    return panel(
      (bay + 0.27) / bays,
      (bay + 0.73) / bays,
      foot + (0.3 * height) / floors,
      foot + (0.75 * height) / floors,
    );
  });
  const wall = { polygons: [panel(0, 1, 0, height)], colour: lit(colour, normal), normal };
  const glass = { polygons: windows, colour: mix(wall.colour, 0x24384f, 0.7), normal, grain: 0.16 };
  return windows.length > 0 ? [wall, glass] : [wall];
}

/** A roof that slopes four ways from a ridge. @param {Vec[]} eaves @param {number} colour @returns {Face[]} */
function hipsOf(eaves, colour) {
  const [a, b, c, d] = apart(eaves[0], eaves[1]) > apart(eaves[1], eaves[2]) ? eaves : [...eaves.slice(1), eaves[0]];
  const [ends, middle] = [[towards(d, a, 0.5), towards(b, c, 0.5)], middleOf(eaves)];
  const [near, far] = [0.25, 0.75].map((share) => raised(towards(ends[0], ends[1], share), 0.28 * apart(b, c)));
  return [
    [a, b, far, near],
    [b, c, far],
    [c, d, near, far],
    [d, a, near],
  ].map((polygon) => litFace(polygon, middle, colour));
}
