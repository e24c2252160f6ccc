// Making elements. Text only ever goes in as text, so no name can become markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function make(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** @param {string} text @param {() => void} press @param {string} classes */
export function button(text, press, classes = "") {
  const element = make("button", classes, text);
  element.addEventListener("click", (event) => {
    // After a click, the space bar and Enter belong to the race again.
    if (event.detail > 0) element.blur();
    press();
  });
  return element;
}

/** A button that is on or off. @param {string} text @param {boolean} isOn @param {(isOn: boolean) => void} change */
export function toggle(text, isOn, change) {
  const element = button(text, () => {
    const isNowOn = element.getAttribute("aria-pressed") !== "true";
    element.setAttribute("aria-pressed", String(isNowOn));
    change(isNowOn);
  });
  element.setAttribute("aria-pressed", String(isOn));
  return element;
}

/** Sets text, and spares the layout if it is the same. @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A patch of a car's colour. @param {string} colour */
export function swatch(colour) {
  const element = make("i", "swatch");
  element.style.background = colour;
  return element;
}

/** A canvas's context, with the canvas resized if need be. @param {HTMLCanvasElement} canvas @param {number} scale */
export function contextOf(canvas, scale = devicePixelRatio) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** What Rust put in the page. */
export function pageData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/** Shows why a page cannot be drawn. @param {unknown} error @returns {never} */
export function showFailure(error) {
  fill(document.body, make("p", "failure", `This page cannot be shown: ${error}`));
  throw error;
}
