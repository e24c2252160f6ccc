// The picture of a city.

import { css } from "../common/words.js";
import { Camera } from "../world/camera.js";
import { paintBackdrop } from "../world/sky.js";
import { Stage } from "../world/stage.js";
import { moved, raised, upTo } from "../world/vector.js";
import { BURIED, beside, Curve, coated, LEVEL } from "./curve.js";
import { Cast, KINDS, STILL } from "./movers.js";
import { ringRound } from "./paving.js";
import { showsFrom, Town } from "./town.js";

export const ROUTE = 0x3aa6ff;
export const GOAL = 0x35e07a;
const YARD = 0x8b9c77;
/** Metres within which the map is drawn, and within which there is no haze. */
const VISIBILITY = 420;
const CLEAR_AIR = 110;
/** So many arrows mark the route, so many metres apart. */
const CHEVRONS = [40, 4];
/** From a bridge, what stands on the ground is drawn this many metres early, so that the deck hides it. */
const BESIDE_BRIDGE = 20;
/** Seconds in which the camera flies most of the way to another car. */
const FLIGHT_S = 0.2;

export class CityStage extends Stage {
  /** The id of a car that the camera rides with in place of the followed one. @type {number | null} */
  ridden = null;
  /** The id of a car that is pointed out. @type {number | null} */
  marked = null;
  /** As they were last drawn. @type {Mover[]} */
  movers = [];
  /** The id of the car that the camera was last on, when, and how far it still has to fly to it. */
  #flight = { id: -1, time: 0, away: /** @type {Vec} */ ([0, 0, 0]) };

  /** @param {Scene} scene @param {City} city */
  constructor(scene, city, camera = new Camera()) {
    super(scene, camera, 0.55);
    this.city = city;
    this.town = new Town(city);
    this.cast = new Cast(scene);
    this.showsLine = true;
  }

  /** @override @param {number} car */
  follow(car) {
    super.follow(car);
    this.ridden = null;
  }

  /** What is left of the followed car's route, and its goals. @param {Moment} moment */
  wayOf({ routes = [], cars }) {
    const route = this.ridden === null ? routes.find((each) => each.car === this.followed) : undefined;
    const curve = route && route.points.length > 1 ? Curve.through(route.points) : null;
    return { curve, left: Math.min(cars[this.followed].route_m, curve?.length ?? 0), goals: route?.goals ?? [] };
  }

