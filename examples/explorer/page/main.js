// The loop: sends what the user changes, asks for the moves that are due, and draws.
//
// One request is in flight at a time, so replies cannot cross, and a fast drag sends only the
// latest place of its point.

import { readSettings, showPaused, watchControls } from "./controls.js";
import { drawFits } from "./fits.js";
import { drawHeat } from "./heat.js";
import { darkness } from "./plot.js";
import { offerPoints, placePoints } from "./points.js";
import { showReadouts } from "./readouts.js";
import { Chain } from "./scene.js";
import { drawTraces } from "./traces.js";
import { drawWalks } from "./walks.js";

/** The most moves that the server makes for one request. */
const MAX_MOVES = 200;
/** The longest animation of a move, in milliseconds. */
const SLOWEST = 700;
/** The status with which the server says that it has forgotten this tab. */
const GONE = 410;

const tab = crypto.randomUUID();
const map = document.getElementById("heat");
const problem = document.getElementById("problem");

let settings, points, chains, leg, heat, readouts;
/** The moves that each chain owes, and whether the server has yet to hear of a change. */
let [due, isStale] = [0, true];
let [isPaused, isBusy, needsDrawing, lastFrame] = [false, false, true, 0];

async function post(path, body) {
  const response = await fetch(`${path}?${tab}`, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The explorer's program has stopped. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

/** Sets the chains up anew where they stand. */
async function begin() {
  const { target, setup } = settings;
  isStale = false;
  const grid = await post("begin", { ...setup, points, starts: chains.map((chain) => chain.place), leg: leg++ });
  if (target !== settings.target) return;
  heat = grid;
  drawHeat(heat, target);
  chains.forEach((chain) => chain.forget());
  readouts = undefined;
  showReadouts();
  map.ariaBusy = isStale;
}

async function advance() {
  const [count, moving] = [Math.min(Math.floor(due), MAX_MOVES), chains];
  due -= count;
  const progress = await post("advance", count);
  if (moving !== chains) return;
  const duration = isPaused ? SLOWEST : Math.min(SLOWEST, 1000 / settings.speed);
  chains.forEach((chain, i) => chain.extend(progress.chains[i], performance.now(), count > 1 ? 0 : duration));
  readouts = progress.readouts;
  showReadouts(readouts);
}

/** Brings the server up to date. Changes and moves take turns, so chains walk during a drag. */
async function exchange() {
  if (isBusy || !(isStale || due >= 1)) return;
  isBusy = true;
  try {
    const begun = chains;
    if (isStale) await begin();
    if (due >= 1 && begun === chains) await advance();
    problem.hidden = true;
  } catch (error) {
    if (error.status === GONE) {
      due = Math.max(due, 1);
    } else {
      Object.assign(problem, { hidden: false, textContent: error.message });
      pause(true);
    }
    isStale = true;
    return;
  } finally {
    [isBusy, needsDrawing] = [false, true];
  }
  if (isStale) exchange();
}

function retarget() {
  map.ariaBusy = isStale = true;
  exchange();
}

function pause(wanted) {
  [isPaused, due] = [wanted, 0];
  showPaused(isPaused);
}

function toCorners() {
  chains = settings.target.corners.slice(0, settings.chains).map((corner, i) => new Chain(i, corner));
  [leg, due, readouts] = [0, 0, undefined];
  retarget();
}

function reset() {
  points = structuredClone(settings.target.points);
  offerPoints(points, retarget);
  toCorners();
  layOut();
}

function layOut() {
  draw(performance.now());
  placePoints(points);
}

function draw(now) {
  drawFits(chains, settings.target, now);
  drawWalks(chains, settings, now);
  if (needsDrawing) drawTraces(chains, settings.target, readouts?.judged ?? 0);
  needsDrawing = false;
}

function frame(time) {
  // A tab that was hidden does not make up for the time that it lost.
  const elapsed = Math.min(time - lastFrame, 100);
  if (!isPaused) due = Math.min(due + (settings.speed * elapsed) / 1000, MAX_MOVES);
  if (due >= 1) exchange();
  if (needsDrawing || chains.some((chain) => chain.isAnimating(lastFrame))) draw(performance.now());
  lastFrame = time;
  requestAnimationFrame(frame);
}

function redraw() {
  needsDrawing = true;
  layOut();
  if (heat) drawHeat(heat, settings.target);
}

function step() {
  if (!isPaused) pause(true);
  due += 1;
}

const RESPONSES = {
  target: reset,
  restart: reset,
  chains: toCorners,
  seed: toCorners,
  sampler: retarget,
  scale: retarget,
  remedy: retarget,
  pause: () => pause(!isPaused),
  step,
};

watchControls((name) => {
  settings = readSettings();
  RESPONSES[name]?.();
});
settings = readSettings();
reset();
darkness.addEventListener("change", redraw);
const sizes = new ResizeObserver(redraw);
document.querySelectorAll(".plot").forEach((panel) => sizes.observe(panel));
requestAnimationFrame(frame);
