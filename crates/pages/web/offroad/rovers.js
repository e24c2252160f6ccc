// The courier and the hunters as pieces to draw: cars with their loads, figures on foot, and their shots.

import { beside } from "../city/curve.js";
import { STILL } from "../city/movers.js";
import { ringRound } from "../city/paving.js";
import { livery } from "../common/words.js";
import { Body } from "../world/cars.js";
import { coupe, loft, slab, trimmed, wheels } from "../world/models.js";
import { mix } from "../world/painter.js";
import { moved, raised, towards, upTo } from "../world/vector.js";
import { boxOf, CRATE } from "./fixtures.js";

/** @import { Ring } from "../world/models.js" */
/** @import { Painter } from "../world/painter.js" */
/** @import { HillPainter } from "./hills.js" */
/** @import { Relief } from "./relief.js" */

/** What each number of a `stance` is called, and the figure's hips, shoulders and feet: ahead and up, in metres. */
export const STANCES = [
  { name: "", hips: [0, 0.92], shoulders: [0.04, 1.42], feet: 0 },
  { name: "Crouching", hips: [-0.2, 0.45], shoulders: [0.1, 0.88], feet: 0 },
  { name: "Jumping", hips: [0, 0.7], shoulders: [0.25, 1.15], feet: -0.35 },
  { name: "Climbing", hips: [0, 0.8], shoulders: [0.18, 1.3], feet: -0.1 },
  { name: "Down", hips: [0, 0.2], shoulders: [0.5, 0.38], feet: -0.85 },
  { name: "Out", hips: [0, 0.16], shoulders: [-0.55, 0.16], feet: 0.85 },
];
const [JUMPING, CLIMBING, DOWN] = [2, 3, 4];
export const OUT = 5;
/** How far a scan's ring spreads, and in how long. */
const SCAN = { metres: 30, seconds: 1 };
const TRACER = 0xffe08a;
const TROUSERS = 0x2b3140;
const GUNMETAL = 0x1c1e23;
/** So many crates show on a roof. */
const MOST_LOADED = 6;

/** @param {string} role */
export function isOnFoot(role) {
  return role !== "courier" && role !== "truck";
}

/** How tall something is, in metres. @param {string} role */
export function statureOf(role) {
  return role === "boss" ? 3 : role === "truck" ? 2.3 : 1.9;
}

function pickup() {
  /** @type {(x: number, top: number) => Ring} */
  const hull = (x, top) => [x, [0.92, 0.45], [1, 0.7], [0.96, top]];
  /** @type {(x: number, top: number) => Ring} */
  const cab = (x, top) => [x, [0.92, 1.2], [0.78, top], [0.2, top + 0.02]];
  const finishes = [
    ["carbon", "body", "carbon"],
    ["carbon", "body"],
  ];
  const body = loft(
    1,
    [hull(-2.5, 1.2), hull(-0.5, 1.2), hull(1.4, 1.2), hull(2.5, 1.08)],
    /** @type {import("../world/models.js").Finish[][]} */ (finishes),
  );
  const tailed = trimmed(body, -2.5, [
    ["body", 0, 0.94, 0.7, 1.2],
    ["tail", 0.72, 0.94, 0.78, 1.12],
  ]);
  const cabin = [cab(-0.55, 1.22), cab(-0.45, 1.9), cab(0.75, 1.9), cab(1.4, 1.22)];
  return [
    ...wheels(2, 1.55, 1.06, 0.48, 0.4),
    trimmed(tailed, 2.5, [["lamp", 0.55, 0.9, 0.8, 1]]),
    loft(3, cabin, [["body", "glass"], ["glass", "body"], ["glass"]]),
  ];
}

export class Party {
  /** By seat and load. @type {Map<string, Body>} */
  #bodies = new Map();
  #spare;

  /** @param {Scene} scene @param {Offroad} offroad */
  constructor(scene, { roles }) {
    this.scene = scene;
    this.roles = roles;
    this.#spare = new Body({ ...scene.cars[0], car: "", size: [4.6, 2] }, 0x7b8060);
    this.#spare.model.parts = pickup();
  }

