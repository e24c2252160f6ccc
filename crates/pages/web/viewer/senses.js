// What a driver senses and what its director wants of it, drawn over the race.
//
// A replay names each driver's features. Where they look follows from their definitions in docs/environments.md.

import { nameOf, signed } from "../common/words.js";
import { SIDES } from "../world/road.js";
import { axesOf, moved, raised, upTo } from "../world/vector.js";

/** @import { Road } from "../world/road.js" */
/** @import { CircuitStage } from "../world/circuit.js" */

/** The colour that each feature is drawn in. @type {Map<string, string>} */
export const SENSES = new Map([
  ["road", "#55d5ff"],
  ["course_points", "#55d5ff"],
  ["curvature", "#f2f3f5"],
  ["racing_line", "#35e07a"],
  ["rays", "#ffe27a"],
  ["rivals", "#ff6fb5"],
  ["neighbours", "#ff6fb5"],
]);
/** A script reads the track and the cars directly. This stands for that. */
const SCRIPTED = ["course_points:count=12,seconds=3", "rivals:ahead=3,behind=2,range=100"];
const TARGET = "#c79bff";

/** @param {CircuitStage} stage @param {Moment} moment */
export function paintSenses(stage, { cars }) {
  const { road, painter, followed } = stage;
  const [me, { mind, senses, size }] = [cars[followed], stage.scene.cars[followed]];
  /** @type {Vec} */
  const eye = [me.x, me.y, me.z + 0.1 * size[0]];
  for (const feature of mind === "script" || mind === "civilian" ? SCRIPTED : senses) {
    const [name, text = ""] = feature.split(":");
    const options = Object.fromEntries(
      text
        .split(",")
        .map((pair) => pair.split("="))
        .map(([key, value]) => [key, Number(value)]),
    );
    const [colour, samples] = [SENSES.get(name) ?? "", upTo(Math.min(options.count || 0, 360))];
    const reach = Math.max(me.speed, 2 * size[0]) * options.seconds;
    const ahead = samples.map(
      (sample) => stage.sOf(me) + reach * ((sample + 1) / samples.length) ** (name === "course_points" ? 1 : 1.5),
    );
    if (name === "road" || name === "course_points") {
      const rungs = ahead.map((s) => SIDES.map((side) => road.point(s, road.edge(s, side))));
      painter.stroke(rungs, `${colour}80`);
      painter.dots(rungs.flat(), colour);
    } else if (name === "curvature" || name === "racing_line") {
      painter.dots(
        ahead.map((s) => (name === "curvature" ? road.point(s, 0) : stage.line.point(s))),
        colour,
      );
    } else if (name === "rays") {
      const bearings = samples.map(
        (ray) => me.heading + (samples.length > 1 ? ray / (samples.length - 1) - 0.5 : 0) * Math.PI,
      );
      const ends = bearings.map((bearing) => cast(road, stage.sOf(me), eye, axesOf(bearing)[0], options.range));
      painter.stroke(
        ends.map((end) => [eye, end]),
        `${colour}b0`,
      );
      painter.dots(ends, colour);
    } else if (name === "rivals" || name === "neighbours") {
      const seen = nearest(road, cars, followed, options).map(
        ({ x, y, z }) => /** @type {Vec} */ ([x, y, z + 0.1 * size[0]]),
      );
      painter.stroke(
        seen.map((rival) => [eye, rival]),
        `${colour}c0`,
        1.4,
      );
      painter.dots(seen, colour);
    }
  }
}

/** The cars in a sensor's slots. @param {Road} road @param {Shot[]} cars @param {number} own @param {Record<string, number>} options */
function nearest(road, cars, own, { ahead, behind, range }) {
  const lead = (/** @type {Shot} */ shot) => {
    const metres = shot.distance - cars[own].distance;
    return road.closed ? metres - road.length * Math.round(metres / road.length) : metres;
  };
  const others = cars.filter((shot, car) => car !== own && !shot.absent && Math.abs(lead(shot)) < range);
  others.sort((a, b) => Math.abs(lead(a)) - Math.abs(lead(b)));
  return [
    ...others.filter((shot) => lead(shot) >= 0).slice(0, ahead),
    ...others.filter((shot) => lead(shot) < 0).slice(0, behind),
  ];
}

/** Where a ray from a car at `s` leaves the road. @param {Road} road @param {number} s @param {Vec} from @param {Vec} direction @param {number} range */
function cast(road, s, from, [east, north], range) {
  const measure = (/** @type {Vec} */ [x, y, z]) => [
    (x - from[0]) * east + (y - from[1]) * north,
    (y - from[1]) * east - (x - from[0]) * north,
    z,
  ];
  const steps = Math.min(Math.ceil((1.5 * range) / road.step), road.count >> 1);
  let [length, height] = [range, from[2]];
  for (const side of SIDES) {
    const edge = upTo(2 * steps).map((step) => measure(road.beyond(road.indexOf(s) - steps + step, side, 0)));
    edge.slice(1).forEach(([along, aside, z], index) => {
      const [lastAlong, lastAside] = edge[index];
      const reached = lastAlong + ((along - lastAlong) * lastAside) / (lastAside - aside);
      if (aside * lastAside <= 0 && reached >= 0 && reached < length) [length, height] = [reached, z];
    });
  }
  return moved([from[0], from[1], height], [east, north, 0], length);
}

/** A gate where the director wants the followed car, or else each group. @param {CircuitStage} stage @param {Moment} moment */
export function paintTargets(stage, { cars }) {
  const { road, painter, scene, followed } = stage;
  const groups = scene.cars.map((entrant) => entrant.group);
  const shown =
    groups[followed] === null
      ? upTo(cars.length).filter((car) => groups[car] !== null && groups.indexOf(groups[car]) === car)
      : [followed];
  for (const car of shown.filter((car) => !cars[car].finished && !cars[0].finished)) {
    const s = stage.sOf(cars[0]) + cars[car].target;
    const feet = SIDES.map((side) => road.point(s, road.edge(s, side)));
    // It is drawn over everything, so it keeps off the followed car, and out of the far distance.
    const away = Math.abs(s - stage.sOf(cars[followed]));
    if (away < 0.7 * scene.cars[followed].size[0] || away > 150 * road.unit) continue;
    painter.stroke([[raised(feet[0], 2 * road.unit), ...feet, raised(feet[1], 2 * road.unit)]], TARGET, 2);
    const who = car === followed ? nameOf(scene, car) : groups[car];
    painter.tag(raised(feet[car % 2], 2 * road.unit), `${who}: target ${signed(cars[car].target)} m`, TARGET);
  }
}
