// Cars, people and animals as pieces to draw.

import { shotOf } from "../common/table.js";
import { livery, POLICE_BLUE } from "../common/words.js";
import { Body } from "../world/cars.js";
import { coupe, loft, slab, trimmed, wheels } from "../world/models.js";
import { apart, clamp, dot, moved, scatter } from "../world/vector.js";
import { beside } from "./curve.js";

/** @import { Part, Ring } from "../world/models.js" */
/** @import { Painter } from "../world/painter.js" */

/** The numbers of a mover's `kind`. Those before a wreck have somebody at the wheel. */
export const KINDS = { fugitive: 2, police: 3, wreck: 6, pedestrian: 8, animal: 9 };
export const STILL = shotOf(() => 0);
const PAINTS = [0xd7dadd, 0x9aa3ad, 0x6f92bd, 0x9c3f3d, 0xe6e0cf, 0x55785f, 0x34507f, 0xb3a08a, 0x33363c];
const CLOTHES = [0xd9453c, 0x2f6fd0, 0x8a4fc0, 0x1f9470, 0xe07f20, 0xe8e4da];
const SKINS = [0xf0c8a8, 0xc58f66, 0x7d5238];
/** The colours of the body and the flanks of each model that has its own. @type {Map<string, number[]>} */
const UNIFORMS = new Map([
  ["police car", [0xf4f6f8, POLICE_BLUE]],
  ["ambulance", [0xf2ee7a, 0x1f9d55]],
  ["fire engine", [0xd8261c, 0xf4f4f4]],
  ["taxi", [0xe8d9a0, 0xe8d9a0]],
]);
const EMERGENCY = ["police car", "ambulance", "fire engine"];
const VANS = ["van", "box van", "ambulance", "fire engine"];
const SQUARE_BACKS = ["hatchback", "city car", "estate", "crossover", "supermini", "people carrier"];
/** Times a second that indicators and sirens flash. */
const FLASHES = [1.25, 2.5];

/** @type {(x: number, base: number, half: number, top: number) => Ring} */
const hoop = (x, base, half, top) => [x, [0.8, base], [half, top], [0.2, top + 0.02]];

/** A saloon's body, under a cabin that runs to the back. */
function hatchback() {
  const cabin = [
    hoop(-2.42, 0.9, 0.7, 0.94),
    hoop(-1.95, 0.93, 0.64, 1.6),
    hoop(0.3, 0.87, 0.62, 1.6),
    hoop(1.25, 0.82, 0.72, 0.83),
  ];
  return [
    ...coupe(1.5, false).filter((part) => part.layer < 3),
    loft(3, cabin, [["body", "glass"], ["glass", "body"], ["glass"]]),
  ];
}

function van() {
  /** @type {(x: number, waist: number, roof: number) => Ring} */
  const ring = (x, waist, roof) => [x, [0.98, 0.22], [1, 0.7 * waist], [1, waist], [0.9, roof], [0.2, roof + 0.02]];
  const rings = [
    ring(-2.5, 1.2, 2.1),
    ring(0.5, 1.2, 2.1),
    ring(1.3, 1.2, 2),
    ring(1.95, 1.15, 1.2),
    ring(2.5, 0.85, 0.95),
  ];
  const body = loft(1, rings, [
    ["body", "stripe", "body"],
    ["body", "stripe", "glass", "body"],
    ["body", "stripe", "glass"],
    ["body"],
  ]);
  const tailed = trimmed(body, -2.5, [
    ["carbon", 0, 0.96, 0.22, 0.44],
    ["glass", 0.06, 0.72, 1.3, 1.85],
    ["tail", 0.76, 0.96, 0.65, 1.15],
  ]);
  const lit = trimmed(tailed, 2.5, [
    ["carbon", 0, 0.55, 0.3, 0.75],
    ["lamp", 0.6, 0.92, 0.6, 0.8],
  ]);
  return [...wheels(2, 1.5, 1.02, 0.37, 0.3), lit];
}

