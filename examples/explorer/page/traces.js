// Each parameter's draws in order of time.

import { Plot, colour } from "./plot.js";

const MARGIN = { left: 34, right: 1, top: 6, bottom: 6 };
/** A trace grows from the left until it has this many draws, and is squeezed from then on. */
const LEAST_LENGTH = 100;

const plots = [...document.querySelectorAll(".traces canvas")].map((canvas) => new Plot(canvas, MARGIN));

/** Shades the `judged` latest draws, on which the readouts rest. */
export function drawTraces(chains, { view }, judged) {
  const count = chains[0].draws.length;
  plots.forEach((plot, k) => {
    let [low, high] = count ? [Infinity, -Infinity] : view[k];
    for (const { draws } of chains) {
      for (const draw of draws) [low, high] = [Math.min(low, draw[k]), Math.max(high, draw[k])];
    }
    const room = Math.max(0.05 * (high - low), 0.05);
    plot.begin([[0, Math.max(count - 1, LEAST_LENGTH)], [low - room, high + room]]);
    const [from, to] = [count - judged, count - 1].map((at) => plot.toPixels([at, 0])[0]);
    plot.pen.fillStyle = colour("well");
    if (judged) plot.pen.fillRect(from, plot.box[1], to - from, plot.box[3]);
    plot.levels(4);
    // More than about a draw for each pixel would cost time and show nothing.
    const stride = Math.ceil(count / plot.box[2]);
    for (const { draws, ink } of chains) {
      const places = [];
      for (let i = 0; i < count; i += stride) places.push([i, draws[i][k]]);
      plot.line(places, { ink, alpha: 0.8 });
    }
  });
}
