//! Linear algebra on both sides of every change of method.

use crate::support::{Random, added, assert_all_close, assert_close, assert_gradient, dot};
use probity_kernels::*;

const SIZES: [usize; 13] = [0, 1, 2, 3, 8, 9, 11, 16, 17, 49, 64, 65, 130];

fn matrix(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..rows * columns).map(|at| entry(at / columns, at % columns)).collect()
}

fn times(rows: usize, inner: usize, columns: usize, a: &[f64], b: &[f64]) -> Vec<f64> {
    matrix(rows, columns, |i, j| (0..inner).map(|k| a[i * inner + k] * b[k * columns + j]).sum())
}

fn transposed(n: usize, a: &[f64]) -> Vec<f64> {
    matrix(n, n, |i, j| a[j * n + i])
}

fn with_upper(n: usize, a: &[f64], upper: f64) -> Vec<f64> {
    matrix(n, n, |i, j| if j <= i { a[i * n + j] } else { upper })
}

/// Well conditioned, with a positive diagonal.
fn random_lower(random: &mut Random, n: usize) -> Vec<f64> {
    let a = random.numbers(n * n, -1.0, 1.0);
    let entry = |i, j| if i == j { 2.0 + a[i * n + j] } else { a[i * n + j] / (n as f64).sqrt() };
    with_upper(n, &matrix(n, n, entry), 0.0)
}

fn written(length: usize, write: impl FnOnce(&mut [f64])) -> Vec<f64> {
    let mut out = vec![f64::NAN; length + 3];
    write(&mut out);
    assert!(out.split_off(length).iter().all(|beyond| beyond.is_nan()));
    out
}

#[test]
fn products_and_their_adjoints_match_the_definition() {
    let mut random = Random::new(1);
    for (m, n, k) in [
        (0, 2, 3),
        (2, 0, 3),
        (2, 3, 0),
        (2, 2, 2),
        (1, 9, 3),
        (2, 3, 11),
        (50, 21, 1),
        (40, 30, 20),
    ] {
        let [a, b, seed] = [m * n, n * k, m * k].map(|length| random.numbers(length, -1.0, 1.0));
        assert_all_close(
            &written(m * k, |out| product(m, n, k, &a, &b, out)),
            &times(m, n, k, &a, &b),
            1e-14,
        );
        let a_adjoint =
            added(m * n, |out| product_reverse(m, n, k, &a, &b, &seed, Some(out), None));
        let b_adjoint =
            added(n * k, |out| product_reverse(m, n, k, &a, &b, &seed, None, Some(out)));
        assert_gradient(&a, &a_adjoint, 1e-8, |a| dot(&seed, &times(m, n, k, a, &b)));
        assert_gradient(&b, &b_adjoint, 1e-8, |b| dot(&seed, &times(m, n, k, &a, b)));
    }
}

#[test]
fn cholesky_recovers_a_factor_from_the_lower_triangle() {
    let (mut random, scratch) = (Random::new(2), &mut Scratch::default());
    for n in SIZES {
        let (lower, seed) = (random_lower(&mut random, n), random.numbers(n * n, -1.0, 1.0));
        let a = with_upper(n, &times(n, n, n, &lower, &transposed(n, &lower)), f64::NAN);
        assert_all_close(&written(n * n, |out| cholesky(n, &a, out, scratch)), &lower, 1e-13);
        let adjoint = added(n * n, |out| {
            cholesky_reverse(n, &lower, &with_upper(n, &seed, f64::NAN), out, scratch)
        });
        assert_gradient(&a, &adjoint, 1e-6, |a| {
            dot(&seed, &written(n * n, |out| cholesky(n, a, out, scratch)))
        });
    }
}

