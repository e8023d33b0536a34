//! The coefficients of Radau IIA collocation, which has order five and damps every fast mode.

/// The last stage is the step's result.
pub const STAGES: usize = 3;

const ROOT_6: f64 = 2.449489742783178;

/// Where in the step each stage lies.
pub const NODES: [f64; STAGES] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];

/// The weights of the rates in each stage.
pub const WEIGHTS: [[f64; STAGES]; STAGES] = [
    [
        (88.0 - 7.0 * ROOT_6) / 360.0,
        (296.0 - 169.0 * ROOT_6) / 1800.0,
        (3.0 * ROOT_6 - 2.0) / 225.0,
    ],
    [
        (296.0 + 169.0 * ROOT_6) / 1800.0,
        (88.0 + 7.0 * ROOT_6) / 360.0,
        (-3.0 * ROOT_6 - 2.0) / 225.0,
    ],
    [(16.0 - ROOT_6) / 36.0, (16.0 + ROOT_6) / 36.0, 1.0 / 9.0],
];
