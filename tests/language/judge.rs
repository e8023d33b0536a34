//! Compares a model's emitted code with the interpreter, finite differences and hand-written sums.

use crate::data::{LENGTHS, table};
use probity::__private::{Compiled, LaneKind};
use probity::rand::rngs::Xoshiro256PlusPlus as Rng;
use probity::rand::{RngExt, SeedableRng};
use probity::{Evaluator, LogDensity, Model, Table};

/// Up to this many coordinates, every partial is checked on its own.
const FEW: usize = 40;

/// `ln Normal(x | mean, sd)`
pub fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - sd.ln() - 0.5 * std::f64::consts::TAU.ln()
}

/// The log density of independent standard normal values.
pub fn standard(values: &[f64]) -> f64 {
    values.iter().map(|&x| normal(x, 0.0, 1.0)).sum()
}

#[track_caller]
pub fn assert_near(what: &str, got: f64, expected: f64, tolerance: f64) {
    let same = got == expected || got.is_nan() && expected.is_nan();
    let near = expected.is_finite() && (got - expected).abs() <= tolerance;
    assert!(same || near, "{what}: {got:e}, not {expected:e}");
}

fn uniform(count: usize, half_width: f64, rng: &mut Rng) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-half_width..half_width)).collect()
}

/// The emitted code on each kind of lanes that this processor has.
fn lanes(model: &Compiled) -> Vec<(String, Box<dyn Evaluator + '_>)> {
    let on = |kind| {
        Some((format!("{kind:?} lanes"), Box::new(model.on_lanes(kind)?) as Box<dyn Evaluator>))
    };
    let lanes: Vec<_> = LaneKind::ALL.into_iter().filter_map(on).collect();
    assert!(!lanes.is_empty());
    lanes
}

/// The value and the gradient from each kind of lanes.
pub fn results(model: &impl AsRef<Compiled>, position: &[f64]) -> Vec<(String, f64, Vec<f64>)> {
    let model = model.as_ref();
    assert_eq!(model.dim(), position.len());
    let run = |(name, mut evaluator): (String, Box<dyn Evaluator + '_>)| {
        let mut gradient = vec![f64::NAN; position.len()];
        (name, evaluator.log_density(position, &mut gradient), gradient)
    };
    lanes(model).into_iter().map(run).collect()
}

fn values(model: &Compiled, evaluator: &mut dyn Evaluator, position: &[f64]) -> Vec<f64> {
    let structure = model.structure().unwrap();
    let mut values = vec![0.0; structure.variables().iter().map(|variable| variable.size()).sum()];
    evaluator.values(position, &mut Rng::seed_from_u64(0), &mut values);
    values
}

/// The draw that a position stands for.
pub fn draw<M: Model + AsRef<Compiled>>(model: &M, position: &[f64]) -> M::Draw {
    let values = values(model.as_ref(), &mut model.evaluator(), position);
    M::draw(model.structure().unwrap().variables(), &values)
}

/// Whether finite differences can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Smooth,
    Jumping,
}

