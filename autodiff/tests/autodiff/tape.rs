//! The tape and the derivative functions, against closed forms and forward mode.

use probity_autodiff::{
    Dual, Float, Real, Tape, Var, gradient, hessian, hessian_vector_product, jacobian, jvp, vjp,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

fn rosenbrock<T: Real>(x: &[T]) -> T {
    x.windows(2).map(|x| (x[1] - x[0] * x[0]).powi(2) * 100.0 + (x[0] - 1.0).powi(2)).sum()
}

fn three_of_two<T: Real>(x: &[T]) -> Vec<T> {
    vec![x[0] * x[1], T::from_f64(7.0), x[1] * 3.0]
}

#[test]
fn a_jacobian_and_its_products_are_as_by_hand() {
    let (x, values) = ([2.0, 5.0], vec![10.0, 7.0, 15.0]);
    let rows = vec![vec![5.0, 2.0], vec![0.0, 0.0], vec![0.0, 3.0]];
    assert_eq!(jacobian(|x| three_of_two(x), &x), (values.clone(), rows));
    assert_eq!(jvp(three_of_two, &x, &[1.0, 10.0]), Ok((values.clone(), vec![25.0, 0.0, 30.0])));
    assert_eq!(vjp(|x| three_of_two(x), &x, &[1.0, 10.0, 100.0]), Ok((values, vec![5.0, 302.0])));
}

#[test]
fn the_hessian_of_rosenbrock_is_as_by_hand() {
    for n in [0, 1, 2, 4, 5, 9] {
        let x: Vec<f64> = (0..n).map(|i| i as f64 - 2.0).collect();
        let mut expected = vec![vec![0.0; n]; n];
        for i in 1..n {
            expected[i - 1][i - 1] += 1200.0 * x[i - 1] * x[i - 1] - 400.0 * x[i] + 2.0;
            expected[i][i] += 200.0;
            (expected[i - 1][i], expected[i][i - 1]) = (-400.0 * x[i - 1], -400.0 * x[i - 1]);
        }
        let product = expected.iter().map(|row| row.iter().zip(&x).map(|(h, x)| h * x).sum());
        let found = hessian_vector_product(|x| rosenbrock(x), &x, &x);
        assert_eq!(found, Ok((rosenbrock(&x), product.collect())));
        assert_eq!(hessian(|x| rosenbrock(x), &x), (rosenbrock(&x), expected));
    }
}

#[test]
fn a_vector_of_the_wrong_length_is_named() {
    let x = [2.0, 5.0];
    let short = "`direction` has length 1, but the function's input has length 2";
    assert_eq!(jvp(three_of_two, &x, &[1.0]).unwrap_err().to_string(), short);
    let error = hessian_vector_product(|x| rosenbrock(x), &x, &[1.0]).unwrap_err();
    assert_eq!(error.to_string(), short);
    let error = vjp(|x| three_of_two(x), &x, &x).unwrap_err();
    assert_eq!(error.to_string(), "`weights` has length 2, but the function's output has length 3");
}

/// Each step makes a value from earlier ones, so values are shared, unused and used twice at once.
fn random_program<T: Real>(seed: u64, x: &[T]) -> T {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut values = [x, &[T::from_f64(0.7)]].concat();
    for _ in 0..rng.random_range(0..60) {
        let [a, b, c] = [(); 3].map(|()| values[rng.random_range(0..values.len())]);
        values.push(match rng.random_range(0..7) {
            0 => a + b,
            1 => a - b * 0.5,
            2 => (a * b).tanh(),
            3 => a / (b * b + 1.0),
            4 => a.mul_add(b, c).sin(),
            5 => a.max(b),
            _ => -a,
        });
    }
    values.into_iter().rev().step_by(3).take(rng.random_range(1..5)).sum()
}

#[test]
fn one_tape_agrees_with_forward_mode_on_random_programs() {
    let (x, mut tape) = ([0.3, -1.1, 0.8], Tape::new());
    for seed in 0..2000 {
        let expected = random_program(seed, &Dual::variables(x));
        let (value, slopes) = tape.gradient(|x| random_program(seed, x), &x);
        assert_eq!(value, expected.primal);
        for (found, expected) in slopes.iter().zip(expected.tangents) {
            assert!((found - expected).abs() <= 1e-12 * expected.abs().max(1.0), "seed {seed}");
        }
    }
}

#[test]
fn what_does_not_move_hides_an_infinite_slope() {
    let x = [0.0, 0.0, 3.0];
    assert_eq!(gradient(|x| x[0].sqrt().max(x[2]), &x).1, [0.0, 0.0, 1.0]);
    assert_eq!(gradient(|x| (x[0].sqrt() + x[1].sqrt()).max(x[2]), &x).1, [0.0, 0.0, 1.0]);
    assert_eq!(gradient(|x| (x[0] * x[0] + x[1] * x[1]).sqrt(), &x).1, [0.0; 3]);
    assert_eq!(gradient(|x| [x[0].ln() + x[1], x[1] + x[2]][1], &x).1, [0.0, 1.0, 1.0]);
    assert_eq!(gradient(|x| x[0].sqrt() + x[2], &x).1, [f64::INFINITY, 0.0, 1.0]);
    assert!(gradient(|x| (x[0] - x[2]).sqrt(), &x).1[2].is_nan());
}

#[test]
fn tapes_nest_and_mix_with_duals() {
    // The inner derivative of `x y^3` by `y`, at `y = x`, is `3 x^3`.
    let nested =
        gradient(|x| Tape::new().gradient(|y| Var::constant(x[0]) * y[0].powi(3), x).1[0], &[2.0]);
    assert_eq!(nested, (24.0, vec![36.0]));
    let mixed = gradient(|x| Dual::<1, _>::variable(x[0], 0).powi(2).tangents[0], &[0.0]);
    assert_eq!(mixed, (0.0, vec![2.0]));
}

#[test]
fn a_tape_that_has_grown_allocates_no_more() {
    let (x, mut tape) = (vec![0.5; 100], Tape::new());
    let mut count = |n: usize| {
        allocation_counter::measure(|| assert!(tape.gradient(|x| rosenbrock(x), &x[..n]).0 > 0.0))
            .count_total
    };
    assert!(count(100) > 0);
    assert_eq!([count(100), count(3), count(100)], [0; 3]);
}

#[test]
fn a_tape_survives_a_panic_in_the_function() {
    let mut tape = Tape::new();
    let failing =
        std::panic::AssertUnwindSafe(|| tape.gradient(|x| x[0] * x[1] * x[2], &[1.0, 2.0]).0);
    assert!(std::panic::catch_unwind(failing).is_err());
    assert_eq!(tape.gradient(|x| x[0] * x[1], &[2.0, 5.0]).1, [5.0, 2.0]);
}
