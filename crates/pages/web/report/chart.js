// Charts of lines, in SVG.

import { fill, make, swatch } from "../common/dom.js";
import { indexAt } from "../common/table.js";
import { upTo } from "../world/vector.js";

/**
 * @typedef {{ name: string, colour: string, ys: (number | null)[], weight?: number, isDashed?: boolean }} Curve
 * @typedef {object} Plot
 * @property {number[]} xs
 * @property {Curve[]} curves The first is drawn on top.
 * @property {string} xLabel
 * @property {string} yLabel
 * @property {number} [digits] In the values that the pointer shows.
 * @property {number} [ranks] If given, the axis is positions, from 1 at the top down to this.
 * @property {{ span: number[], name: string }[]} [bands] Shaded stretches.
 * @property {(index: number) => void} [pick] What a click at one of the `xs` does.
 * @property {number[]} [size]
 */

const MARGIN = { left: 52, right: 12, top: 20, bottom: 38 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** About so many round numbers between two. @param {number} low @param {number} high @param {number} about */
function roundNumbers(low, high, about) {
  const decade = 10 ** Math.floor(Math.log10((high - low) / about));
  const step = decade * ([1, 2, 5].find((times) => times * decade * about * 1.3 >= high - low) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  return upTo(Math.floor(high / step + 1e-9) - first + 1).map((index) =>
    Number(((first + index) * step).toPrecision(10)),
  );
}

/** @param {Plot} plot */
export function chart({
  xs,
  curves,
  xLabel,
  yLabel,
  digits = 1,
  ranks,
  bands = [],
  pick,
  size: [width, height] = [560, 300],
}) {
  const values = curves.flatMap((curve) => curve.ys).filter((y) => y !== null);
  const [least, most] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0] ?? 0));
  const padding = 0.06 * (most - least) || 1;
  const [bottom, top] = ranks ? [ranks + 0.5, 0.5] : [least - padding, most + padding];
  const [first, last] = [xs[0], Math.max(xs[xs.length - 1], xs[0] + 1e-6)];
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  const across = (/** @type {number} */ x) => MARGIN.left + ((x - first) / (last - first)) * (right - MARGIN.left);
  const down = (/** @type {number} */ y) => floor - ((y - bottom) / (top - bottom)) * (floor - MARGIN.top);

  const shading = bands.flatMap(({ span, name }) => [
    shape("rect", {
      class: "band",
      x: across(span[0]),
      y: MARGIN.top,
      width: across(span[1]) - across(span[0]),
      height: floor - MARGIN.top,
    }),
    shape(
      "text",
      { x: across((span[0] + span[1]) / 2), y: MARGIN.top - 6, "text-anchor": "middle" },
      (span[1] - span[0]) / (last - first) > 0.012 ? name : "",
    ),
  ]);
  const levels = ranks
    ? upTo(ranks)
        .map((rank) => rank + 1)
        .filter((rank) => ranks < 13 || rank % 2)
    : roundNumbers(bottom, top, height / 60);
  const grid = levels.flatMap((y) => [
    shape("path", { class: y === 0 ? "zero" : "rule", d: `M${MARGIN.left} ${down(y)}H${right}` }),
    shape("text", { x: MARGIN.left - 7, y: down(y) + 4, "text-anchor": "end" }, String(y).replace("-", "−")),
  ]);
  const scale = roundNumbers(first, last, width / 90).map((x) =>
    shape("text", { x: across(x), y: floor + 16, "text-anchor": "middle" }, String(x)),
  );
  const lines = curves.toReversed().map(({ ys, colour, weight = 1.5, isDashed }) => {
    const steps = ys.map((y, at) =>
      y === null
        ? ""
        : `${(ys[at - 1] ?? null) === null ? "M" : "L"}${across(xs[at]).toFixed(1)} ${down(y).toFixed(1)}`,
    );
    return shape("path", {
      class: "curve",
      d: steps.join(""),
      stroke: colour,
      "stroke-width": weight,
      "stroke-dasharray": isDashed ? "5 4" : "none",
    });
  });
  const cursor = shape("path", { class: "zero" });
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    ...shading,
    ...grid,
    ...scale,
    ...lines,
    cursor,
    shape("text", { x: (MARGIN.left + right) / 2, y: height - 4, "text-anchor": "middle" }, xLabel),
    shape(
      "text",
      { transform: `translate(12 ${(MARGIN.top + floor) / 2}) rotate(-90)`, "text-anchor": "middle" },
      yLabel,
    ),
  );

  const entry = (/** @type {Curve} */ curve, text = "") =>
    make(
      "span",
      curve.isDashed ? "dashed" : "",
      swatch(curve.colour),
      make("span", "name", curve.name),
      text && make("b", "", text),
    );
  const readout = make("div", "readout panel");
  const indexUnder = (/** @type {MouseEvent} */ event) => {
    const box = svg.getBoundingClientRect();
    return indexAt(
      xs,
      first +
        ((((event.clientX - box.left) / box.width) * width - MARGIN.left) / (right - MARGIN.left)) * (last - first),
    );
  };
  svg.addEventListener("pointermove", (event) => {
    const index = indexUnder(event);
    const shown = curves
      .filter((curve) => curve.ys[index] !== null)
      .sort((a, b) => (ranks ? 1 : -1) * (Number(a.ys[index]) - Number(b.ys[index])));
    cursor.setAttribute("d", `M${across(xs[index])} ${MARGIN.top}V${floor}`);
    readout.classList.toggle("left", index > xs.length / 2);
    fill(readout, ...shown.map((curve) => entry(curve, Number(curve.ys[index]).toFixed(digits))));
  });
  svg.addEventListener("pointerleave", () => {
    cursor.removeAttribute("d");
    fill(readout);
  });
  svg.addEventListener("click", (event) => pick?.(indexUnder(event)));
  return make(
    "div",
    pick ? "chart picks" : "chart",
    svg,
    readout,
    make("div", "legend", ...curves.map((curve) => entry(curve))),
  );
}
