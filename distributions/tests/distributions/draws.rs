//! Every sampler against its own density. Each statistic is held to about 4.5 standard errors.

use crate::{scalars, shaped};
use probity_autodiff::{Dual, Real};
use probity_distributions::generic::{Bounds, Family, Family::*, Value};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

const DRAWS: usize = 20_000;
const COVARIANCE: &[f64] = &[2.0, 0.6, -0.4, 0.6, 1.0, 0.2, -0.4, 0.2, 0.7];
const MEAN: &[f64] = &[1.0, -2.0, 0.5];

/// Valid arguments of a family, one list for each path through its sampler. The numbers of an
/// array argument come last, but for the mean of an elliptical family.
pub fn examples(family: Family) -> Vec<Vec<Value<f64>>> {
    let flat: &[&[f64]] = match family {
        Normal | LogNormal | Cauchy | Laplace | Logistic | Gumbel | Uniform => &[&[-0.7, 1.8]],
        HalfNormal | HalfCauchy | Exponential | ZeroSumNormal => &[&[2.5]],
        StudentT => &[&[0.6, 1.0, 2.0], &[7.0, -1.0, 0.5], &[1e12, 0.0, 1.0]],
        HalfStudentT | Gamma | InverseGamma | Weibull | Pareto | InverseGaussian | Beta => {
            &[&[0.3, 0.6], &[1.0, 2.0], &[4.5, 0.8], &[300.0, 900.0]]
        }
        SkewNormal => &[&[1.0, 2.0, 4.0], &[0.0, 0.5, -0.7]],
        ChiSquared => &[&[0.7], &[9.0]],
        VonMises => &[&[0.0, 0.0], &[3.0, 0.8], &[-2.5, 1.1], &[8.0, 60.0]],
        Flat => &[&[]],
        Bernoulli | Geometric => &[&[0.03], &[0.7]],
        BernoulliLogit | PoissonLog => &[&[-1.2], &[3.5]],
        Binomial => &[&[12.0, 0.3], &[900.0, 0.85], &[1e15, 0.4]],
        BinomialLogit => &[&[12.0, -1.0], &[900.0, 2.0]],
        BetaBinomial => &[&[12.0, 0.4, 0.7], &[20.0, 9.0, 3.0]],
        Poisson => &[&[0.4], &[11.0], &[70.0], &[1e7], &[9e11], &[1e14]],
        NegativeBinomial | NegativeBinomialLog => &[&[3.0, 0.4], &[2.0, 8.0], &[2.0, 1e16]],
        DiscreteUniform => &[&[-3.0, 8.0]],
        Categorical | CategoricalLogit => &[&[0.1, 0.0, 0.6, 0.3]],
        OrderedLogistic => &[&[0.4, -1.0, 0.2, 2.0]],
        Multinomial => &[&[6.0, 0.0, 0.1, 0.6, 0.3]],
        Dirichlet => &[&[0.4, 1.0, 3.0, 7.0]],
        LkjCholesky => &[&[2.0, 0.7], &[4.0, 1.0], &[3.0, 5.0]],
        MvNormal => return vec![vec![shaped(1, MEAN), shaped(2, COVARIANCE)]],
        MvNormalCholesky => {
            return vec![vec![shaped(1, &MEAN[..2]), shaped(2, &[2.0, 0.0, -1.0, 0.5])]];
        }
        MvStudentT => {
            return vec![vec![Value::Scalar(6.0), shaped(1, MEAN), shaped(2, COVARIANCE)]];
        }
        Wishart => return vec![vec![Value::Scalar(4.5), shaped(2, COVARIANCE)]],
    };
    let split = |numbers: &&[f64]| {
        let slots = family.arguments().iter().enumerate();
        slots.map(|(i, slot)| shaped(slot.rank, &numbers[i..])).collect()
    };
    flat.iter().map(split).collect()
}

/// Each example of each family that is `chosen`.
fn each_example(
    chosen: impl Fn(Family) -> bool,
    mut test: impl FnMut(Family, &[Value<f64>], &mut StdRng),
) {
    for &family in Family::ALL.iter().filter(|&&family| chosen(family)) {
        for arguments in examples(family) {
            family.check(&arguments).unwrap();
            test(family, &arguments, &mut StdRng::seed_from_u64(family as u64));
        }
    }
}

