// What is shown over the race while it is not running.

import { button, make, swatch } from "../common/dom.js";
import { clock, count, css, livery, nameOf, signed } from "../common/words.js";
import { WHEEL_STEPS } from "./wheel.js";

/** @import { Child } from "../common/dom.js" */

const KEYS = [
  ["↑ ↓", "Throttle and brake. Hold ↓ to reverse"],
  ["← →", "Steer. W A S D work too"],
  ["Space", "Use an item, or try a trick"],
  ["C L G", "Camera, racing line and ghost"],
  ["R", "Back on the road, when stranded"],
  ["P", "Pause"],
];

/** @param {string} title @param {string} subtitle @param {Child[]} children */
export function card(title, subtitle, ...children) {
  return make("section", "sheet", make("h1", "name", title), make("p", "lead", subtitle), ...children);
}

/** @param {Child[]} buttons */
export function choices(...buttons) {
  return make("div", "choices", ...buttons);
}

/** @param {Scene} scene @param {number} length */
export function billOf(scene, length) {
  const rivals = scene.cars.filter((entrant) => entrant.mind !== "civilian").length - 1;
  const distance = length < 1000 ? `${length.toFixed(0)} m` : `${(length / 1000).toFixed(1)} km`;
  const parts = [
    `${scene.roads[0].closed ? count(scene.laps, "lap") : "A stage"} of ${distance}`,
    scene.cars[0].car,
    rivals ? count(rivals, "rival") : "time trial",
    scene.director,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function keyGuide() {
  const row = (/** @type {string[]} */ [keys, meaning]) => [
    make("dt", "", ...keys.split(" ").map((key) => make("kbd", "", key))),
    make("dd", "", meaning),
  ];
  return make("dl", "keys", ...KEYS.flatMap(row));
}

/** @param {Scene} scene @param {Shot[]} cars */
export function results(scene, cars) {
  const racers = [...cars.entries()]
    .filter(([, shot]) => shot.position > 0)
    .sort((a, b) => a[1].position - b[1].position);
  const rows = racers.map(([car, shot]) => {
    const time = shot.position === 1 ? clock(shot.lap_began + shot.penalty) : signed(shot.gap, 3);
    const driver = make("div", "driver", swatch(css(livery(scene, car))), make("span", "name", nameOf(scene, car)));
    const cells = [
      String(shot.position),
      driver,
      shot.best_lap ? clock(shot.best_lap) : "",
      shot.finished ? time : "out",
    ];
    return make("tr", car === 0 ? "own" : "", ...cells.map((cell) => make("td", "", cell)));
  });
  const head = make("tr", "", ...["", "Driver", "Best lap", "Time"].map((text) => make("th", "", text)));
  return make("div", "results", make("table", "", head, ...rows));
}

/** @param {number} step @param {boolean} hasFailed @param {() => void} next @param {() => void} cancel */
export function wheelCard(step, hasFailed, next, cancel) {
  return card(
    "Set up your wheel",
    `Step ${step + 1} of ${WHEEL_STEPS.length}`,
    hasFailed && make("p", "notice", "One of the controls did not move. Try again."),
    make("p", "", `${WHEEL_STEPS[step]} Then press Enter.`),
    choices(button("Next", next, "primary"), button("Cancel", cancel)),
  );
}
