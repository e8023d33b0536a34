//! Every primitive, in every mode of differentiation, against differences of its own values, and
//! the special functions against mpmath.

use crate::modes::{agreed_slopes, assert_agree};
use probity_autodiff::{Dual, Primitive, Real, Var, hessian};
use serde_json::Value;

/// Points at which the primitive is finite and smooth.
fn points(primitive: Primitive) -> Vec<Vec<f64>> {
    const FIRST: [f64; 10] = [-7.3, -1.7, -0.4, 0.13, 0.6, 1.0, 1.9, 6.2, 31.3, 64.07];
    const OTHER: [f64; 7] = [-2.3, -0.35, 0.45, 1.35, 3.0, 3.7, 22.6];
    let mut points: Vec<Vec<f64>> = FIRST.iter().map(|&a| vec![a]).collect();
    for position in 1..primitive.arity() {
        let choices = if is_fixed(primitive, position) { &[0.0][..] } else { &OTHER };
        let extend = |point: &Vec<f64>| {
            choices.iter().map(|&x| [&point[..], &[x]].concat()).collect::<Vec<_>>()
        };
        points = points.iter().flat_map(extend).collect();
    }
    points.retain(|point| is_smooth(primitive, point));
    points
}

/// The arguments that are real numbers.
fn free(primitive: Primitive) -> Vec<usize> {
    (0..primitive.arity()).filter(|&i| !is_fixed(primitive, i)).collect()
}

/// Whether the argument selects a function, rather than being a real number.
fn is_fixed(primitive: Primitive, position: usize) -> bool {
    use Primitive::*;
    match primitive {
        Polygamma => position == 0,
        LnGammaLower | LnGammaUpper | LnBetaLower | LnSkewNormalCdf | LnScaledBesselI0 => {
            position + 1 == primitive.arity()
        }
        _ => false,
    }
}

fn is_smooth(primitive: Primitive, point: &[f64]) -> bool {
    use Primitive::*;
    let in_domain = match primitive {
        Floor | Ceil | Trunc | Fract | Asin | Acos | Acosh => point[0] != 1.0,
        Rem | RemEuclid | DivEuclid => (0.1..0.9).contains(&(point[0] / point[1]).fract().abs()),
        Polygamma => point[0] == 1.0 && point[1] > 0.0,
        Pow | LnScaledBesselI0 => point[0] > 0.0,
        LnBeta | LnScaledRising => point.iter().all(|&x| x > 0.0),
        _ => true,
    };
    in_domain && primitive.value(point).is_finite()
}

fn slope<T: Real>(primitive: Primitive, point: &[T], by: usize) -> T {
    let seed = |(i, &x)| if i == by { Dual::variable(x, 0) } else { Dual::constant(x) };
    let point: Vec<Dual<1, T>> = point.iter().enumerate().map(seed).collect();
    Real::primitive(primitive, &point).tangents[0]
}

/// Asserts that `claimed` is the derivative of `f` by one coordinate.
fn assert_derivative(
    claimed: f64,
    f: impl Fn(&[f64]) -> f64,
    point: &[f64],
    by: usize,
    what: &str,
) {
    let step = 1e-4;
    let at = |steps: f64| {
        let mut moved = point.to_vec();
        moved[by] += steps * step;
        f(&moved)
    };
    let expected = (8.0 * (at(1.0) - at(-1.0)) - (at(2.0) - at(-2.0))) / (12.0 * step);
    let tolerance = 1e-7 * expected.abs() + 1e-9 * at(0.0).abs() + 1e-10;
    let error = (claimed - expected).abs();
    assert!(error <= tolerance, "{what} by {by} at {point:?}: {claimed} against {expected}");
}

#[test]
fn first_and_second_derivatives_match_differences() {
    for &primitive in Primitive::ALL.iter().filter(|&&p| p != Primitive::Detach) {
        let (name, points) = (primitive.name(), points(primitive));
        assert!(points.len() >= 2, "too few points for {name}");
        let free = free(primitive);
        for point in &points {
            let slopes = agreed_slopes(primitive, point, &free);
            let (_, curvatures) = hessian(
                |x| {
                    let argument =
                        |i| if free.contains(&i) { x[i] } else { Var::from_f64(point[i]) };
                    Var::primitive(primitive, &(0..x.len()).map(argument).collect::<Vec<_>>())
                },
                point,
            );
            for &first in &free {
                assert_derivative(slopes[first], |x| primitive.value(x), point, first, name);
                for &second in &free {
                    let seed = |(i, &x)| Dual::<1>::variable(x, usize::from(i != second));
                    let duals: Vec<_> = point.iter().enumerate().map(seed).collect();
                    let claimed = slope(primitive, &duals, first).tangents[0];
                    let what = format!("slope {first} of {name}");
                    if second <= first {
                        let what = format!("{what} by {second} on the tape at {point:?}");
                        assert_agree(curvatures[first][second], claimed, &what);
                    }
                    assert_derivative(
                        claimed,
                        |x| slope(primitive, x, first),
                        point,
                        second,
                        &what,
                    );
                }
            }
        }
    }
}

