// Drawing in three dimensions on a plain canvas, from far to near. It needs no graphics card, so it works anywhere.

import { css } from "../common/words.js";
import { apart, dot, middleOf, moved, normalOf } from "./vector.js";

/** @import { Camera } from "./camera.js" */

export const HAZE = 0xc9dde8;
/** Towards the sun. @type {Vec} */
export const SUN = [-0.42, -0.48, 0.77];
/** What is added to each sort of piece's depth, in twelfths of the road's width. */
export const BIAS = { land: 150, ground: 40, decal: 18, scenery: 16, wall: 8 };
/** In that unit: the depth that hides two thirds of a colour, and that at which nothing is drawn. */
export const HAZE_DEPTH = 1100;
const FURTHEST = 1300;
const HAZE_LEVELS = 64;

/** @param {number} from @param {number} to @param {number} share */
export function mix(from, to, share) {
  const part = (/** @type {number} */ shift) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return part(16) | part(8) | part(0);
}

/** A colour on a face that looks this way. @param {number} colour @param {Vec} normal */
export function lit(colour, normal) {
  const light = Math.round(24 * (0.55 * dot(normal, SUN) + 0.45 * normal[2])) / 24;
  return light > 0.7 ? mix(colour, 0xffffff, 0.6 * (light - 0.7)) : mix(colour, 0x141a2a, 0.36 * (0.7 - light));
}

/** One side of a solid, in the light. @param {Vec[]} polygon @param {Vec} inside @param {number} colour @returns {Face} */
export function litFace(polygon, inside, colour) {
  const normal = normalOf(polygon, inside);
  return { polygons: [polygon], normal, colour: lit(colour, normal) };
}

/** Faces that are drawn together, in order. @param {Face[]} faces @param {number} bias @returns {Piece} */
export function pieceOf(faces, bias) {
  const points = faces.flatMap((face) => face.polygons.flat());
  const centre = middleOf(points);
  return { centre, radius: points.reduce((most, point) => Math.max(most, apart(point, centre)), 0), bias, faces };
}