/// The Kolmogorov-Smirnov test, at a level of 1e-5.
fn assert_uniform(mut shares: Vec<f64>, what: &str) {
    shares.sort_by(f64::total_cmp);
    let n = shares.len() as f64;
    for (i, share) in shares.iter().enumerate() {
        let distance = (share - (i as f64 + 0.5) / n).abs() * n.sqrt();
        assert!(distance < 2.47, "{what}: distance {distance}");
    }
}

/// Pearson's test of counts against their expectations, with the rare cells as one.
fn assert_frequencies(cells: impl Iterator<Item = (f64, f64)>, what: &str) {
    let mut cells: Vec<_> = cells.filter(|&(_, expected)| expected >= 10.0).collect();
    let all = DRAWS as f64;
    let rest = cells.iter().fold((all, all), |rest, cell| (rest.0 - cell.0, rest.1 - cell.1));
    assert!(rest.1 > -1e-3, "{what}: the probabilities exceed one");
    cells.push(rest);
    let statistic: f64 = cells.iter().map(|(seen, due)| (seen - due).powi(2) / due.max(5.0)).sum();
    let df = cells.len() as f64;
    assert!(statistic < df + 4.5 * (2.0 * df).sqrt() + 10.0, "{what}: {statistic} on {df} cells");
}

/// Where `x` falls within `bounds`, as a share of their probability; spread over its atom.
fn share(
    family: Family,
    arguments: &[Value<f64>],
    bounds: Bounds<f64>,
    x: f64,
    rng: &mut StdRng,
) -> f64 {
    let ln_inside = family.ln_probability(arguments, bounds);
    let reached = family.ln_probability(arguments, Bounds { upper: Some(x), ..bounds });
    let atom = (family.ln_pdf(arguments, &Value::Scalar(x)) - ln_inside).exp();
    assert!(atom > 0.0, "{family:?}{arguments:?} drew {x}");
    let spread = if family.outcome().is_whole() { atom * rng.random::<f64>() } else { 0.0 };
    (reached - ln_inside).exp() - spread
}

#[test]
fn draws_follow_the_distribution_function() {
    each_example(Family::has_tails, |family, arguments, rng| {
        // Next to the mean of a huge count the distribution function is slow.
        let is_huge = family.outcome().is_whole() && arguments[0].numbers()[0] > 1e6;
        let draw = |_| {
            let x = family.draw(arguments, 1, rng).scalar();
            share(family, arguments, Bounds::NONE, x, rng)
        };
        let draws = if is_huge { DRAWS / 10 } else { DRAWS };
        assert_uniform((0..draws).map(draw).collect(), &format!("{family:?}{arguments:?}"));
    });
}

#[test]
fn discrete_draws_follow_the_probabilities() {
    each_example(
        |family| family.outcome().is_whole(),
        |family, arguments, rng| {
            let mut counts = BTreeMap::new();
            for x in (0..DRAWS).map(|_| family.draw(arguments, 1, rng)) {
                let key: Vec<i64> = x.numbers().iter().map(|&k| k as i64).collect();
                counts.entry(key).or_insert_with(|| (0.0, family.ln_pdf(arguments, &x))).0 += 1.0;
            }
            assert!(counts.values().all(|(_, ln_mass)| ln_mass.is_finite()), "{family:?}");
            let cells =
                counts.into_values().map(|(seen, ln_mass)| (seen, ln_mass.exp() * DRAWS as f64));
            assert_frequencies(cells, &format!("{family:?}{arguments:?}"));
        },
    );
}

#[test]
fn angles_follow_the_density() {
    each_example(
        |family| family == VonMises,
        |family, arguments, rng| {
            let width = TAU / 500.0;
            let mut counts = [0.0; 500];
            for x in (0..DRAWS).map(|_| family.draw(arguments, 1, rng).scalar()) {
                counts[((x + PI) / width) as usize] += 1.0;
            }
            let density =
                |i| family.ln_pdf(arguments, &Value::Scalar((i as f64 + 0.5) * width - PI));
            let cells = (0..500).map(|i| (counts[i], density(i).exp() * width * DRAWS as f64));
            assert_frequencies(cells, &format!("{arguments:?}"));
        },
    );
}

