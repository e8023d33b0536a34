//! Dual numbers, used as a caller would.

use probity_autodiff::{Dual, Float, Real, ln_gamma, softplus};

fn rosenbrock<T: Real>(x: &[T]) -> T {
    x.windows(2).map(|x| (x[1] - x[0].powi(2)).powi(2) * 100.0 + (x[0] - 1.0).powi(2)).sum()
}

#[test]
fn one_pass_gives_the_whole_gradient() {
    let result = rosenbrock(&Dual::variables([2.0, 3.0]));
    assert_eq!(result.primal, rosenbrock(&[2.0, 3.0]));
    assert_eq!(result.tangents, [802.0, -200.0]);
}

#[test]
fn nesting_gives_the_hessian() {
    let result = rosenbrock(&Dual::variables(Dual::variables([1.0, 1.0])));
    assert_eq!(result.tangents.map(|row| row.tangents), [[802.0, -400.0], [-400.0, 200.0]]);
}

#[test]
fn a_zero_tangent_ignores_an_infinite_slope() {
    let [x, y] = Dual::variables([0.0, 2.0]);
    assert_eq!((x.sqrt() + y).tangents, [f64::INFINITY, 1.0]);
    assert_eq!(x.sqrt().max(y).tangents, [0.0, 1.0]);
    // The slope by the exponent would be the logarithm of a negative number.
    assert_eq!((-y).powf(Dual::constant(3.0)).tangents, [0.0, -12.0]);
}

#[test]
fn smooth_functions_have_no_kink_where_their_definitions_do() {
    let zero = Dual::<1, Dual>::variable(Dual::variable(0.0, 0), 0);
    let slope = softplus(zero).tangents[0];
    assert_eq!((slope.primal, slope.tangents[0]), (0.5, 0.25));
}

#[test]
fn plain_numbers_mix_in_on_either_side() {
    let mut x = 6.0 / Dual::<1>::variable(2.0, 0);
    x -= 2.0;
    assert!(x == 1.0 && x < 2.0);
    // The slope of `ln_gamma` at one is minus Euler's constant.
    assert!((ln_gamma(x).tangents[0] - 1.5 * 0.577_215_664_901_532_9).abs() < 1e-15);
    assert_eq!(format!("{x:.1}"), "1.0");
}
