//! The static facts, the errors, and the plain Rust types as a caller meets them.

use crate::draws::examples;
use crate::{assert_close, scalars, shaped};
use probity_distributions::generic::{Bounds, Family, Size, Value};
use probity_distributions::*;
use rand::{SeedableRng, rngs::StdRng};

#[test]
fn types_are_inferred_and_can_be_shared() -> Result<(), ArgumentError> {
    fn shareable(_: &(impl Clone + std::fmt::Debug + Send + Sync + 'static)) {}
    let mut rng = StdRng::seed_from_u64(1);
    assert!(Normal::new(0.0, 1.0)?.sample(&mut rng).abs() < 6.0);
    assert_close(Poisson::new(3.0)?.ln_pdf(2).exp(), 4.5 * (-3.0_f64).exp(), 1e-14);
    assert!((1..=6).contains(&DiscreteUniform::new(1, 6)?.sample(&mut rng)));
    assert!(Bernoulli::new(1.0)?.sample(&mut rng));
    assert_eq!(Multinomial::new(4, &[0.0, 1.0])?.sample(&mut rng), [0, 4]);
    assert_eq!(LkjCholesky::new(1, 2.0)?.sample(&mut rng), [[1.0]]);
    assert_eq!(ZeroSumNormal::new(1.0)?.with_length(3).sample(&mut rng).len(), 3);
    assert_eq!(Flat::new()?.ln_pdf(3.0), 0.0);
    shareable(&MvNormal::new(&[0.0], &[vec![1.0]])?);
    assert_eq!(format!("{:?}", Gamma::new(2.0, 0.5)?), "Gamma { shape: 2.0, rate: 0.5 }");
    Ok(())
}

#[test]
fn a_zero_sum_pair_is_one_normal_variable() {
    let along_the_line = Normal::new(0.0, 1.5).unwrap().ln_pdf(0.4 * 2_f64.sqrt());
    assert_close(ZeroSumNormal::new(1.5).unwrap().ln_pdf(&[0.4, -0.4]), along_the_line, 1e-15);
}

#[test]
fn errors_name_the_argument_and_its_value() {
    #[track_caller]
    fn says<T: std::fmt::Debug>(result: Result<T, ArgumentError>, expected: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    says(Normal::new(0.0, -1.0), "`sd` of Normal must be positive, but it is -1.0");
    says(Normal::new(f64::NAN, 1.0), "`mean` of Normal must be finite, but it is NaN");
    says(Binomial::new(3, 1.5), "`p` of Binomial must lie between 0 and 1, but it is 1.5");
    says(Geometric::new(0.0), "`p` of Geometric must be positive");
    says(Uniform::new(1.0, 1.0), "`high` of Uniform must be above `low`");
    says(
        DiscreteUniform::new(2, 1),
        "`high` of DiscreteUniform must be at least `low`, but it is 1",
    );
    says(Categorical::new(&[0.5, 0.4]), "`p` of Categorical must sum to 1, but it is [0.5, 0.4]");
    says(CategoricalLogit::<f64>::new(&[]), "`eta` of CategoricalLogit must have a finite");
    says(OrderedLogistic::new(0.0, &[1.0, 1.0]), "`cutpoints` of OrderedLogistic must be strictly");
    let mv_normal = |cov: &[&[f64]]| MvNormal::new(&[0.0, 0.0], cov);
    says(mv_normal(&[&[1.0]]), "`cov` of MvNormal must have the size");
    says(mv_normal(&[&[1.0, 0.0], &[1.0]]), "`cov` of MvNormal must be square");
    says(mv_normal(&[&[1.0, 0.5], &[0.0, 1.0]]), "`cov` of MvNormal must be symmetric");
    says(mv_normal(&[&[1.0, 1.0], &[1.0, 1.0]]), "`cov` of MvNormal must be positive definite");
    let upper = [[1.0, 0.5], [0.0, 1.0]];
    says(MvNormalCholesky::new(&[0.0; 2], &upper), "`chol` of MvNormalCholesky must be lower");
    says(Wishart::new(1.0, &[[1.0, 0.0], [0.0, 1.0]]), "`df` of Wishart must exceed");
}

#[test]
fn an_outcome_of_the_wrong_shape_is_impossible_and_nan_stays_nan() {
    assert_eq!(Dirichlet::new(&[1.0; 3]).unwrap().ln_pdf(&[0.5; 2]), f64::NEG_INFINITY);
    assert_eq!(LkjCholesky::new(1, 1.0).unwrap().ln_pdf(&[[1.0, 0.0]]), f64::NEG_INFINITY);
    assert!(Gamma::new(2.0, 1.0).unwrap().ln_pdf(f64::NAN).is_nan());
    assert!(Gamma::new(2.0, 1.0).unwrap().ln_cdf(f64::NAN).is_nan());
}

#[test]
fn sizes_follow_from_the_arguments() {
    for (family, size) in [
        (Family::Binomial, Size::Scalar),
        (Family::Categorical, Size::Categories { argument: 0, extra: 0 }),
        (Family::OrderedLogistic, Size::Categories { argument: 1, extra: 1 }),
        (Family::Multinomial, Size::SameAs(1)),
        (Family::LkjCholesky, Size::GivenBy(0)),
        (Family::ZeroSumNormal, Size::Free),
    ] {
        assert_eq!(family.size(), size);
    }
}

#[test]
fn a_location_and_a_scale_only_shift_and_stretch() {
    for &family in Family::ALL {
        let Some(placing) = family.location_scale() else { continue };
        let mut arguments = examples(family).swap_remove(0);
        let mut take = |at: usize, unit| std::mem::replace(&mut arguments[at], Value::Scalar(unit));
        let location = placing.location.map_or(0.0, |at| take(at, 0.0).scalar());
        let scale = take(placing.scale, 1.0).scalar();
        let outcome = |x: f64| if placing.logarithmic { x.exp() } else { x };
        let moved = family.ln_cdf(&examples(family)[0], outcome(location + scale * 0.8));
        assert_close(moved, family.ln_cdf(&arguments, outcome(0.8)), 1e-12);
    }
}

#[test]
fn tails_are_complete_at_the_infinities() {
    for &family in Family::ALL.iter().filter(|family| family.has_tails()) {
        let (arguments, never) = (&examples(family)[0], f64::NEG_INFINITY);
        let tails = |x| (family.ln_cdf(arguments, x), family.ln_survival(arguments, x));
        assert_eq!([tails(never), tails(-never)], [(never, 0.0), (0.0, never)], "{family:?}");
    }
}

/// A model may compute with its arguments before it has tested them.
#[test]
fn invalid_and_extreme_arguments_neither_panic_nor_hang() {
    let mut rng = StdRng::seed_from_u64(1);
    let awkward = [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 1e-300, 1e300, f64::INFINITY];
    for &family in Family::ALL {
        let valid = examples(family).swap_remove(0);
        let x = family.draw(&valid, 3, &mut rng);
        for (position, slot) in family.arguments().iter().enumerate() {
            for number in awkward.into_iter().filter(|_| !slot.is_whole()) {
                let mut arguments = valid.clone();
                arguments[position] =
                    shaped(slot.rank, &vec![number; valid[position].numbers().len()]);
                let what = format!("{family:?}{arguments:?} at {x:?}");
                let mut results = vec![family.ln_pdf(&arguments, &x)];
                results.extend(family.draw(&arguments, 3, &mut rng).numbers());
                if family.has_tails() {
                    let tails = [Family::ln_cdf, Family::ln_survival]
                        .map(|tail| tail(family, &arguments, x.scalar()));
                    results.push((-tails[0].max(tails[1]) + 1e-12).sqrt());
                    results.extend(tails);
                    family.draw_within(
                        &arguments,
                        Bounds { lower: Some(x.scalar()), upper: None },
                        &mut rng,
                    );
                }
                if family.check(&arguments).is_ok() {
                    assert!(!results.iter().any(|x| x.is_nan()), "{what}: {results:?}");
                }
            }
        }
    }
    let most = Family::Binomial.draw(&scalars(&[u64::MAX as f64, 0.5]), 1, &mut rng).scalar();
    assert_close(most, 2_f64.powi(63), 1e-8);
}
