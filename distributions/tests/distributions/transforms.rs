//! Every transform lands in its set, can be undone, and has the Jacobian that it claims.

use crate::{assert_close, scalars, shaped};
use probity_distributions::generic::{Bounds, Constraint, Family, Value};
use rand::{RngExt, SeedableRng, rngs::StdRng};

fn all_bounds() -> [Bounds<f64>; 4] {
    [(None, None), (Some(-1.5), None), (None, Some(2.0)), (Some(-1.5), Some(2.0))]
        .map(|(lower, upper)| Bounds { lower, upper })
}

/// Each constraint but the circular one, at several sizes, with a random point.
fn cases() -> Vec<(Constraint<f64>, usize, Vec<f64>)> {
    use Constraint::*;
    let mut rng = StdRng::seed_from_u64(1);
    let unbounded = Bounds { lower: Some(f64::NEG_INFINITY), upper: Some(f64::INFINITY) };
    let mut constraints = vec![Simplex, ZeroSum, CorrelationCholesky, Covariance];
    constraints.extend(all_bounds().into_iter().flat_map(|b| [Bounded(b), Ordered(b)]));
    constraints.extend(all_bounds().map(|bounds| Bounded(bounds.intersect(unbounded))));
    let mut cases = Vec::new();
    for constraint in constraints {
        for size in [1, 2, 3, 5] {
            let count = constraint.free_count(size as f64) as usize;
            cases.push((
                constraint,
                size,
                (0..count).map(|_| rng.random_range(-1.5..1.5)).collect(),
            ));
        }
    }
    cases
}

fn constrain(constraint: Constraint<f64>, size: usize, free: &[f64]) -> (Value<f64>, f64) {
    constraint.constrain(size as f64, &free.into())
}

#[test]
fn values_lie_in_their_sets() {
    for (constraint, size, free) in cases() {
        let (x, _) = constrain(constraint, size, &free);
        let identity: Vec<f64> = (0..size * size).map(|i| f64::from(i % (size + 1) == 0)).collect();
        let (family, arguments) = match constraint {
            Constraint::Simplex => (Family::Dirichlet, vec![shaped(1, &vec![1.0; size])]),
            Constraint::ZeroSum => (Family::ZeroSumNormal, scalars(&[1.0])),
            Constraint::CorrelationCholesky => (Family::LkjCholesky, scalars(&[size as f64, 1.0])),
            Constraint::Covariance => {
                (Family::Wishart, vec![Value::Scalar(9.0), shaped(2, &identity)])
            }
            Constraint::Bounded(bounds) | Constraint::Ordered(bounds) => {
                let posts = bounds.lower.iter().chain(x.numbers()).chain(&bounds.upper);
                assert!(posts.is_sorted_by(|a, b| a < b), "{constraint:?}: {x:?}");
                continue;
            }
            Constraint::Circular => unreachable!(),
        };
        assert_eq!(family.support(&arguments), constraint);
        assert!(family.ln_pdf(&arguments, &x).is_finite(), "{constraint:?}: {x:?}");
    }
}

#[test]
fn transforms_round_trip() {
    for (constraint, size, free) in cases() {
        let back = constraint.unconstrain(&constrain(constraint, size, &free).0);
        assert_eq!(back.len(), free.len());
        let close = back.iter().zip(&free).all(|(a, b)| (a - b).abs() < 1e-9);
        assert!(close, "{constraint:?}: {back:?} against {free:?}");
    }
}

#[test]
fn log_jacobians_match_numerical_ones() {
    for (constraint, size, free) in cases() {
        let is_measured = |at: usize| match constraint {
            Constraint::Simplex => at + 1 < size,
            Constraint::CorrelationCholesky => at % size < at / size,
            Constraint::Covariance => at % size <= at / size,
            _ => true,
        };
        let moved = |by: usize, step: f64| {
            let mut free = free.clone();
            free[by] += step;
            constrain(constraint, size, &free).0.numbers().to_vec()
        };
        // Gram-Schmidt gives the volume that the Jacobian's columns span.
        let (mut ln_volume, mut basis) = (0.0, Vec::<Vec<f64>>::new());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for by in 0..free.len() {
            let (up, down) = (moved(by, 1e-5), moved(by, -1e-5));
            let measured = (0..up.len()).filter(|&at| is_measured(at));
            let mut column: Vec<f64> = measured.map(|at| (up[at] - down[at]) / 2e-5).collect();
            for unit in &basis {
                let along = dot(&column, unit);
                column.iter_mut().zip(unit).for_each(|(x, unit)| *x -= along * unit);
            }
            let length = dot(&column, &column).sqrt();
            ln_volume += length.ln();
            basis.push(column.iter().map(|x| x / length).collect());
        }
        let claimed = constrain(constraint, size, &free).1;
        assert!(
            (claimed - ln_volume).abs() < 1e-7,
            "{constraint:?}: {claimed} against {ln_volume}"
        );
    }
}

#[test]
fn the_plane_of_an_angle_carries_its_density() {
    let arguments = scalars(&[3.0, 2.0]);
    let grid = || (0..300).map(|i| (f64::from(i) - 149.5) * 0.02);
    let (mut mass, mut resultant) = (0.0, 0.0);
    for free in grid().flat_map(|x| grid().map(move |y| [x, y])) {
        let (angle, ln_jacobian) = constrain(Family::VonMises.support(&arguments), 1, &free);
        let weight = (Family::VonMises.ln_density(&arguments, &angle) + ln_jacobian).exp() * 4e-4;
        mass += weight;
        resultant += weight * (angle.scalar() - 3.0).cos();
    }
    assert_close(mass, 1.0, 1e-9);
    // I1(2) / I0(2)
    assert_close(resultant, 0.697774657964008, 1e-9);
    let free = Constraint::Circular.unconstrain(&Value::Scalar(-3.1));
    assert_close(constrain(Constraint::Circular, 1, &free).0.scalar(), -3.1, 1e-15);
}

#[test]
fn a_value_near_either_bound_keeps_its_distance() {
    let (near_upper, _) = Bounds { lower: Some(-1.0), upper: Some(0.0) }.constrain(50.0);
    assert_close(near_upper, -(-50.0_f64).exp(), 1e-14);
}
