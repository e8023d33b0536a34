// The form: reads the settings from it, and keeps its words in step with them.

import { TARGETS } from "./targets.js";

const SAMPLERS = {
  metropolis: {
    name: "Metropolis",
    scale: "proposal",
    about: "Proposes a random jump. It always takes one that goes uphill, and sometimes one that goes down.",
  },
  gibbs: {
    name: "Gibbs",
    about: "Redraws one parameter at a time, given the other. It never refuses, but moves only along the axes.",
  },
  hmc: {
    name: "HMC",
    scale: "step",
    about: "Flicks a puck across the posterior, follows it for some leapfrog steps, and proposes where it ends.",
  },
  nuts: {
    name: "NUTS",
    scale: "step",
    about: "Follows the puck both ways in time until it turns back, then picks a place along its path.",
  },
};
/** Both sliders are logarithmic between these ends. */
const SCALES = [0.02, 4];
const SPEEDS = [1, 2000];

const form = document.getElementById("controls");
const fields = form.elements;
const write = (id, text) => (document.getElementById(id).textContent = text);
const valueOf = ({ value }, [low, high]) => Number((low * (high / low) ** (value / 100)).toPrecision(2));

/** The proposal scale and the step size share a slider, and each keeps its value. */
let scales;
let seed;

export function readSettings() {
  const [target, sampler] = [TARGETS[fields.target.value], SAMPLERS[fields.sampler.value]];
  const canRemedy = target.remedy?.samplers.includes(fields.sampler.value) ?? false;
  const uses = (key) => canRemedy && target.remedy.key === key && fields.remedy.checked;
  return {
    target,
    sampler,
    canRemedy,
    chains: Number(fields.chains.value),
    speed: Math.round(valueOf(fields.speed, SPEEDS)),
    isLeapfrog: sampler.scale === "step",
    setup: {
      target: fields.target.value,
      view: target.view,
      sampler: fields.sampler.value,
      scale: scales[sampler.scale ?? "proposal"],
      tempering: uses("tempering"),
      centring: uses("centring"),
      seed,
    },
  };
}

function describeTarget() {
  const { model, note, names, tips, remedy, scales: initial } = TARGETS[fields.target.value];
  scales = { ...initial };
  fields.remedy.checked = false;
  write("model", model);
  write("data-note", note);
  write("remedy-name", remedy?.name ?? "");
  document.getElementById("remedy-row").hidden = !remedy;
  document.querySelectorAll(".traces .name").forEach((element, k) => (element.textContent = names[k]));
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  document.getElementById("tips").replaceChildren(...tips.map(item));
}

function describeSampler() {
  const { target, sampler, canRemedy, speed, isLeapfrog, setup } = readSettings();
  write("about", sampler.about);
  write("scale-name", isLeapfrog ? "Step size" : "Proposal scale");
  fields.scale.disabled = !sampler.scale || setup.centring;
  const scale = !sampler.scale ? "none needed" : setup.centring ? "learned" : String(setup.scale);
  fields.scale.ariaValueText = write("scale-value", scale);
  fields.speed.ariaValueText = write("speed-value", `${speed} ${speed === 1 ? "move" : "moves"} a second`);
  fields.remedy.disabled = !canRemedy;
  const able = target.remedy?.samplers.map((key) => SAMPLERS[key].name).join(" or ");
  write("remedy-note", canRemedy ? "" : `needs ${able}`);
}

function placeScale() {
  const [low, high] = SCALES;
  fields.scale.value = (100 * Math.log(readSettings().setup.scale / low)) / Math.log(high / low);
}

export const showPaused = (isPaused) => write("pause", isPaused ? "Play" : "Pause");

/** Calls `changed` with the name of each field that the user changes or presses. */
export function watchControls(changed) {
  seed = fields.seed.valueAsNumber;
  describeTarget();
  describeSampler();
  placeScale();
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target: field }) => {
    const name = field.name || field.id;
    if (!field.validity.valid) return;
    if (name === "target") describeTarget();
    if (name === "seed") seed = field.valueAsNumber;
    if (name === "scale") scales[readSettings().sampler.scale] = valueOf(field, SCALES);
    else placeScale();
    describeSampler();
    changed(name);
  };
  for (const name of ["pause", "step", "restart"]) fields[name].onclick = () => changed(name);
}
