// The page that is only a replay.

import { pageData, showFailure } from "../common/dom.js";
import { Replay } from "./replay.js";
import { Viewer } from "./viewer.js";

const viewer = await Replay.unpack(pageData().replay)
  .then((replay) => new Viewer(replay))
  .catch(showFailure);
viewer.element.classList.add("whole");
document.body.append(viewer.element);
// Inside a notebook it waits to be asked, and leaves the keys where they are.
if (window.parent === window) {
  viewer.element.focus();
  viewer.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}
