// Cars as pieces to draw, with the hazards and shells that they have let go.

import { modelOf } from "./models.js";
import { BIAS, lit, litFace, mix, pieceOf } from "./painter.js";
import { apart, axesOf, clamp, dot, middleOf, moved, raised, upTo } from "./vector.js";

/** @import { Facet, Finish } from "./models.js" */
/** @import { Painter } from "./painter.js" */
/** @import { Road } from "./road.js" */

const FINISHES = { glass: 0x1b2735, carbon: 0x1c1e23, tyre: 0x17181b, rim: 0x9aa1aa, lamp: 0xfff8dc, helmet: 0xf4f4f4 };
/** A car that is fewer pixels long than this has no details. */
const DETAILED = 45;
/** Seconds for the roll that shows a trick. */
const TRICK_S = 0.45;

export class Body {
  /** @param {Entrant} entrant @param {number} colour */
  constructor(entrant, colour) {
    const isPale = ((colour >> 8) & 255) > 185;
    this.entrant = entrant;
    this.model = modelOf(entrant);
    this.colours = { ...FINISHES, body: colour, stripe: isPale ? 0x1c1e23 : 0xf4f4f4 };
  }

  /** The car and its shadow, which falls at the height of the `ground`. @param {Shot} shot @param {number} ground @returns {Piece[]} */
  pieces(shot, ground, alpha = 1) {
    const [length, width] = this.entrant.size;
    const axes = axesOf(shot.heading, shot.pitch, shot.roll + 2 * Math.PI * clamp(shot.trick / TRICK_S, 0, 1));
    /** @type {Vec} */
    const centre = [shot.x, shot.y, shot.z];
    const [forward, left] = axesOf(shot.heading, shot.pitch, shot.roll);
    const shadows = [1.16, 1.02].map((spread) => {
      const outline = [
        [1, 0.7],
        [0.85, 1],
        [-0.9, 1],
        [-1, 0.8],
        [-1, -0.8],
        [-0.9, -1],
        [0.85, -1],
        [1, -0.7],
      ];
      const polygon = outline.map(([along, aside]) =>
        moved(
          moved([shot.x + 0.05 * width, shot.y + 0.06 * width, ground], forward, (along * length * (1 + spread)) / 4),
          left,
          (aside * width * spread) / 2,
        ),
      );
      return { polygons: [polygon], colour: 0x0b0e14, alpha: 0.33 * alpha };
    });
    const draw = (/** @type {Painter} */ painter, /** @type {number} */ depth) =>
      this.#paint(painter, depth, shot, axes, alpha);
    return [
      { centre, radius: length, bias: length, faces: shadows },
      { centre, radius: length, bias: -0.5 * length, faces: [], draw },
    ];
  }

  /** @param {Painter} painter @param {number} depth @param {Shot} shot @param {Vec[]} axes @param {number} alpha */
  #paint(painter, depth, shot, [forward, left, up], alpha) {
    const [{ camera }, { size, steering_lock: lock }] = [painter, this.entrant];
    // One that is about to pass through the camera fades instead.
    const opacity = alpha * clamp((2.5 * depth) / size[0] - 1.5, 0, 1);
    if (opacity === 0) return;
    const scale = [size[0] / 5, size[1] / 2, this.model.tall];
    const turned = (/** @type {Vec} */ [x, y, z]) => moved(moved(moved([0, 0, 0], forward, x), left, y), up, z);
    const placed = (/** @type {Vec} */ [x, y, z]) =>
      moved([shot.x, shot.y, shot.z], turned([x * scale[0], y * scale[1], z * scale[2]]));
    const away = moved(camera.eye, [shot.x, shot.y, shot.z], -1);
    const eye = /** @type {Vec} */ ([forward, left, up].map((axis, part) => dot(away, axis) / scale[part]));
    const isFine = size[0] * camera.focal > DETAILED * depth;
    const parts = this.model.parts.filter((part) => isFine || !part.isDetail);
    parts.sort((a, b) => a.layer - b.layer || apart(b.centre, eye) - apart(a.centre, eye));

    for (const { facets, steers, centre } of parts) {
      for (const straight of facets) {
        const { polygon, normal, finish, isDetail } =
          steers && isFine ? steered(straight, centre, shot.steer * lock) : straight;
        if ((isDetail && !isFine) || dot(normal, moved(eye, polygon[0], -1)) <= 0) continue;
        painter.face(
          { polygons: [polygon.map(placed)], colour: this.#colour(finish, turned(normal), shot), alpha: opacity },
          depth,
        );
        // Two faces each half cover the pixels along their join, and what is behind would show through it.
        if (isFine && opacity === 1) painter.seal();
      }
    }
    if (shot.boosted) {
      const flames = [0.26, -0.26].map(
        (y) =>
          /** @type {Vec[]} */ ([
            [-2.5, y + 0.16, 0.34],
            [-3.9, y, 0.36],
            [-2.5, y - 0.16, 0.34],
            [-2.5, y, 0.5],
          ]),
      );
      painter.face({ polygons: flames.map((flame) => flame.map(placed)), colour: 0x6fd8ff, alpha: 0.85 }, depth);
    }
  }

  /** @param {Finish} finish @param {Vec} normal @param {Shot} shot */
  #colour(finish, normal, shot) {
    if (finish === "tail") return shot.brake > 0.05 ? 0xff4030 : 0x8f1a1c;
    if (finish === "lamp") return this.colours.lamp;
    return lit(
      finish === "body" && shot.stunned ? mix(this.colours.body, 0x30343c, 0.6) : this.colours[finish],
      normal,
    );
  }
}

/** A facet of a front wheel, turned about its middle. @param {Facet} facet @param {Vec} centre @param {number} angle */
function steered(facet, centre, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turn = (/** @type {Vec} */ [x, y, z]) => /** @type {Vec} */ ([x * cos - y * sin, x * sin + y * cos, z]);
  return {
    ...facet,
    normal: turn(facet.normal),
    polygon: facet.polygon.map((point) => moved(centre, turn(moved(point, centre, -1)))),
  };
}

/** A car's hazard and its shell. @param {Shot} shot @param {Road} road @param {number} start @returns {Piece[]} */
export function itemsOf(shot, road, start) {
  const ring = (/** @type {number} */ s, /** @type {number} */ offset, /** @type {number} */ radius) =>
    upTo(10).map((step) =>
      road.point(s + radius * road.unit * Math.cos(step * 0.628), offset + radius * road.unit * Math.sin(step * 0.628)),
    );
  const pieces = [];
  if (shot.hazard) {
    const slick = [
      [1.5, 0xff8a2b],
      [1.2, 0x0d0f14],
    ].map(([radius, colour]) => ({ polygons: [ring(shot.hazard_s, shot.hazard_offset, radius)], colour }));
    pieces.push(pieceOf(slick, BIAS.decal * road.unit));
  }
  if (shot.shell) {
    const rim = ring(start + shot.shell, 0, 0.6).map((point) => raised(point, 3 * road.unit));
    const middle = middleOf(rim);
    const faces = [0.5, -0.3].flatMap((height) =>
      rim.map((point, step) => {
        const polygon = [point, rim[(step + 1) % rim.length], raised(middle, height * road.unit)];
        return litFace(polygon, middle, height > 0 ? 0x2f8cff : 0xf4f4f4);
      }),
    );
    pieces.push(pieceOf(faces, 0));
  }
  return pieces;
}