  /** @param {Moment} moment */
  draw(moment) {
    const [{ camera, painter, town, scene }, { time, cars, movers = [] }] = [this, moment];
    const mount = movers.find((mover) => mover.id === this.ridden);
    const me = mount ? { ...STILL, ...mount, car: mount.id } : cars[this.followed];
    const length = movers.find((mover) => mover.id === me.car)?.size[0] ?? scene.cars[this.followed].size[0];
    [this.movers, this.ridden, town.clock] = [movers, mount?.id ?? null, this.city.clock_s + time];
    // Between buildings, the overview looks more nearly straight down.
    this.aim(this.#flown(me, time), Math.max(length, 4.6), { post: () => town.postNear(me), dip: 1.2 }, time);
    const reach = VISIBILITY + camera.clear;
    camera.clear = Math.max(camera.clear, CLEAR_AIR);

    const shows = (/** @type {number} */ z) => showsFrom(me.z, z);
    const steering = new Map(cars.map((shot) => [shot.car, shot.steer]));
    const moving = movers
      .filter((mover) => shows(mover.z) && (mover.id !== me.car || camera.view !== "Bonnet"))
      .flatMap((mover) => {
        const more = town.hiding([mover.x, mover.y, mover.z], camera.eye);
        const pieces = this.cast.pieces(mover, steering.get(mover.id) ?? 0, time);
        return more ? pieces.map((piece) => ({ ...piece, bias: piece.bias + more })) : pieces;
      });
    const { curve, left, goals } = this.wayOf(moment);
    const arrows = curve && this.showsLine ? chevronsOf(curve, left).filter((piece) => shows(piece.centre[2])) : [];
    if (me.z < -BURIED) {
      painter.context.fillStyle = "#15181d";
      painter.context.fillRect(0, 0, camera.width, camera.height);
    } else paintBackdrop(painter, Math.max(1, camera.eye[2]), YARD);
    const fixtures = town.tilesNear(camera.eye, reach).map((tile) => town.piecesOf(tile, me.z));
    const sunk = (/** @type {Vec} */ [, , z]) => (me.z > LEVEL && z < LEVEL ? BESIDE_BRIDGE : 0);
    painter.paint([...fixtures, arrows, goals.slice(0, 1).flatMap((goal) => beaconOf(goal)), moving], sunk);
    this.#annotate(cars, length);
  }

  /** A car, as far as the camera has come towards it from the last. @param {Shot} me @param {number} time */
  #flown(me, time) {
    const { id, time: before, away } = this.#flight;
    const from = /** @type {Vec} */ (me.car === id ? away : [this.me.x - me.x, this.me.y - me.y, this.me.z - me.z]);
    // While time stands still or jumps, so does the camera.
    const share = id >= 0 && time > before && time < before + 1 ? Math.exp((before - time) / FLIGHT_S) : 0;
    this.#flight = { id: me.car, time, away: moved([0, 0, 0], from, share) };
    const [x, y, z] = moved([me.x, me.y, me.z], this.#flight.away);
    return { ...me, x, y, z };
  }

  /** Names the nearest of the scene's cars, the fugitive wherever it is, and the car that is pointed out. @param {Shot[]} cars @param {number} length */
  #annotate(cars, length) {
    const { painter, city, me } = this;
    this.name(cars, length);
    for (const { id, kind, x, y, z } of this.movers) {
      const range = `${Math.hypot(x - me.x, y - me.y).toFixed(0)} m`;
      if (id === this.marked) {
        painter.stroke([[...ringRound([x, y, z], 3.2), [x + 3.2, y, z]]], css(GOAL), 3);
        painter.tag([x, y, z + 2.4], `Shift · ${range}`, css(GOAL));
      } else if (kind === KINDS.fugitive && id !== me.car && city.roles[this.followed] === "police") {
        painter.tag([x, y, z + 2.2], `Fugitive · ${range}`, "#ff3b6b");
      }
    }
  }

  /** The nearest car under the pointer that has somebody at the wheel. @param {MouseEvent} event */
  carAt(event) {
    return this.pointedAt(
      event,
      this.movers.filter((mover) => mover.kind < KINDS.wreck && mover.id !== this.me.car),
    );
  }
}

/** Arrows along the last so many metres of a route. They are counted from its end, so they keep still. @param {Curve} curve @param {number} left */
export function chevronsOf(curve, left) {
  const [count, step] = CHEVRONS;
  const first = Math.floor((left - 3) / step);
  return upTo(Math.max(0, Math.min(count, first))).map((arrow) => {
    const s = curve.length - (first - arrow) * step;
    const [[x, y, z], [u, v]] = [curve.at(s), curve.at(s + 1.5)];
    const outline = [
      [1.7, 0],
      [0.8, 0.6],
      [0, 0.6],
      [0.9, 0],
      [0, -0.6],
      [0.8, -0.6],
    ];
    const polygon = outline.map(([ahead, aside]) => beside([x, y, z, Math.atan2(v - y, u - x)], ahead, aside));
    return coated([{ polygons: [polygon], colour: ROUTE, alpha: 0.85 * Math.min(1, (count - arrow) / 8) }], "route");
  });
}

/** A ring on the road, under a shaft of light that shows over the roofs. @param {Vec} goal @returns {Piece[]} */
export function beaconOf(goal, radius = 3.5, width = 2) {
  /** @type {Piece["draw"]} */
  const draw = (painter) => {
    painter.context.globalAlpha = 0.4;
    painter.limb(raised(goal, 1), raised(goal, 30 * width), width, GOAL, 0);
    painter.context.globalAlpha = 1;
  };
  return [
    coated([{ polygons: [ringRound(goal, radius)], colour: GOAL, alpha: 0.5 }], "route"),
    { centre: goal, radius: 30 * width, bias: 0, faces: [], draw },
  ];
}
