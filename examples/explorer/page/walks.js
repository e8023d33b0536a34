// The layer over the heat map: each chain's trail, proposals, divergences and dot.

import { Plot, clamp } from "./plot.js";
import { TRAIL } from "./scene.js";

/** The steps of a trail that are joined by a line; older draws are dots. */
const JOINED = 14;

const plot = new Plot(document.getElementById("walks"));

function drawTrail({ trail, ink }, isJoined) {
  const pixels = trail.slice(0, -1).map((place) => plot.toPixels(place));
  pixels.forEach((pixel, i) => {
    const age = pixels.length - i;
    plot.dot(pixel, 1.5, ink, 0.8 - (0.7 * age) / TRAIL);
    if (isJoined && i > 0 && age < JOINED) plot.stroke([pixels[i - 1], pixel], { ink, alpha: 0.5 * (1 - age / JOINED) });
  });
}

/** The first `share` of a line through pixels. */
function part(pixels, share) {
  const reach = share * (pixels.length - 1);
  const whole = Math.floor(reach);
  const next = pixels[whole + 1];
  const tip = next ? [pixels[whole].map((from, k) => from + (reach - whole) * (next[k] - from))] : [];
  return [...pixels.slice(0, whole + 1), ...tip];
}

function drawArrowhead([from, to], style) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const [angle, size] = [Math.atan2(down, across), Math.min(7, Math.hypot(across, down) / 2)];
  const barb = (turn) => [to[0] - size * Math.cos(angle + turn), to[1] - size * Math.sin(angle + turn)];
  plot.stroke([barb(-0.45), to, barb(0.45)], { ...style, dash: [] });
}

function drawSwap(from, to, style) {
  const arc = Array.from({ length: 21 }, (_, i) => {
    const [share, across, down] = [i / 20, to[0] - from[0], to[1] - from[1]];
    const bow = 0.6 * share * (1 - share);
    return [from[0] + share * across + bow * down, from[1] + share * down - bow * across];
  });
  plot.stroke(arc, { ...style, width: 2, dash: [0, 5] });
}

function drawMove({ from, path, accepted, diverged, swapped, reach, alpha }, ink, isLeapfrog) {
  const pixels = path.map((place) => plot.toPixels(place));
  if (swapped) drawSwap(plot.toPixels(from), pixels[0], { ink, alpha });
  const style = { ink: diverged ? "bad" : accepted ? ink : "soft", width: 1.5, alpha, dash: accepted ? [] : [3, 4] };
  const shown = part(pixels, reach);
  plot.stroke(shown, style);
  if (isLeapfrog) shown.forEach((pixel) => plot.dot(pixel, 1.8, style.ink, alpha));
  else if (shown.length > 1) drawArrowhead(shown.slice(-2), style);
}

function drawCross([x, y]) {
  for (const lean of [-3, 3]) plot.stroke([[x - 3, y - lean], [x + 3, y + lean]], { ink: "bad", width: 1.5 });
}

export function drawWalks(chains, { target: { view }, sampler, isLeapfrog }, now) {
  plot.begin(view);
  plot.pen.save();
  plot.clip();
  // Only a proposed jump goes straight from one draw to the next.
  for (const chain of chains) drawTrail(chain, sampler.scale === "proposal");
  for (const chain of chains) {
    // Leapfrog paths are long, and more than two of them make a tangle.
    for (const move of chain.visibleMoves(now).slice(isLeapfrog ? -2 : 0)) drawMove(move, chain.ink, isLeapfrog);
    for (const place of chain.divergent) drawCross(plot.toPixels(place));
  }
  plot.pen.restore();
  for (const chain of chains) {
    // A chain beyond the map waits at its edge.
    const pixel = plot.toPixels(chain.shownAt(now).map((at, k) => clamp(at, ...view[k])));
    plot.dot(pixel, 7, "card");
    plot.dot(pixel, 5, chain.ink);
  }
}