/// Checks the value, the gradient and the draw at a position and a centring.
fn agree_at(model: &Compiled, position: &[f64], centring: &[f64], surface: Surface, rng: &mut Rng) {
    let (dim, mut reference) = (model.dim(), model.reference());
    let anchors: Vec<f64> =
        centring.iter().map(|c| (1.0 - c) * rng.random_range(-2.0..2.0)).collect();
    reference.set_centring(centring, &anchors);
    let value = reference.log_density_alone(position, &mut vec![0.0; dim]);
    assert!(value.is_finite(), "{model:?}: {:?}", model.structure().unwrap().explain(position));
    let mut directions = vec![uniform(dim, 1.0, rng), uniform(dim, 1.0, rng)];
    let axis = |k| (0..dim).map(|other| f64::from(other == k)).collect();
    directions.extend((0..dim).filter(|_| dim <= FEW).map(axis));
    let slopes: Vec<f64> =
        directions.iter().map(|way| reference.slope_along(position, way)).collect();
    let scale = slopes.iter().fold(1.0, |most, slope| slope.abs().max(most));
    for (way, &slope) in
        directions.iter().zip(&slopes).take(2).filter(|_| surface == Surface::Smooth)
    {
        let [ahead, behind] = [1e-5, -1e-5].map(|step| {
            let moved: Vec<f64> = position.iter().zip(way).map(|(x, way)| x + step * way).collect();
            reference.log_density_alone(&moved, &mut vec![0.0; dim])
        });
        let what = format!("{model:?}, the interpreter's slope against finite differences");
        assert_near(&what, slope, (ahead - behind) / 2e-5, 1e-5 * scale + 1e-9 * value.abs());
    }
    let draw = values(model, &mut reference, position);
    let judge = |what: &str, found: f64, gradient: &[f64]| {
        assert_near(&format!("{what}, the value"), found, value, 1e-10 * (1.0 + value.abs()));
        for (k, (way, &slope)) in directions.iter().zip(&slopes).enumerate().rev() {
            let found =
                way.iter().zip(gradient).filter(|(way, _)| **way != 0.0).map(|(a, b)| a * b).sum();
            let which = k.checked_sub(2).map_or("a slope".to_owned(), |k| format!("partial {k}"));
            assert_near(&format!("{what}, {which}"), found, slope, 1e-7 * scale);
        }
    };
    for (found, gradient) in model.on_networks(&[position, centring, &anchors].concat()) {
        judge(&format!("{model:?} on a network"), found, &gradient);
    }
    for (name, mut evaluator) in lanes(model) {
        let what = format!("{model:?} on {name}");
        let mut gradient = vec![f64::NAN; dim];
        evaluator.set_centring(centring, &anchors);
        judge(&what, evaluator.log_density(position, &mut gradient), &gradient);
        let alone = evaluator.log_density_alone(position, &mut vec![0.0; dim]);
        judge(&format!("{what}, without the gradient"), alone, &gradient);
        for (k, (found, &expected)) in
            values(model, &mut *evaluator, position).into_iter().zip(&draw).enumerate()
        {
            assert_near(
                &format!("{what}, element {k} of the draw"),
                found,
                expected,
                1e-8 * (1.0 + expected.abs()),
            );
        }
    }
}

/// Checks a model at a random position and centring.
pub fn agree(model: &impl AsRef<Compiled>, surface: Surface) {
    let model = model.as_ref();
    let rng = &mut Rng::seed_from_u64(model.dim() as u64);
    let centring: Vec<f64> = uniform(model.dim(), 0.5, rng).iter().map(|c| c + 0.5).collect();
    agree_at(model, &uniform(model.dim(), 0.7, rng), &centring, surface, rng);
}

/// Checks a model on the shared table, at every length from `least` on.
pub fn agree_at_lengths<M: AsRef<Compiled>>(
    bind: fn(&Table) -> Result<M, probity::Error>,
    least: usize,
    surface: Surface,
) {
    for n in LENGTHS.into_iter().filter(|&n| n >= least) {
        agree(&bind(&table(n)).unwrap_or_else(|error| panic!("{n} rows: {error}")), surface);
    }
}

/// Checks that a model's log density is `expected` of its position, at three random positions.
#[track_caller]
pub fn has_density(model: &impl AsRef<Compiled>, expected: impl Fn(&[f64]) -> f64) {
    let (compiled, rng) = (model.as_ref(), &mut Rng::seed_from_u64(1));
    let dim = compiled.dim();
    for _ in 0..3 {
        let position = uniform(dim, 1.0, rng);
        let (found, expected) = (
            compiled.reference().log_density_alone(&position, &mut vec![0.0; dim]),
            expected(&position),
        );
        assert_near("the interpreter's value", found, expected, 1e-8 * (1.0 + expected.abs()));
        agree_at(compiled, &position, &vec![1.0; dim], Surface::Smooth, rng);
    }
}

/// Checks that data is refused with a message that has all of these parts.
#[track_caller]
pub fn is_refused<M>(model: Result<M, probity::Error>, parts: &[&str]) {
    let message = model.err().expect("the data was accepted").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
