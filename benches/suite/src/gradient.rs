//! The time for one gradient.

use probity::__private::{Compiled, LaneKind};
use probity::rand::{RngExt, SeedableRng, rngs::SmallRng};
use probity::{Evaluator, LogDensity, Nuts};
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;

/// The interpreter takes one run for each coordinate, so larger models are checked by differences.
const INTERPRETED_DIMENSIONS: usize = 30;

pub fn measure(name: &str, spellings: &[Compiled; 2]) -> Result<Value, Box<dyn std::error::Error>> {
    let [loops, arrays] = spellings;
    let position = typical_position(loops)?;
    for model in spellings {
        check(model, &position).map_err(|fault| format!("{name}: {fault}"))?;
    }
    let narrow = loops.on_lanes(LaneKind::Narrow).map(|mut lanes| time(&mut lanes, &position));
    Ok(json!({
        "model": name,
        "loops_ns": time(&mut loops.evaluator(), &position),
        "arrays_ns": time(&mut arrays.evaluator(), &position),
        "narrow_lanes_ns": narrow,
        "estimated_ns": loops.structure().and_then(|model| model.gradient_cost()).map(f64::round),
    }))
}

/// The position of a draw after a short run.
fn typical_position(model: &Compiled) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
    let fit =
        Nuts::new().chains(1).warmup(150).draws(1).max_depth(6).seed(1).quiet().sample(model)?;
    let (mut rest, mut given) = (fit.rows().next().ok_or("no draw")?, Vec::new());
    for variable in fit.variables() {
        let values = rest.split_off(..variable.size()).ok_or("a short draw")?;
        if variable.role == probity::Role::Parameter {
            given.push((variable.name.clone(), values.to_vec()));
        }
    }
    let mut position = vec![0.0; model.dim()];
    model.structure().ok_or("no structure")?.unconstrain(&given, &mut position)?;
    Ok(position)
}

fn check(model: &Compiled, position: &[f64]) -> Result<(), String> {
    let (mut gradient, mut expected) = (position.to_vec(), position.to_vec());
    let mut rng = SmallRng::seed_from_u64(1);
    let direction: Vec<f64> = position.iter().map(|_| rng.random_range(-1e-6..1e-6)).collect();
    let is_near = |a: f64, b: f64, tolerance: f64| (a - b).abs() <= tolerance * (1.0 + b.abs());
    let interpreted = (position.len() <= INTERPRETED_DIMENSIONS)
        .then(|| model.reference().log_density(position, &mut expected));
    for kind in LaneKind::ALL {
        let Some(mut lanes) = model.on_lanes(kind) else { continue };
        let [above, below] = [1.0, -1.0].map(|sign| {
            let moved: Vec<f64> =
                position.iter().zip(&direction).map(|(x, h)| x + sign * h).collect();
            lanes.log_density(&moved, &mut gradient)
        });
        let value = lanes.log_density(position, &mut gradient);
        let slope: f64 = gradient.iter().zip(&direction).map(|(g, h)| g * h * 1e6).sum();
        // The interpreter solves for an ODE's derivatives, only to the model's loose tolerance.
        let agrees = interpreted.is_none_or(|interpreted| {
            is_near(value, interpreted, 1e-7)
                && gradient.iter().zip(&expected).all(|(&a, &b)| is_near(a, b, 5e-3))
        });
        if !agrees || !is_near(slope, (above - below) * 0.5e6, 2e-2) {
            return Err(format!(
                "the gradient on {kind:?} lanes is wrong: {value} {gradient:.4?} against {interpreted:?} {expected:.4?}"
            ));
        }
    }
    Ok(())
}

/// The best of many batches, as the baseline measures it.
fn time(evaluator: &mut impl Evaluator, position: &[f64]) -> f64 {
    let mut gradient = position.to_vec();
    let batch = |_| {
        let start = Instant::now();
        for _ in 0..200 {
            black_box(evaluator.log_density(black_box(position), &mut gradient));
        }
        start.elapsed().as_secs_f64() * 1e9 / 200.0
    };
    (0..50).map(batch).fold(f64::INFINITY, f64::min).round()
}
