//! The three posteriors. Each has two unconstrained parameters, of which one is a slope.

use probity::prelude::*;
use serde::Deserialize;

prob! {
    /// A straight line.
    pub model Line(x: [f64; n], y: [f64; n]) {
        let a ~ Normal(0.0, 2.5);
        let b ~ Normal(0.0, 2.5);
        y ~ Normal(a * x + b, 0.8);
    }

    /// A line whose sign is lost, so that `(a, b)` and `(-a, -b)` fit equally well.
    pub model Modes(x: [f64; n], y: [f64; n]) {
        let a ~ Normal(0.0, 2.5);
        let b ~ Normal(0.0, 2.5);
        y ~ Normal((a * x + b).abs(), 0.8);
    }

    /// Neal's funnel: a slope whose prior scale is unknown.
    pub model Funnel() {
        let s ~ Normal(0.0, 1.5);
        let a ~ Normal(0.0, s.exp());
    }
}

pub type Pair = [f64; 2];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Line,
    Modes,
    Funnel,
}

impl Target {
    /// Turns a model's position into a place on the map, and back. The funnel must declare its
    /// scale before its slope, but the map has the slope across.
    pub fn orient(self, position: &[f64]) -> Pair {
        match self {
            Self::Line | Self::Modes => [position[0], position[1]],
            Self::Funnel => [position[1], position[0]],
        }
    }
}