/// Stein's identity: under a density with score `s` on free coordinates `u`, each `s[j]` and each
/// `u[i] s[j] + [i = j]` has mean zero.
#[test]
fn continuous_arrays_follow_the_density() {
    let chosen = |family: Family| family.outcome().rank > 0 && !family.outcome().is_whole();
    each_example(chosen, |family, arguments, rng| {
        let lift = |(slot, value): (&probity_distributions::generic::Slot, &Value<f64>)| {
            shaped(
                slot.rank,
                &value.numbers().iter().map(|&x| Dual::from_f64(x)).collect::<Vec<Dual<6>>>(),
            )
        };
        let duals: Vec<_> = family.arguments().iter().zip(arguments).map(lift).collect();
        let is_free = matches!(family, MvNormal | MvNormalCholesky | MvStudentT);
        let mut moments = BTreeMap::new();
        for x in (0..DRAWS).map(|_| family.draw(arguments, 4, rng)) {
            assert!(family.ln_pdf(arguments, &x).is_finite(), "{family:?} drew {x:?}");
            let free = if is_free {
                x.numbers().to_vec()
            } else {
                family.support(arguments).unconstrain(&x)
            };
            let variables = free.iter().enumerate().map(|(i, &u)| Dual::variable(u, i)).collect();
            let (x, ln_jacobian) = match is_free {
                true => (Value::Vector(variables), Dual::constant(0.0)),
                false => family.support(&duals).constrain(Dual::constant(x.size()), &variables),
            };
            let score = (family.ln_density(&duals, &x) + ln_jacobian).tangents;
            for (i, u) in free.iter().chain([&1.0]).enumerate() {
                for (j, score) in score[..free.len()].iter().enumerate() {
                    let term = u * score + f64::from(i == j);
                    let (sum, squares) = moments.entry((i, j)).or_insert((0.0, 0.0));
                    (*sum, *squares) = (*sum + term, *squares + term * term);
                }
            }
        }
        for (pair, (sum, squares)) in moments {
            let z: f64 = sum / f64::sqrt(squares);
            assert!(z.abs() < 4.5, "{family:?}{arguments:?} {pair:?}: {z} standard errors");
        }
    });
}

#[test]
fn truncated_draws_are_right_in_the_body_and_in_far_tails() {
    let mut rng = StdRng::seed_from_u64(1);
    let cases: [(Family, &[f64], _, _); 11] = [
        (Normal, &[0.0, 1.0], Some(1.0), Some(2.0)),
        (Normal, &[0.0, 1.0], Some(500.0), None),
        (Normal, &[0.0, 1.0], None, Some(-40.0)),
        (Normal, &[0.0, 1.0], Some(-1e-9), Some(1e-9)),
        (Cauchy, &[0.0, 1.0], Some(1e18), None),
        (Gamma, &[3.0, 2.0], None, Some(1e-30)),
        (StudentT, &[4.0, 0.0, 1.0], Some(-90.0), Some(-50.0)),
        (Poisson, &[1e-3], Some(1.0), None),
        (Poisson, &[90.0], Some(299.5), Some(304.5)),
        (Poisson, &[30.0], None, Some(5.0)),
        (DiscreteUniform, &[-900.0, 900.0], Some(-2.0), Some(2.0)),
    ];
    for (family, arguments, lower, upper) in cases {
        let (arguments, bounds) = (scalars(arguments), Bounds { lower, upper });
        let what = format!("{family:?}{arguments:?} in {bounds:?}");
        let draw = |_| {
            let x = family.draw_within(&arguments, bounds, &mut rng);
            assert!(lower.iter().chain([&x]).chain(&upper).is_sorted(), "{what} drew {x}");
            assert!(!family.outcome().is_whole() || x.fract() == 0.0, "{what} drew {x}");
            share(family, &arguments, bounds, x, &mut rng)
        };
        assert_uniform((0..DRAWS / 10).map(draw).collect(), &what);
    }
    let empty = Bounds { lower: None, upper: Some(-1.0) };
    assert!(Exponential.draw_within(&scalars(&[1.0]), empty, &mut rng).is_nan());
}
