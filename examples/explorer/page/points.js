// The data points. They are buttons, so that touch, the keyboard and screen readers reach them.

import { plot } from "./fits.js";
import { clamp, signed } from "./plot.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
/** A browser holds `pointermove` back until its next frame, which would make the map a frame late. */
const MOVE = "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove";

const layer = document.getElementById("points");

/** Makes a button for each point. Moving one changes `points`, then calls `moved`. */
export function offerPoints(points, moved) {
  const buttons = points.map((_, i) => {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    const moveTo = (place) => {
      points[i] = place.map((at, k) => clamp(at, ...plot.view[k]));
      moved();
      placePoints(points);
    };
    // From the pointer to the point, which would otherwise jump when it is picked up off centre.
    let grip;
    button.onpointerdown = ({ pointerId, pageX, pageY }) => {
      const [x, y] = plot.toPixels(points[i]);
      grip = [x - pageX, y - pageY];
      button.setPointerCapture(pointerId);
    };
    button.addEventListener(MOVE, ({ pointerId, pageX, pageY }) => {
      if (button.hasPointerCapture(pointerId)) moveTo(plot.fromPixels([pageX + grip[0], pageY + grip[1]]));
    });
    button.onkeydown = (event) => {
      const direction = ARROWS[event.key];
      if (!direction) return;
      event.preventDefault();
      moveTo(points[i].map((at, k) => at + direction[k] * (event.shiftKey ? 1 : 0.1)));
    };
    return button;
  });
  layer.replaceChildren(...buttons);
}

/** Puts the buttons where the data panel, as it was last drawn, has their points. */
export function placePoints(points) {
  points.forEach((point, i) => {
    const [button, [x, y]] = [layer.children[i], plot.toPixels(point)];
    Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
    button.ariaLabel = `Point ${i + 1}: x ${signed(point[0], 2)}, y ${signed(point[1], 2)}`;
  });
}
