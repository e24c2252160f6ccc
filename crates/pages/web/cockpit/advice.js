// What to tell a driver who is in trouble.

/** @import { Stage } from "../world/stage.js" */
/** @import { Frame } from "./link.js" */

/** Seconds for which a car has been still, or has faced the wrong way, before anything is said. */
const PATIENCE_S = { stuck: 2.5, turned: 1 };

export class Advice {
  /** When the car last moved, and last faced the right way. */
  #moved = 0;
  #faced = 0;

  /** @param {Stage} stage @param {Frame} frame @param {Input["device"]} device */
  of(stage, { phase, time, cars: [me] }, device) {
    const [{ road, scene }, isRacing] = [stage, phase === "racing" && !me.finished];
    const isTurned = Math.cos(me.heading - road.heading[road.indexOf(stage.sOf(me))]) < -0.2;
    if (!isRacing || me.speed > 0.3 * scene.cars[0].size[0]) this.#moved = time;
    if (!isRacing || !isTurned) this.#faced = time;
    const rescue = `${device === "pad" ? "X" : "R"} puts you back on the road.`;
    if (time - this.#faced > PATIENCE_S.turned) return `Wrong way. Slow down, and ${rescue}`;
    return time - this.#moved > PATIENCE_S.stuck ? `Stuck? Hold the brake to reverse, or ${rescue}` : "";
  }
}
