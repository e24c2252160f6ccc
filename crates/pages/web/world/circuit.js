// The picture of a race on a circuit.

import { livery } from "../common/words.js";
import { Camera } from "./camera.js";
import { Body, itemsOf } from "./cars.js";
import { Crossings } from "./crossings.js";
import { groundOf } from "./ground.js";
import { landOf } from "./land.js";
import { arrowsOf, Skids } from "./marks.js";
import { pitsOf } from "./pits.js";
import { Line, Road } from "./road.js";
import { gantryAt, sceneryOf } from "./scenery.js";
import { paintBackdrop } from "./sky.js";
import { Stage } from "./stage.js";
import { raised } from "./vector.js";

/** Road widths between trackside cameras. */
const CAMERA_SPACING = 14;

export class CircuitStage extends Stage {
  /** @param {Scene} scene */
  constructor(scene, camera = new Camera()) {
    const roads = scene.roads.map((road) => new Road(road));
    const [[road], crossings] = [roads, roads.map((each) => new Crossings(each))];
    super(scene, camera, road.unit);
    this.road = road;
    this.crossings = crossings[0];
    this.line = new Line(scene.line, road);
    this.skids = new Skids(road.unit);
    this.bodies = scene.cars.map((entrant, car) => new Body(entrant, livery(scene, car)));
    this.phantom = new Body(scene.cars[0], 0x9fe4ff);
    this.fixtures = [
      ...crossings.flatMap((each) => [...landOf(each), ...groundOf(each, each.road === road ? this.line : null)]),
      ...sceneryOf(this.crossings, scene),
      ...pitsOf(road, scene),
      gantryAt(road, road.closed ? scene.start : road.length),
    ];
  }

  /** Where a car is along the course. @param {Shot} shot */
  sOf(shot) {
    return this.scene.start + shot.distance;
  }

  /** @param {Moment} moment */
  draw({ time, cars, ghost }) {
    const { camera, painter, road, scene } = this;
    const [me, { size }] = [cars[this.followed], scene.cars[this.followed]];
    // A kart is nearly as wide as it is long, and would fill the picture.
    const length = Math.max(size[0], 2.1 * size[1]);
    this.aim(me, length, { post: () => this.#postNear(me), dip: 0.95 }, time);
    this.skids.time = time;

    const moving = cars.flatMap((shot, car) => {
      const isHidden = car === this.followed ? camera.view === "Bonnet" : shot.absent;
      const ground = shot.airborne ? Math.min(shot.z, road.point(this.sOf(shot), 0)[2]) : shot.z;
      return [...(isHidden ? [] : this.bodies[car].pieces(shot, ground)), ...itemsOf(shot, road, scene.start)];
    });
    if (ghost && this.showsGhost) {
      const still = { ...cars[0], ...ghost, brake: 0, steer: 0, boosted: 0, stunned: 0, trick: 0 };
      moving.push(this.phantom.pieces(still, ghost.z, 0.3)[1]);
    }
    const arrows = this.showsLine ? arrowsOf(this.line, this.sOf(me), me.speed) : [];
    paintBackdrop(painter, camera.eye[2] - me.z);
    painter.paint([this.fixtures, this.skids.pieces, arrows, moving], (centre) =>
      this.crossings.hiding(centre, camera.eye),
    );
    this.name(cars, length);
  }

  /** The trackside camera that has a car in view. @param {Shot} shot */
  #postNear(shot) {
    const { road } = this;
    const spacing = CAMERA_SPACING * 12 * road.unit;
    const post = road.indexOf((Math.floor(this.sOf(shot) / spacing) + 0.6) * spacing);
    return raised(road.beyond(post, road.curvature(post) > 0 ? -1 : 1, 3 * road.unit), 7 * road.unit);
  }
}
