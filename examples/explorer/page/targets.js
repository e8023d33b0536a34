// What each target shows: its data, its ranges and its words. The models are in `../targets.rs`.
//
// `fit` gives the vertices of the curve that a place on the map stands for, between two values of x.
// The chains start from `corners`; the first two are opposite, so that two chains start far apart.

const straight = ([a, b], ends) => ends.map((x) => [x, a * x + b]);

function folded([a, b], [left, right]) {
  const fold = Math.min(Math.max(-b / a || left, left), right);
  return straight([a, b], [left, fold, right]).map(([x, y]) => [x, Math.abs(y)]);
}

const spaced = (from, gap, ys) => ys.map((y, i) => [from + gap * i, y]);

export const TARGETS = {
  line: {
    model: "y ~ Normal(a x + b, 0.8)   a, b ~ Normal(0, 2.5)",
    names: ["slope a", "intercept b"],
    points: spaced(-1.25, 0.35, [-0.6, -1.5, 0.3, -0.5, 0.9, -0.1, 1.5, 0.6, 2.2, 1.2, 1.6, 3.1]),
    note: "Drag a point",
    dataView: [[-1.8, 3.2], [-4.5, 5.5]],
    view: [[-1, 2.5], [-1.8, 2]],
    corners: [[-0.75, -1.5], [2.25, 1.7], [-0.75, 1.7], [2.25, -1.5]],
    fit: straight,
    scales: { proposal: 0.35, step: 0.06 },
    tips: [
      "Drag the last point far down. The posterior slides, and the chains follow it.",
      "Set the proposal scale to 0.02 and reset. Nearly every move is taken, yet R-hat shows that the chains disagree.",
      "Set it to 4. Nearly every move is refused.",
      "Switch to NUTS and watch the ESS. Then raise the step size until it diverges.",
    ],
  },
  modes: {
    model: "y ~ Normal(|a x + b|, 0.8)   a, b ~ Normal(0, 2.5)",
    names: ["slope a", "intercept b"],
    points: spaced(-2.75, 0.5, [3.1, 1.7, 1.6, 0.3, 0.5, 0.9, 1.2, 2.6, 2.7, 4.2, 4.3, 5.6]),
    note: "The sign is lost, so two lines fit equally well",
    dataView: [[-3.3, 3.3], [-1.5, 7.5]],
    view: [[-2.7, 2.7], [-2.7, 2.7]],
    corners: [[-2.3, -2.3], [2.3, 2.3], [-2.3, 2.3], [2.3, -2.3]],
    fit: folded,
    scales: { proposal: 0.5, step: 0.1 },
    remedy: { key: "tempering", name: "Tempering", samplers: ["metropolis", "nuts"] },
    tips: [
      "Run one chain. It settles in one mode and R-hat looks fine: it cannot know what it misses.",
      "Run four. They split between the modes, and R-hat gives them away.",
      "Turn tempering on. Hotter copies cross the valley and pass their places down, along the dotted arcs.",
    ],
  },
  funnel: {
    model: "a ~ Normal(0, exp(s))   s ~ Normal(0, 1.5)",
    names: ["slope a", "log scale s"],
    points: [],
    note: "None yet: these lines come from the prior",
    dataView: [[-3, 3], [-6, 6]],
    view: [[-6, 6], [-5, 4]],
    // Beside the neck the slope is so steep that no step of fixed size could leave.
    corners: [[-2, -0.5], [5, 3.3], [-5, 3.3], [2, -0.5]],
    fit: ([a], ends) => straight([a, 0], ends),
    scales: { proposal: 1, step: 0.4 },
    remedy: { key: "centring", name: "Learned centring", samplers: ["hmc", "nuts"] },
    tips: [
      "Choose NUTS. A step that suits the mouth is too long for the neck, so paths diverge there, and chains stick or turn back.",
      "Shorten the step. The neck opens, but the mouth takes far longer to cross.",
      "Turn learned centring on. Warm-up finds coordinates with no neck, and a step to suit them.",
    ],
  },
};
