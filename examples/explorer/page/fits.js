// The data panel's lines: recent fits, rejected proposals and each chain's current fit.

import { Plot } from "./plot.js";
import { TRAIL } from "./scene.js";

export const plot = new Plot(document.getElementById("fits"));

export function drawFits(chains, { dataView, fit }, now) {
  const draw = (place, style) => plot.line(fit(place, dataView[0]), style);
  plot.begin(dataView);
  plot.axes(["x", "y"], 0.55);
  plot.clip();
  for (const chain of chains) {
    const recent = chain.trail.slice(-Math.round(TRAIL / chains.length) - 1, -1);
    recent.forEach((place, i) => draw(place, { ink: chain.ink, alpha: 0.04 + (0.2 * i) / recent.length }));
    for (const { accepted, diverged, proposal, alpha } of chain.visibleMoves(now).slice(-3)) {
      if (!accepted && !diverged) draw(proposal, { ink: "soft", alpha: 0.6 * alpha, dash: [4, 5] });
    }
  }
  for (const chain of chains) draw(chain.shownAt(now), { ink: chain.ink, width: 2 });
}
