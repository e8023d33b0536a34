// What the page remembers of the chains, and how far each move's animation has got.

import { clamp } from "./plot.js";

/** The draws of a chain that the traces show. */
const KEPT = 4000;
/** The places that a chain has been to that the panels show. */
export const TRAIL = 60;
const KEPT_MOVES = 6;
const KEPT_DIVERGENCES = 30;
/** The milliseconds in which a move fades, once the next has been made. */
const FADE = 600;
/** The share of a move's time in which its path is drawn. */
const PROPOSING = 0.6;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Chain {
  constructor(number, place) {
    Object.assign(this, { ink: `chain-${number}`, place, trail: [place], moves: [] });
    this.forget();
  }

  /** Drops what was learned about a posterior or a sampler that is gone. */
  forget() {
    Object.assign(this, { draws: [], divergent: [] });
  }

  /** Takes in the server's account of some transitions, to be played over `duration`. */
  extend({ draws, divergent, moves }, now, duration) {
    const latest = (old, added, count) => old.concat(added).slice(-count);
    const fresh = draws.filter((draw, i) => String(draw) !== String(draws[i - 1] ?? this.place));
    this.place = draws.at(-1);
    this.draws = latest(this.draws, draws, KEPT);
    this.trail = latest(this.trail, fresh, TRAIL);
    this.divergent = latest(this.divergent, divergent, KEPT_DIVERGENCES);
    for (const move of this.moves) move.ended ??= now;
    const timed = moves.map((move, i) => ({
      ...move,
      began: now,
      duration: stillness.matches ? 0 : duration,
      ended: i < moves.length - 1 ? now : undefined,
    }));
    this.moves = latest(this.moves, timed, KEPT_MOVES);
  }

  /** The moves in sight. `reach` is how much of the path is drawn, from 0 to 1. */
  visibleMoves(now) {
    const aged = this.moves.map((move) => ({
      ...move,
      reach: move.ended === undefined ? Math.min(1, progress(move, now) / PROPOSING) : 1,
      alpha: move.ended === undefined ? 1 : 0.55 * (1 - (now - move.ended) / FADE),
    }));
    return aged.filter((move) => move.alpha > 0);
  }

  /** Where the chain is drawn: it waits until its proposal is shown, then slides to its place. */
  shownAt(now) {
    const move = this.moves.at(-1);
    if (!move) return this.place;
    const share = clamp((progress(move, now) - PROPOSING) / (1 - PROPOSING), 0, 1);
    const eased = share * share * (3 - 2 * share);
    return this.place.map((to, k) => move.from[k] + eased * (to - move.from[k]));
  }

  isAnimating(now) {
    return this.moves.some((move) => now < move.began + move.duration || now < move.ended + FADE);
  }
}

const progress = (move, now) => (move.duration ? clamp((now - move.began) / move.duration, 0, 1) : 1);
