// Writes out the server's diagnostics; see `../readouts.rs`.

import { signed } from "./plot.js";

/** Below this many draws a chain, R-hat and ESS would only flicker. */
const FEWEST = 10;

const whole = (value) => Math.round(value).toLocaleString("en");

function show(id, value, format, verdict = () => "") {
  const [element, isKnown] = [document.getElementById(id), Number.isFinite(value)];
  element.textContent = isKnown ? format(value) : "–";
  element.className = isKnown ? verdict(value) : "";
}

/** Without readouts, it shows that the chains have no draws. */
export function showReadouts({ draws = 0, judged = 0, divergences = 0, acceptance, r_hat, ess, mean, sd } = {}) {
  const note = draws ? `From the latest ${whole(judged)} of each chain's ${whole(draws)} draws` : "No draws yet";
  document.getElementById("judged").textContent = note;
  const settled = (value) => (judged >= FEWEST ? value : null);
  show("acceptance", acceptance, (rate) => `${(100 * rate).toFixed(rate < 0.1 ? 1 : 0)}%`);
  show(
    "r-hat",
    settled(r_hat),
    (value) => (value > 99 ? "> 99" : value.toFixed(value < 1.1 ? 3 : 2)),
    (value) => (value <= 1.01 ? "good" : value > 1.1 ? "bad" : ""),
  );
  show("ess", settled(ess), whole, (value) => (value >= 400 ? "good" : ""));
  show("divergences", divergences, whole, (count) => (count ? "bad" : ""));
  document.querySelectorAll(".estimate").forEach((element, k) => {
    element.textContent = Number.isFinite(sd?.[k]) ? `mean ${signed(mean[k], 2)}, sd ${sd[k].toFixed(2)}` : "";
  });
}