  /** One of the scene's cars, over a floor at some height. @param {number} car @param {Shot} shot @param {number} floor @param {number} time @returns {Piece[]} */
  pieces(car, shot, floor, time) {
    const role = this.roles[car];
    if (!isOnFoot(role))
      return this.#bodyOf(car, shot.crates).pieces(
        { ...shot, steer: shot.steer / 2, stunned: Number(shot.stance === OUT) },
        floor,
      );
    const [size, colour] = [statureOf(role) / 1.9, livery(this.scene, car)];
    const centre = /** @type {Vec} */ ([shot.x, shot.y, shot.z + 0.6 * size]);
    const shadow = { polygons: [ringRound([shot.x, shot.y, floor], 0.5 * size, 10)], colour: 0x0b0e14, alpha: 0.3 };
    /** @type {Piece["draw"]} */
    const draw = (painter, depth) => paintFigure(painter, depth, { role, colour, size, time: time + car }, shot);
    return [{ centre, radius: 1.8 * size, bias: -2.5, faces: [shadow], draw }];
  }

  /** A camp's spare truck. @param {Mover} mover @param {Relief} relief */
  parked({ x, y, z, heading }, relief) {
    const slope = (/** @type {number} */ ahead, /** @type {number} */ left) => {
      const [high, low] = [1, -1].map((side) => beside([x, y, z, heading], side * ahead, side * left));
      return Math.atan((relief.top(high[0], high[1]) - relief.top(low[0], low[1])) / 2);
    };
    return this.#spare.pieces({ ...STILL, x, y, z, heading, pitch: slope(1, 0), roll: slope(0, 1) }, z);
  }

  /** A ring that spreads over the ground from whoever is scanning for cargo. @param {Shot} shot @param {Relief} relief @param {number} time @returns {Piece[]} */
  scan({ x, y, z, scanning }, relief, time) {
    const share = (time / SCAN.seconds) % 1;
    const ring = scanning ? ringRound([x, y, z], share * SCAN.metres, 32) : [];
    const points = ring.map(([u, v]) => /** @type {Vec} */ ([u, v, relief.top(u, v)]));
    return points.map((from, corner) => ({
      centre: from,
      radius: SCAN.metres / 4,
      bias: 0,
      faces: [],
      draw: (painter) =>
        painter.stroke([[from, points[(corner + 1) % points.length]]], `rgb(255 160 40 / ${1 - share})`, 2),
    }));
  }

  /** A flash and a tracer over everything, from one who has just fired. @param {HillPainter} painter @param {number} car @param {Shot[]} cars @param {number} time */
  paintShot(painter, car, cars, time) {
    const [{ x, y, z, heading, stance, fired_at: target }, size] = [cars[car], statureOf(this.roles[car]) / 1.9];
    const hit = cars[target - 1];
    if (!hit) return;
    const muzzle = beside([x, y, z, heading], 0.9 * size, 0, size * (STANCES[stance] ?? STANCES[0]).shoulders[1]);
    const [end, share] = [raised([hit.x, hit.y, hit.z], 1), (7 * time) % 1];
    const ends = [muzzle, end].filter((point) => !painter.hides(point));
    if (ends.length === 0) return;
    painter.stroke([[muzzle, end]], "#ffe08a99", 1);
    painter.stroke([[0, 0.25].map((more) => towards(muzzle, end, 0.75 * share + more))], "#fff4c8", 2.2);
    if (ends.includes(muzzle)) painter.glow(muzzle, 0.8, TRACER);
    if (ends.includes(end) && cars[car].hit) painter.glow(end, 0.7, 0xff5a2b);
  }

  /** @param {number} car @param {number} crates */
  #bodyOf(car, crates) {
    const [load, isTruck] = [Math.min(Math.max(crates, 0), MOST_LOADED), this.roles[car] === "truck"];
    const known = this.#bodies.get(`${car} ${load}`);
    if (known) return known;
    const body = new Body(this.scene.cars[car], livery(this.scene, car));
    const [back, deck] = isTruck ? [-2.3, 1.2] : [-1.05, 1.52];
    const boxes = upTo(load).map((crate) => {
      const [x, y] = [back + 0.5 * Math.floor(crate / 2), crate % 2 ? 0.03 : -0.53];
      return slab(isTruck ? 3 : 4, "helmet", [x, x + 0.45], [y, y + 0.5], [deck, deck + 0.34]);
    });
    body.model = { parts: [...(isTruck ? pickup() : coupe(1.5, false, "carbon")), ...boxes], tall: body.model.tall };
    body.colours.helmet = CRATE;
    this.#bodies.set(`${car} ${load}`, body);
    return body;
  }
}

