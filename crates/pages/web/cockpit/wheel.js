// Wheels and pedals. Each make numbers its axes its own way, so the player shows which is which, once.

import { clamp } from "../world/vector.js";

/** @typedef {Record<"throttle" | "brake" | "steer", { input: number, rest: number, full: number }>} Wiring */

/** What to ask for, in turn. A pedal reads as half way until it has moved, so the pedals come first and rest last. */
export const WHEEL_STEPS = [
  "Hold the throttle right down.",
  "Now hold only the brake right down.",
  "Let the pedals go, and turn the wheel left, as far as you want for full lock.",
  "Centre the wheel, and let everything go.",
];

/** Every axis and button. @param {Gamepad} pad */
export function readings(pad) {
  return [...pad.axes, ...pad.buttons.map((each) => each.value)];
}

/** The wiring that the readings at each step show, or `null` if some control did not move. @param {number[][]} steps @returns {Wiring | null} */
export function wiringOf(steps) {
  const rest = steps[steps.length - 1];
  const [throttle, brake, steer] = steps.map((held) => {
    const travels = held.map((value, input) => Math.abs(value - rest[input]));
    const input = travels.indexOf(Math.max(...travels));
    return { input, rest: rest[input], full: held[input] };
  });
  const hasMoved = [throttle, brake, steer].every(({ rest, full }) => Math.abs(full - rest) > 0.05);
  return hasMoved && steer.input !== throttle.input && steer.input !== brake.input ? { throttle, brake, steer } : null;
}

/** @param {Wiring} wiring @param {number[]} values */
export function wired({ steer, throttle, brake }, values) {
  const share = (/** @type {Wiring["steer"]} */ { input, rest, full }) =>
    ((values[input] ?? rest) - rest) / (full - rest);
  const pedal = (/** @type {Wiring["steer"]} */ wire) => clamp((share(wire) - 0.02) / 0.96, 0, 1);
  return { steer: clamp(share(steer), -1, 1), throttle: pedal(throttle), brake: pedal(brake) };
}

/** Wirings that the browser keeps, by the devices that were plugged in. */
export class Wirings {
  /** @type {Record<string, Wiring | undefined>} */
  #known = {};

  constructor() {
    try {
      this.#known = JSON.parse(localStorage.getItem("hairpin.wheels.1") ?? "{}") ?? {};
    } catch {
      // With no storage, a wheel is set up at each visit.
    }
  }

  /** @param {Gamepad[]} pads */
  of(pads) {
    return this.#known[JSON.stringify(pads.map((pad) => pad.id))];
  }

  /** @param {Gamepad[]} pads @param {Wiring} wiring */
  keep(pads, wiring) {
    this.#known[JSON.stringify(pads.map((pad) => pad.id))] = wiring;
    try {
      localStorage.setItem("hairpin.wheels.1", JSON.stringify(this.#known));
    } catch {
      // Likewise.
    }
  }
}