#[test]
fn triangular_systems_are_solved_and_reversed() {
    let (mut random, scratch) = (Random::new(3), &mut Scratch::default());
    for (n, k) in SIZES.into_iter().flat_map(|n| [0, 1, 2, 13].map(|k| (n, k))) {
        let lower = random_lower(&mut random, n);
        let [x, seed] = [(); 2].map(|()| random.numbers(n * k, -1.0, 1.0));
        let (b, lower) = (times(n, n, k, &lower, &x), with_upper(n, &lower, f64::NAN));
        let solved = |lower: &[f64], b: &[f64]| written(n * k, |x| solve_lower(n, k, lower, b, x));
        assert_all_close(&solved(&lower, &b), &x, 1e-13);
        let adjoint = added(n * n, |out| {
            solve_lower_reverse(n, k, &lower, &x, &seed, Some(out), None, scratch)
        });
        assert_gradient(&lower, &adjoint, 1e-6, |lower| dot(&seed, &solved(lower, &b)));
        let adjoint = added(n * k, |out| {
            solve_lower_reverse(n, k, &lower, &x, &seed, None, Some(out), scratch)
        });
        assert_gradient(&b, &adjoint, 1e-6, |b| dot(&seed, &solved(&lower, b)));
    }
}

/// A matrix that needs pivoting, and the logarithm of its absolute determinant.
fn random_general(random: &mut Random, n: usize) -> (Vec<f64>, f64) {
    let (lower, upper) = (random_lower(random, n), transposed(n, &random_lower(random, n)));
    let a = times(n, n, n, &lower, &upper);
    let ln_det = (0..n).map(|i| (lower[i * n + i] * upper[i * n + i]).ln()).sum();
    (matrix(n, n, |i, j| -a[(i + 1) % n * n + j]), ln_det)
}

#[test]
fn general_systems_are_solved_and_reversed() {
    let (mut random, scratch) = (Random::new(4), &mut Scratch::default());
    for (n, k) in SIZES.into_iter().flat_map(|n| [0, 1, 13].map(|k| (n, k))) {
        let (a, _) = random_general(&mut random, n);
        let [x, seed] = [(); 2].map(|()| random.numbers(n * k, -1.0, 1.0));
        let b = times(n, n, k, &a, &x);
        let a_adjoint =
            added(n * n, |out| solve_reverse(n, k, &a, &x, &seed, Some(out), None, scratch));
        let b_adjoint =
            added(n * k, |out| solve_reverse(n, k, &a, &x, &seed, None, Some(out), scratch));
        let mut solved = |a: &[f64], b: &[f64]| written(n * k, |x| solve(n, k, a, b, x, scratch));
        assert_all_close(&solved(&a, &b), &x, 1e-13);
        assert_gradient(&a, &a_adjoint, 1e-6, |a| dot(&seed, &solved(a, &b)));
        assert_gradient(&b, &b_adjoint, 1e-6, |b| dot(&seed, &solved(&a, b)));
    }
}

#[test]
fn log_determinants_match_the_known_factors_at_any_scale() {
    let (mut random, scratch) = (Random::new(5), &mut Scratch::default());
    for n in SIZES {
        let (a, expected) = random_general(&mut random, n);
        assert_close(ln_det(n, &a, scratch), expected, 1e-13);
        let huge: Vec<f64> = a.iter().map(|entry| entry * 1e100).collect();
        assert_close(ln_det(n, &huge, scratch), expected + n as f64 * 1e100f64.ln(), 1e-13);
        let adjoint = added(n * n, |out| ln_det_reverse(n, &a, 3.0, out, scratch));
        assert_gradient(&a, &adjoint, 1e-6, |a| 3.0 * ln_det(n, a, scratch));
    }
}

#[test]
fn singular_matrices_give_no_finite_answer_and_unused_ones_no_adjoint() {
    let scratch = &mut Scratch::default();
    for n in [2, 11, 100] {
        for entry in [0.0, 1.0, -1.0, f64::NAN, f64::INFINITY] {
            let (a, zeros) = (vec![entry; n * n], vec![0.0; n * n]);
            let lower = written(n * n, |out| cholesky(n, &a, out, scratch));
            assert!((0..n).all(|i| lower[i * n + i].is_nan()));
            assert_eq!(
                added(n * n, |out| cholesky_reverse(n, &lower, &zeros, out, scratch)),
                zeros
            );
            assert!(!ln_det(n, &a, scratch).is_finite());
            assert!(!written(n, |x| solve(n, 1, &a, &vec![1.0; n], x, scratch))[0].is_finite());
        }
    }
}