export class Painter {
  /** @type {Map<number, string>} */
  #styles = new Map();

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} unit */
  constructor(context, camera, unit) {
    this.context = context;
    this.camera = camera;
    this.unit = unit;
  }

  /** Draws those of the pieces that are in view. @param {Piece[][]} lists @param {(centre: Vec) => number} hiding More bias. */
  paint(lists, hiding) {
    const { camera } = this;
    const [across, down] = [camera.width, camera.height].map((side) => side / 2 / camera.focal);
    const [wide, tall] = [Math.hypot(1, across), Math.hypot(1, down)];
    const queue = [];
    for (const list of lists) {
      for (const piece of list) {
        const [[right, up, depth], { radius }] = [camera.see(piece.centre), piece];
        const isNear = depth > -radius && depth - radius < 2 * camera.clear + FURTHEST * this.unit;
        const isFramed =
          Math.abs(right) < across * depth + wide * radius && Math.abs(up) < down * depth + tall * radius;
        if (isNear && isFramed && radius * camera.focal > depth)
          queue.push({ piece, depth, turn: depth + piece.bias + hiding(piece.centre) });
      }
    }
    for (const { piece, depth } of queue.sort((a, b) => b.turn - a.turn)) this.piece(piece, depth);
  }

  /** @param {Piece} piece @param {number} depth */
  piece(piece, depth) {
    for (const face of piece.faces) this.face(face, depth);
    piece.draw?.(this, depth);
  }

  /** @param {Face} face @param {number} depth */
  face({ polygons, colour, alpha = 1, grain = Infinity, normal, label }, depth) {
    const { camera, context } = this;
    if (grain * camera.focal < 0.6 * depth) return;
    if (normal && dot(normal, moved(camera.eye, polygons[0][0], -1)) <= 0) return;
    context.beginPath();
    for (const polygon of polygons) this.trace(polygon, true);
    context.fillStyle = this.style(colour, depth);
    context.globalAlpha = alpha;
    context.fill();
    context.globalAlpha = 1;
    if (label) this.#label(polygons[0], label.text, this.style(label.colour, depth));
  }

  /** Draws a hairline round the last face, in its own colour. */
  seal() {
    const { context } = this;
    context.closePath();
    context.strokeStyle = context.fillStyle;
    context.lineWidth = 0.8;
    context.lineJoin = "bevel";
    context.stroke();
  }

  /** A colour, as it looks at a depth. @param {number} colour @param {number} depth */
  style(colour, depth) {
    const haze = 1 - Math.exp(-Math.max(0, depth - this.camera.clear) / (HAZE_DEPTH * this.unit + this.camera.clear));
    const level = Math.floor(haze * (HAZE_LEVELS - 1));
    const key = colour * HAZE_LEVELS + level;
    const style = this.#styles.get(key) ?? css(mix(colour, HAZE, level / HAZE_LEVELS));
    this.#styles.set(key, style);
    return style;
  }

  /** Adds to the path the part of a line or a polygon that is before the camera. @param {Vec[]} points @param {boolean} isClosed */
  trace(points, isClosed) {
    const { camera, context } = this;
    const { near, focal, width, height } = camera;
    let [isDown, last] = [false, camera.see(points[isClosed ? points.length - 1 : 0])];
    /** @param {number} right @param {number} up @param {number} depth */
    const reach = (right, up, depth) => {
      const [x, y] = [width / 2 + (right * focal) / depth, height / 2 - (up * focal) / depth];
      if (isDown) context.lineTo(x, y);
      else context.moveTo(x, y);
      isDown = true;
    };
    for (const point of points) {
      const next = camera.see(point);
      if (next[2] < near !== last[2] < near) {
        const share = (near - last[2]) / (next[2] - last[2]);
        reach(last[0] + (next[0] - last[0]) * share, last[1] + (next[1] - last[1]) * share, near);
      }
      if (next[2] >= near) reach(next[0], next[1], next[2]);
      else isDown &&= isClosed;
      last = next;
    }
  }

  /** Lines that are drawn over everything. @param {Vec[][]} lines @param {string} style @param {number} weight */
  stroke(lines, style, weight = 1) {
    const { context } = this;
    context.beginPath();
    for (const line of lines) this.trace(line, false);
    Object.assign(context, { strokeStyle: style, lineWidth: (weight * this.camera.height) / 500, lineJoin: "round" });
    context.stroke();
  }

  /** A rod with round ends, so many metres thick. @param {Vec} from @param {Vec} to @param {number} width @param {number} colour @param {number} depth */
  limb(from, to, width, colour, depth) {
    const { context, camera } = this;
    const range = camera.see(from)[2];
    if (range < 2 * width + camera.near) return;
    context.beginPath();
    this.trace([from, to], false);
    const lineWidth = (width * camera.focal) / range;
    Object.assign(context, { strokeStyle: this.style(colour, depth), lineWidth, lineCap: "round" });
    context.stroke();
    context.lineCap = "butt";
  }

  /** A lamp, whose light reaches so many metres. @param {Vec} point @param {number} reach @param {number} colour */
  glow(point, reach, colour) {
    const { context, camera } = this;
    const [x, y, depth] = camera.pixel(point);
    if (depth < 2 * reach) return;
    const radius = Math.max(3, (reach * camera.focal) / depth);
    const light = context.createRadialGradient(x, y, 0, x, y, radius);
    light.addColorStop(0, "#fff");
    light.addColorStop(0.22, css(colour));
    light.addColorStop(0.45, `${css(colour)}66`);
    light.addColorStop(1, `${css(colour)}00`);
    context.fillStyle = light;
    context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  }

  /** Dots that are drawn over everything. @param {Vec[]} points @param {string} style */
  dots(points, style) {
    const { context, camera } = this;
    context.beginPath();
    for (const [x, y, depth] of points.map((point) => camera.pixel(point))) {
      if (depth < camera.near) continue;
      context.moveTo(x, y);
      context.arc(x, y, camera.height / 210, 0, 2 * Math.PI);
    }
    context.fillStyle = style;
    context.fill();
  }

  /** Words above a point, over everything, with a `share` of them underlined. @param {Vec} point @param {string} text @param {string} accent */
  tag(point, text, accent, alpha = 1, share = 1) {
    const { context, camera } = this;
    const [[x, y, depth], size] = [camera.pixel(point), Math.max(10, camera.height / 58)];
    if (depth < camera.near) return;
    Object.assign(context, {
      font: `600 ${size}px system-ui, sans-serif`,
      textAlign: "center",
      textBaseline: "middle",
    });
    const width = Math.min(context.measureText(text).width, 12 * size) + size;
    Object.assign(context, { globalAlpha: alpha, fillStyle: "#10141bcc" });
    context.fillRect(x - width / 2, y - 1.6 * size, width, 1.45 * size);
    context.fillStyle = accent;
    context.fillRect(x - width / 2, y - 0.15 * size, share * width, 0.18 * size);
    context.fillStyle = "#fff";
    context.fillText(text, x, y - 0.82 * size, width - size);
    context.globalAlpha = 1;
  }

  /** @param {Vec[]} corners @param {string} text @param {string} style */
  #label(corners, text, style) {
    const { context, camera } = this;
    const [topLeft, topRight, bottomRight, bottomLeft] = corners.map((corner) => camera.pixel(corner));
    const [width, height] = [apart(corners[0], corners[1]), apart(corners[0], corners[3])];
    const nearest = Math.min(topLeft[2], topRight[2]);
    if (nearest < camera.near + 0.4 * width || height * camera.focal < 3 * nearest) return;
    // A canvas has no perspective, so the words lie in the parallelogram that is most like the face.
    const [x, y] = camera.pixel(middleOf(corners));
    const across = moved(moved(topRight, topLeft, -1), moved(bottomRight, bottomLeft, -1));
    const down = moved(moved(bottomLeft, topLeft, -1), moved(bottomRight, topRight, -1));
    const long = (100 * width) / height;
    context.setTransform(across[0] / 2 / long, across[1] / 2 / long, down[0] / 200, down[1] / 200, x, y);
    Object.assign(context, {
      font: "italic 800 72px system-ui, sans-serif",
      textAlign: "center",
      textBaseline: "middle",
    });
    context.fillStyle = style;
    context.fillText(text, 0, 5, 0.86 * long);
    context.resetTransform();
  }
}