#[test]
fn detach_keeps_the_value_and_drops_the_derivative() {
    let detached = Real::primitive(Primitive::Detach, &[Dual::<1>::variable(2.0, 0)]);
    assert_eq!((detached.primal, detached.tangents), (2.0, [0.0]));
    assert_eq!(agreed_slopes(Primitive::Detach, &[2.0], &[0]), [0.0]);
}

#[test]
fn every_mode_takes_the_same_side_at_a_kink() {
    use Primitive::*;
    for (primitive, point, expected) in [
        (Abs, &[0.0][..], &[0.0][..]),
        (Min, &[1.0, 1.0], &[1.0, 0.0]),
        (Max, &[1.0, 1.0], &[1.0, 0.0]),
        (Clamp, &[1.0, 1.0, 2.0], &[1.0, 0.0, 0.0]),
        (Hypot, &[0.0, 0.0], &[0.0, 0.0]),
        (Pow, &[0.0, 2.0], &[0.0, 0.0]),
        (Sqrt, &[0.0], &[f64::INFINITY]),
        (Softplus, &[0.0], &[0.5]),
    ] {
        assert_eq!(agreed_slopes(primitive, point, &free(primitive)), expected, "{primitive:?}");
    }
}

#[test]
fn names_and_ranges_are_as_declared() {
    for &primitive in Primitive::ALL {
        assert_eq!(Primitive::from_name(primitive.name()), Some(primitive));
        assert!(primitive.arity() <= Primitive::MAX_ARITY);
        let (low, high) = primitive.range();
        for point in points(primitive) {
            assert!((low..=high).contains(&primitive.value(&point)), "{primitive:?} at {point:?}");
        }
    }
}

#[test]
fn composite_primitives_agree_with_the_standard_library() {
    let (a, b) = (2.7_f64, 1.9_f64);
    for (primitive, expected) in [
        (Primitive::Recip, a.recip()),
        (Primitive::Midpoint, a.midpoint(b)),
        (Primitive::Clamp, a.clamp(b, 2.5)),
        (Primitive::Fract, a.fract()),
        (Primitive::Log, a.log(b)),
        (Primitive::ToDegrees, a.to_degrees()),
        (Primitive::ToRadians, a.to_radians()),
    ] {
        assert_eq!(primitive.value(&[a, b, 2.5][..primitive.arity()]), expected, "{primitive:?}");
    }
}

#[test]
fn no_argument_makes_a_primitive_panic_or_hang() {
    let awkward = [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 5e-324, 1.0, 1e300, f64::INFINITY];
    for &primitive in Primitive::ALL {
        let (low, high) = primitive.range();
        for code in 0..awkward.len().pow(primitive.arity() as u32) {
            let digit = |i: usize| awkward[code / awkward.len().pow(i as u32) % awkward.len()];
            let point: Vec<f64> = (0..primitive.arity()).map(digit).collect();
            let value = primitive.value(&point);
            assert!(!(value < low || value > high), "{primitive:?} at {point:?} is {value}");
        }
    }
}

/// A row is a name, the arguments, and `[exact, noise]` for the value and then each partial. Noise
/// is how far the exact answer moves when the arguments move by one rounding error.
#[test]
fn special_functions_match_mpmath() {
    let number = |x: &Value| x.as_f64().unwrap_or_else(|| x.as_str().unwrap().parse().unwrap());
    type Row = (String, Vec<Value>, Vec<Option<(Value, Value)>>);
    let rows: Vec<Row> = serde_json::from_str(include_str!("special.json")).unwrap();
    let mut misses = Vec::new();
    for (name, point, results) in rows {
        let primitive = Primitive::from_name(&name).unwrap();
        let point: Vec<f64> = point.iter().map(number).collect();
        for (i, result) in results.iter().enumerate() {
            let Some((exact, noise)) = result else { continue };
            let (exact, (got, relative, absolute)) = match i.checked_sub(1) {
                None => (number(exact), (primitive.value(&point), 1e-13, 1e-300)),
                Some(by) => {
                    let absolute = 1e-12 / point[by].abs().max(1.0);
                    (number(exact), (agreed_slopes(primitive, &point, &[by])[by], 1e-8, absolute))
                }
            };
            let tolerance = relative * exact.abs() + 16.0 * number(noise) + absolute;
            if !(got == exact || exact.is_finite() && (got - exact).abs() <= tolerance) {
                misses.push(format!("{name}{point:?} result {i}: {got:e} against {exact:e}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
