//! Every lane type that this processor has, against the standard library.

use crate::support::{Random, assert_all_close, assert_close, within};
use probity_autodiff::Primitive;
use probity_kernels::{Buffer, Lanes, Ln1pSum, LnSum, Narrow, Positions, Wide};

macro_rules! on_every_type {
    ($(fn $name:ident<$L:ident>($token:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn check<$L: Lanes>() {
                if let Some($token) = $L::token() $body
            }
            check::<f64>();
            check::<Narrow>();
            check::<Wide>();
        }
    )*};
}

fn padded(values: &[f64]) -> Buffer {
    let mut buffer = Buffer::new(values.len());
    buffer[..values.len()].copy_from_slice(values);
    buffer
}

fn map<L: Lanes>(token: L::Token, inputs: &[f64], function: impl Fn(L) -> L) -> Vec<f64> {
    let mut buffer = padded(inputs);
    for at in (0..inputs.len()).step_by(L::WIDTH) {
        function(L::load(token, &buffer, at)).store(&mut buffer, at);
    }
    buffer[..inputs.len()].to_vec()
}

fn hard_arguments() -> Vec<f64> {
    let mut random = Random::new(1);
    let mut x = vec![0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
    x.extend([0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 8.0, 709.78, 709.79, 745.13, 745.14, 1e5]);
    x.extend(random.numbers(20_000, 0.0, 2.0));
    x.extend(random.numbers(5000, 0.0, 50.0));
    x.extend(random.numbers(5000, 690.0, 750.0));
    x.extend(random.numbers(5000, -745.0, 709.0).iter().map(|x| x.exp()));
    x.extend(random.numbers(2000, -40.0, 0.0).iter().map(|x| 1.0 + x.exp()));
    x.iter().flat_map(|&x| [x, -x]).collect()
}

#[track_caller]
fn assert_ulps<L: Lanes>(token: L::Token, function: fn(L) -> L, plain: fn(f64) -> f64, ulps: f64) {
    let inputs = hard_arguments();
    for (&x, found) in inputs.iter().zip(map(token, &inputs, function)) {
        let expected = plain(x);
        let ulp = expected.abs().next_up() - expected.abs();
        assert!(within(found, expected, ulps * ulp), "at {x:e}: {found:e}, not {expected:e}");
    }
}

/// The totals of `ln x` and of `ln(1 + x)`, with NaN in the lanes that are masked off.
fn totals<L: Lanes>(token: L::Token, x: &[f64], weights: &[f64]) -> [f64; 2] {
    let (mut ln, mut ln_1p) = (LnSum::<L>::new(token), Ln1pSum::<L>::new(token));
    let [values, weights] = [x, weights].map(|column| [column, &[f64::NAN; 8]].concat());
    for at in (0..x.len()).step_by(L::WIDTH) {
        let (value, weight) = (L::load(token, &values, at), L::load(token, &weights, at));
        ln.add_weighted(value, weight, L::first(token, x.len() - at));
        ln_1p.add_weighted(value, weight, L::first(token, x.len() - at));
    }
    [ln.total(), ln_1p.total()]
}

on_every_type! {
    fn exponentials_and_logarithms_keep_their_error_bounds<L>(token) {
        assert_ulps(token, L::exp, f64::exp, 2.0);
        assert_ulps(token, L::ln, f64::ln, 2.0);
        assert_ulps(token, L::exp_m1, f64::exp_m1, 3.0);
        assert_ulps(token, L::ln_1p, f64::ln_1p, 3.0);
    }

    fn waves_keep_their_digits_at_any_argument<L>(token) {
        assert_ulps(token, L::sin, f64::sin, 2.0);
        assert_ulps(token, L::cos, f64::cos, 2.0);
    }

    fn exact_functions_are_exact<L>(token) {
        assert_ulps(token, L::sqrt, f64::sqrt, 0.0);
        assert_ulps(token, |x: L| x.abs().floor(), |x| x.abs().floor(), 0.0);
        assert_ulps(token, |x: L| x.min(-x.sqrt()), |x| x.min(-x.sqrt()), 0.0);
        assert_ulps(token, |x: L| x.sqrt().max(x), |x| x.sqrt().max(x), 0.0);
    }

    fn gamma_functions_match_the_scalar_ones<L>(token) {
        let x = hard_arguments();
        let scalar = |primitive: Primitive| x.iter().map(|&x| primitive.value(&[x])).collect::<Vec<_>>();
        assert_all_close(&map(token, &x, L::ln_gamma), &scalar(Primitive::LnGamma), 1.5e-14);
        assert_all_close(&map(token, &x, L::digamma), &scalar(Primitive::Digamma), 1e-14);
    }

    fn composite_functions_match_the_scalar_ones<L>(token) {
        let (x, all) = (hard_arguments(), L::first(token, 8));
        let check = |found: Vec<f64>, primitive: Primitive, second: f64| {
            for (&x, found) in x.iter().zip(found) {
                let expected = primitive.value(&[x, second]);
                let tolerance = 1e-12 * expected.abs() + 1e-300;
                assert!(within(found, expected, tolerance), "{primitive:?} of {x:e}: {found:e}, not {expected:e}");
            }
        };
        check(map(token, &x, |x: L| probity_kernels::erfc(token, x)), Primitive::Erfc, 0.0);
        check(map(token, &x, |x: L| probity_kernels::ln_normal_cdf(token, x)), Primitive::LnNormalCdf, 0.0);
        check(map(token, &x, |x: L| probity_kernels::normal_hazard(token, x)), Primitive::NormalHazard, 0.0);
        check(map(token, &x, |x: L| probity_kernels::tanh(token, x)), Primitive::Tanh, 0.0);
        for exponent in [0.0, 3.0, -0.7, f64::NAN] {
            let power = |x: L| probity_kernels::powf(token, x, L::splat(token, exponent), all);
            check(map(token, &x, power), Primitive::Pow, exponent);
        }
    }

    fn masks_choose_the_leading_lanes<L>(token) {
        let x = L::load(token, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], 0);
        for count in [0, 1, 5, 8, 9, 64, 256, usize::MAX] {
            let (mask, set) = (L::first(token, count), count.min(L::WIDTH) as f64);
            let kept = L::select(mask, x, L::splat(token, 0.0));
            assert_eq!((kept.sum(), kept.greatest()), (set * (set + 1.0) / 2.0, set));
            assert_eq!(L::any(mask & L::splat_mask(token, true)), count > 0);
            let mut calls = 0.0;
            let results = L::each_lane(mask, [x, x + x], |[a, b]| {
                calls += 1.0;
                b - a
            });
            assert!(calls == set && !L::any(!results.equal(kept)));
        }
    }

    fn gathers_and_scatters_follow_every_pattern<L>(token) {
        let mut random = Random::new(2);
        let runs = (3..19).chain([5; 16]).map(f64::from);
        let rows: Vec<f64> = runs.chain(random.whole_numbers(43, 19)).collect();
        let (positions, array) = (Positions::new(&rows), random.numbers(21, 1.0, 2.0));
        let (mut read, mut sums, mut expected) = (padded(&rows), [0.0; 21], [0.0; 21]);
        for at in (0..rows.len()).step_by(L::WIDTH) {
            let values = L::gather(token, &array, 2, &positions, at);
            values.store(&mut read, at);
            L::select(L::first(token, rows.len() - at), values, L::splat(token, 0.0))
                .scatter_add(&mut sums, 2, &positions, at);
        }
        for (row, &position) in rows.iter().enumerate() {
            assert_eq!(read[row], array[2 + position as usize]);
            expected[2 + position as usize] += read[row];
        }
        assert_all_close(&sums, &expected, 1e-14);
    }

    fn sums_of_logarithms_match_term_by_term_sums<L>(token) {
        let mut random = Random::new(3);
        let wide = random.numbers(1001, -744.0, 709.0).iter().map(|x| x.exp()).collect();
        let mut cases = vec![wide, random.numbers(9001, 0.0, 1.0), random.numbers(999, -1.0, 0.5), vec![]];
        for odd in [0.0, -0.0, -1.0, -2.0, 5e-324, f64::MAX, f64::INFINITY, f64::NAN] {
            cases.push([vec![odd; 16], vec![3.0; 21]].concat());
            cases.push([vec![1e200; 9], vec![odd], vec![0.5; 21]].concat());
        }
        for x in cases {
            for weights in [vec![1.0; x.len()], random.whole_numbers(x.len(), 3)] {
                let found = totals::<L>(token, &x, &weights);
                for (found, ln) in found.into_iter().zip([f64::ln, f64::ln_1p]) {
                    let terms = x.iter().zip(&weights).filter(|(_, w)| **w != 0.0);
                    assert_close(found, terms.map(|(&x, w)| w * ln(x)).sum(), 1e-13);
                }
            }
        }
    }

    fn tiny_terms_keep_their_relative_accuracy<L>(token) {
        assert_close(totals::<L>(token, &[1e-30; 100], &[1.0; 100])[1] * 1e28, 1.0, 1e-14);
    }
}

#[test]
fn buffers_are_aligned_zeroed_and_padded() {
    for length in [0, 1, 8, 9, 1000] {
        for buffer in [Buffer::new(length).clone(), Buffer::try_new(length).unwrap()] {
            assert_eq!(buffer.as_ptr().addr() % 64, 0);
            assert!(buffer.len() >= length + 8 && buffer.iter().all(|&x| x == 0.0));
        }
    }
    assert!(Buffer::try_new(usize::MAX).is_none() && Buffer::try_new(usize::MAX >> 8).is_none());
}
