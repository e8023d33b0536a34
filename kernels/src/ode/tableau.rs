//! The coefficients of Dormand and Prince's pair, and of its interpolant of order four.

/// The last stage is the step's result, and its rate is the first of the next step.
pub const STAGES: usize = 7;

/// Where in the step each stage lies.
pub const NODES: [f64; STAGES] = [0.0, 0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0];

/// The weights of the earlier rates in each stage.
pub const WEIGHTS: [[f64; STAGES]; STAGES] = [
    [0.0; STAGES],
    [0.2, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    [3.0 / 40.0, 9.0 / 40.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    [44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0, 0.0, 0.0, 0.0, 0.0],
    [19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0, 0.0, 0.0, 0.0],
    [9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0, 0.0, 0.0],
    [35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0, 0.0],
];

/// The weights of the rates in the difference between the results of order five and four.
pub const ERROR: [f64; STAGES] = [
    71.0 / 57600.0,
    0.0,
    -71.0 / 16695.0,
    71.0 / 1920.0,
    -17253.0 / 339200.0,
    22.0 / 525.0,
    -1.0 / 40.0,
];

/// The weights of the quartic that corrects cubic Hermite interpolation.
const BULGE: [f64; STAGES] = [
    -12715105075.0 / 11282082432.0,
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];

/// The weights of the rates in the state at the share `s` of a step.
pub fn interpolant(s: f64) -> [f64; STAGES] {
    let r = 1.0 - s;
    combine(s * s * (3.0 - 2.0 * s), s * r * r, -s * s * r, s * s * r * r)
}

/// The derivative of [`interpolant`].
pub fn interpolant_slope(s: f64) -> [f64; STAGES] {
    let r = 1.0 - s;
    combine(6.0 * s * r, r * (r - 2.0 * s), s * (s - 2.0 * r), 2.0 * s * r * (r - s))
}

fn combine(result: f64, first_rate: f64, last_rate: f64, bulge: f64) -> [f64; STAGES] {
    let mut weights = std::array::from_fn(|j| result * WEIGHTS[STAGES - 1][j] + bulge * BULGE[j]);
    weights[0] += first_rate;
    weights[STAGES - 1] += last_rate;
    weights
}