/** @param {Painter} painter @param {number} depth @param {{ role: string, colour: number, size: number, time: number }} look @param {Shot} shot */
function paintFigure(painter, depth, { role, colour, size, time }, { x, y, z, heading, speed, stance, crates, armed }) {
  const { hips, shoulders, feet } = STANCES[stance] ?? STANCES[0];
  const [isLying, isArmed] = [stance === DOWN || stance === OUT, armed > 0];
  const swing = isLying ? 0 : Math.min(speed, 4) * 0.12 * Math.sin(10 * time);
  const [lean, coat] = [isLying ? 0 : 0.04 * Math.min(speed, 6), stance === OUT ? mix(colour, 0x30343c, 0.6) : colour];
  const at = (/** @type {Vec} */ [ahead, left, up]) => beside([x, y, z, heading], size * ahead, size * left, size * up);
  /** @type {[Vec, Vec]} */
  const [waist, neck] = [
    [hips[0], 0, hips[1]],
    [shoulders[0] + lean, 0, shoulders[1]],
  ];
  /** Each one's ends, width and colour. @type {[Vec, Vec, number, number][]} */
  const limbs = [
    [waist, towards(waist, neck, 0.85), 0.42, coat],
    [
      towards(waist, neck, 1.45),
      towards(waist, neck, 1.5),
      0.27,
      role === "boss" ? 0xf2d16b : mix(coat, GUNMETAL, 0.55),
    ],
  ];
  for (const side of [1, -1]) {
    /** @type {[Vec, Vec]} */
    const [foot, shoulder] = [
      [feet + side * swing, 0.12 * side, 0.08 + Math.max(0, -0.5 * side * swing)],
      moved(neck, [0, 0.24 * side, -0.04]),
    ];
    const knee = moved(towards(waist, foot, 0.5), [isLying ? 0 : 0.1 + 0.7 * (0.92 - hips[1]), 0.06 * side, 0]);
    /** @type {Vec} */
    const reach =
      stance === CLIMBING || stance === JUMPING
        ? [0.2, 0, 0.5]
        : isLying
          ? [0, 0.4 * side, 0]
          : isArmed
            ? [0.42, -0.22 * side, -0.1]
            : [-side * swing, 0.05 * side, -0.48];
    limbs.push([moved(waist, [0, 0.1 * side, 0]), knee, 0.19, TROUSERS], [knee, foot, 0.16, TROUSERS]);
    limbs.push([shoulder, moved(shoulder, reach), 0.13, mix(coat, GUNMETAL, 0.2)]);
  }
  if (isArmed && !isLying) limbs.push([moved(neck, [0.2, 0, -0.08]), moved(neck, [0.95, 0, -0.04]), 0.09, GUNMETAL]);
  const parts = limbs.map(([from, to, width, paint]) => ({
    // A coat hangs over the legs, so they count as further away.
    middle: moved(at(towards(from, to, 0.5)), painter.camera.axes[0], paint === TROUSERS ? 0.3 * size : 0),
    paint: () => painter.limb(at(from), at(to), size * width, paint, depth),
  }));
  if (crates > 0) {
    const middle = at(moved(neck, [-0.42, 0, -0.35]));
    const faces = boxOf([...middle, heading], [0.5, 0.62, 0.75], CRATE);
    parts.push({ middle, paint: () => faces.forEach((face) => void painter.face(face, depth)) });
  }
  const range = (/** @type {{ middle: Vec }} */ { middle }) => painter.camera.see(middle)[2];
  for (const { paint } of parts.sort((a, b) => range(b) - range(a))) paint();
}
