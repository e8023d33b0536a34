// Paints the server's grid of depths as colours and contours; see `../heat.rs`.

import { Plot, colour, signed } from "./plot.js";

/** Depths in hundredths. The far contours show the slope that a distant chain feels. */
const CONTOURS = [100, 200, 300, 500, 800, 1200, 1700, 2300, 3000];
const STOPS = [[0, "hot"], [190, "warm"], [480, "cool"], [1500, "cold"]];
const DEEPEST = STOPS.at(-1)[0];

const plot = new Plot(document.getElementById("heat"));
const tile = document.createElement("canvas");

/** The colour of every depth, as the pixels of an `ImageData`. */
function palette() {
  const channels = (name) => [1, 3, 5].map((at) => parseInt(colour(name).slice(at, at + 2), 16));
  const bytes = new Uint8ClampedArray(4 * (DEEPEST + 1)).fill(255);
  STOPS.slice(1).forEach(([to, name], i) => {
    const [from, near, far] = [STOPS[i][0], channels(STOPS[i][1]), channels(name)];
    for (let depth = from; depth <= to; depth++) {
      const share = (depth - from) / (to - from);
      for (let k = 0; k < 3; k++) bytes[4 * depth + k] = near[k] + share * (far[k] - near[k]);
    }
  });
  return new Uint32Array(bytes.buffer);
}

function shade({ side, depths }) {
  const [image, shades] = [new ImageData(side, side), palette()];
  const pixels = new Uint32Array(image.data.buffer);
  for (let node = 0; node < depths.length; node++) pixels[node] = shades[Math.min(depths[node], DEEPEST)];
  tile.width = tile.height = side;
  tile.getContext("2d").putImageData(image, 0, 0);
  // The outer nodes lie on the axes, so half of each outer pixel is beyond them.
  plot.pen.drawImage(tile, 0.5, 0.5, side - 1, side - 1, ...plot.box);
}

/** Marching squares: joins the places where the edges of each cell cross the level. */
function contour({ side, depths }, level) {
  const { pen, box: [left, top, width, height] } = plot;
  let crossings = 0;
  const cross = (from, to) => {
    if (depths[from] < level === depths[to] < level) return;
    const share = (level - depths[from]) / (depths[to] - depths[from]);
    const x = left + (width * ((from % side) + (to === from + 1 ? share : 0))) / (side - 1);
    const y = top + (height * (Math.floor(from / side) + (to === from + 1 ? 0 : share))) / (side - 1);
    if (crossings++ % 2) pen.lineTo(x, y);
    else pen.moveTo(x, y);
  };
  pen.beginPath();
  for (let row = 0; row < side - 1; row++) {
    for (let node = row * side; node < (row + 1) * side - 1; node++) {
      const [inside, below] = [depths[node] < level, node + side];
      if (inside === depths[node + 1] < level && inside === depths[below] < level && inside === depths[below + 1] < level) continue;
      cross(node, node + 1);
      cross(node + 1, below + 1);
      cross(below, below + 1);
      cross(node, below);
    }
  }
  Object.assign(pen, { strokeStyle: colour("accent"), globalAlpha: level <= 300 ? 0.45 : 0.14, lineCap: "butt" });
  pen.stroke();
}

export function drawHeat(heat, { view, names }) {
  plot.begin(view);
  shade(heat);
  for (const level of CONTOURS) contour(heat, level);
  plot.axes(names, 0);

  const [node, [left, top, width, height]] = [heat.depths.indexOf(0), plot.box];
  const [column, row] = [node % heat.side, Math.floor(node / heat.side)].map((at) => at / (heat.side - 1));
  const peak = plot.fromPixels([left + width * column, top + height * row]);
  plot.canvas.ariaLabel = `The posterior, highest at ${peak.map((at, k) => `${names[k]} ${signed(at, 2)}`).join(", ")}`;
}
