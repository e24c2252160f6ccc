// The picture of a world. A replay and the cockpit both give it a scene, and then moments.
//
// Each kind of world extends it with its own pieces: circuit.js, ../city/stage.js and ../offroad/stage.js.

import { contextOf, make } from "../common/dom.js";
import { shotOf } from "../common/table.js";
import { css, livery, nameOf } from "../common/words.js";
import { Painter } from "./painter.js";
import { apart, clamp } from "./vector.js";

/** @import { Camera, Venue } from "./camera.js" */

/** The most pixels that are drawn. A larger canvas is stretched. */
const MOST_PIXELS = 2560 * 1440;
/** So many of the nearest cars have their names over them, within so many of the followed car's lengths. */
const NAMED = [4, 16];

export class Stage {
  canvas = make("canvas", "world");
  /** The car that the camera is on, and how that was when it was last drawn. */
  followed = 0;
  me = shotOf(() => 0);
  showsLine = false;
  showsGhost = true;
  #lastTime = -Infinity;

  /** @param {Scene} scene @param {Camera} camera @param {number} unit The metres by which haze and distance go. */
  constructor(scene, camera, unit) {
    this.scene = scene;
    this.camera = camera;
    this.painter = new Painter(contextOf(this.canvas), camera, unit);
    this.canvas.addEventListener(
      "wheel",
      (event) => {
        if (camera.view !== "Overview") return;
        event.preventDefault();
        camera.zoom = clamp(camera.zoom * 1.0015 ** event.deltaY, 0.4, 8);
      },
      { passive: false },
    );
  }

  /** @param {number} car */
  follow(car) {
    [this.followed, this.#lastTime] = [car, -Infinity];
  }

  /** Sizes the picture, and aims at a car that is so long. @param {Shot} me @param {number} length @param {Venue} venue @param {number} time */
  aim(me, length, venue, time) {
    const { camera, canvas } = this;
    contextOf(canvas, Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (canvas.clientWidth * canvas.clientHeight))));
    [camera.width, camera.height] = [canvas.width, canvas.height];
    // After a jump in time, the camera does not swing round from where it was.
    camera.follow(me, length, venue, time < this.#lastTime ? Infinity : time - this.#lastTime);
    [this.me, this.#lastTime] = [me, time];
  }

  /** The id of whichever is under the pointer. @param {MouseEvent} event @param {Pick<Mover, "id" | "size" | "x" | "y" | "z">[]} movers */
  pointedAt({ offsetX, offsetY }, movers) {
    const { camera, canvas } = this;
    const [x, y] = [offsetX, offsetY].map((pixels) => (pixels * canvas.width) / canvas.clientWidth);
    const hits = movers
      .map((mover) => ({ mover, pixel: camera.pixel([mover.x, mover.y, mover.z + 0.7]) }))
      .filter(({ mover, pixel: [u, v, depth] }) => {
        const radius = Math.max((0.45 * mover.size[0] * camera.focal) / depth, camera.height / 50);
        return depth > mover.size[0] && Math.hypot(u - x, v - y) < radius;
      });
    const miss = (/** @type {Vec} */ [u, v]) => Math.hypot(u - x, v - y);
    return hits.sort((a, b) => miss(a.pixel) - miss(b.pixel))[0]?.mover.id ?? null;
  }

  /** Writes each one's position and name over the nearest cars that are racing. @param {Shot[]} cars @param {number} length */
  name(cars, length) {
    const { camera, scene } = this;
    const roofs = cars.map(({ x, y, z }, car) => /** @type {Vec} */ ([x, y, z + 0.4 * scene.cars[car].size[0]]));
    const rivals = roofs.map((roof, car) => ({ car, roof, range: apart(roof, roofs[this.followed]) / length }));
    const near = rivals.filter(
      ({ car, roof, range }) =>
        car !== this.followed &&
        !cars[car].absent &&
        range < NAMED[1] &&
        camera.see(roof)[2] > 1.5 * length &&
        cars[car].position > 0,
    );
    /** @type {Vec[]} */
    const taken = [];
    for (const { car, roof, range } of near.sort((a, b) => a.range - b.range).slice(0, NAMED[0])) {
      const [x, y] = camera.pixel(roof);
      if (taken.some(([u, v]) => Math.abs(x - u) < camera.height / 8 && Math.abs(y - v) < camera.height / 36)) continue;
      taken.push([x, y, 0]);
      const title = `${cars[car].position} · ${nameOf(scene, car)}`;
      this.painter.tag(roof, title, css(livery(scene, car)), Math.min(1, (NAMED[1] - range) / 4));
    }
  }
}