export class Cast {
  /** @type {Map<string, Body>} */
  #bodies = new Map();

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
  }

  /** @param {Mover} mover @param {number} steer @param {number} time @returns {Piece[]} */
  pieces(mover, steer, time) {
    const centre = /** @type {Vec} */ ([mover.x, mover.y, mover.z]);
    if (mover.kind >= KINDS.pedestrian) {
      return [
        { centre, radius: 2, bias: 0, faces: [], draw: (painter, depth) => paintWalker(painter, depth, mover, time) },
      ];
    }
    const model = mover.kind === KINDS.police ? "police car" : mover.model;
    const [body, radius] = [this.#bodyOf(mover, model), mover.size[0]];
    const roof = body.model.tall * (VANS.includes(model) ? 2.2 : 1.6);
    const draw = (/** @type {Painter} */ painter) => paintLights(painter, mover, roof, time);
    const lights = mover.siren || mover.indicator ? [{ centre, radius, bias: -0.51 * radius, faces: [], draw }] : [];
    const { x, y, z, heading, pitch, brake } = mover;
    return [...body.pieces({ ...STILL, x, y, z, heading, pitch, brake, steer }, z), ...lights];
  }

  /** @param {Mover} mover @param {string} model */
  #bodyOf({ id, kind, size }, model) {
    // A seat's own car has the seat's number, and no model.
    const entrant = this.scene.cars[Math.min(id, this.scene.cars.length - 1)];
    const paint = model
      ? PAINTS[Math.floor(scatter(id) * PAINTS.length)]
      : livery(this.scene, this.scene.cars.indexOf(entrant));
    const [colour, flank] = kind === KINDS.wreck ? [0x37332f, 0x37332f] : (UNIFORMS.get(model) ?? [paint, paint]);
    const key = `${model} ${size} ${colour}`;
    const known = this.#bodies.get(key);
    if (known) return known;
    const body = new Body({ ...entrant, size }, colour);
    if (model) {
      const isVan = VANS.includes(model);
      const parts = isVan ? van() : SQUARE_BACKS.includes(model) ? hatchback() : coupe(1.5, false, "stripe");
      const [x, z] = isVan ? [0.5, 2.12] : [-0.4, 1.52];
      /** @type {Part[]} */
      const beacon = EMERGENCY.includes(model) ? [slab(4, "stripe", [x, x + 0.3], [-0.55, 0.55], [z, z + 0.14])] : [];
      body.model.parts = [...parts, ...beacon];
      body.colours.stripe = flank;
    }
    this.#bodies.set(key, body);
    return body;
  }
}

/** @param {Painter} painter @param {Mover} mover @param {number} roof @param {number} time */
function paintLights(painter, { x, y, z, heading, size, indicator, siren }, roof, time) {
  const pose = /** @type {Pose} */ ([x, y, z, heading]);
  const [isBlinking, isLeftLit] = FLASHES.map((rate) => (rate * time) % 1 < 0.5);
  for (const ahead of indicator && isBlinking ? [0.49, -0.5] : []) {
    const lamp = beside(pose, ahead * size[0], 0.44 * indicator * size[1], 0.65);
    // The far corner's is hidden by the car.
    const outwards = moved(beside(pose, ahead, 0.4 * indicator, 0.3), [x, y, z], -1);
    if (dot(outwards, moved(painter.camera.eye, lamp, -1)) > 0) painter.glow(lamp, 0.45, 0xffa41f);
  }
  // From close behind, a full glow would hide the road ahead.
  const reach = clamp(0.06 * apart(painter.camera.eye, [x, y, z]), 0.5, 1.4);
  if (siren) painter.glow(beside(pose, 0, isLeftLit ? 0.4 : -0.4, roof), reach, isLeftLit ? 0x2f7bff : 0xff3326);
}

/** @param {Painter} painter @param {number} depth @param {Mover} mover @param {number} time */
function paintWalker(painter, depth, { id, kind, x, y, z, heading, speed }, time) {
  const swing = Math.min(speed, 1.2) * 0.25 * Math.sin(7 * time + id);
  /** @type {(from: Vec, to: Vec, width: number, colour: number) => void} */
  const limb = (from, to, width, colour) =>
    painter.limb(beside([x, y, z, heading], ...from), beside([x, y, z, heading], ...to), width, colour, depth);
  if (kind === KINDS.animal) {
    for (const [ahead, side] of [
      [0.3, 1],
      [0.3, -1],
      [-0.3, 1],
      [-0.3, -1],
    ])
      limb([ahead, 0.08 * side, 0.45], [ahead + 2 * ahead * side * swing, 0.08 * side, 0.03], 0.08, 0x6b4420);
    limb([-0.32, 0, 0.5], [0.3, 0, 0.5], 0.28, 0x8a5a2b);
    limb([0.42, 0, 0.7], [0.58, 0, 0.66], 0.19, 0x7a4d24);
    return;
  }
  const clothes = CLOTHES[id % CLOTHES.length];
  for (const side of [1, -1]) {
    limb([0, 0.1 * side, 0.85], [side * swing, 0.1 * side, 0.08], 0.17, 0x2b3140);
    limb([0, 0.22 * side, 1.36], [-side * swing, 0.27 * side, 0.9], 0.12, clothes);
  }
  limb([0, 0, 0.98], [0, 0, 1.3], 0.38, clothes);
  limb([0, 0, 1.62], [0, 0, 1.66], 0.23, SKINS[Math.floor(scatter(id) * SKINS.length)]);
}
