//! Constraints, truncation, censoring, extra zeros, mixtures and hidden Markov models.

use crate::judge::{assert_near, draw, has_density, is_refused, normal, results, standard};
use probity::prelude::*;
use probity::{Evaluator, LogDensity};

prob! {
    model Bounded() {
        let low ~ Exponential(2.0).above(1.0);
        let high ~ Logistic(0.0, 1.0).below(low);
        let middle ~ Flat.between(high, low);
        let even ~ Uniform(high, low);
    }

    model Either() {
        let low ~ Normal(0.0, 1.0);
        for i in 0..2 {
            let x ~ if i == 0 { Normal(0.0, 1.0) } else { HalfNormal(1.0) };
            let y ~ if i == 0 { Uniform(low, low + 2.0) } else { Normal(0.0, 1.0) };
        }
    }

    model Ordered(y: f64) {
        let shared: [f64; 3] ~ Normal(0.0, 1.0).ordered();
        let apart ~ Normal([0.0, 1.0], 1.0).ordered();
        y ~ Normal(shared[2] + apart[1], 1.0);
    }

    model Constrained() {
        let shares ~ Dirichlet([2.0, 3.0, 1.0]);
        let effects: [f64; 4] ~ ZeroSumNormal(2.0);
        let root ~ LkjCholesky(3, 2.0);
        let covariance ~ Wishart(5.0, [[1.0, 0.5], [0.5, 2.0]]);
        let angle ~ VonMises(3.0, 4.0);
        let steps: [f64; 2] ~ Uniform(0.0, 3.0).ordered();
    }

    model Censored(t: [f64; n], flag: [bool; n], upper: [f64; n]) {
        let a ~ Normal(0.0, 1.0);
        let lifetime = Exponential(a.exp());
        t ~ lifetime.right_censored(flag);
        t ~ lifetime.left_censored(!flag);
        t ~ lifetime.interval_censored(upper);
        t ~ lifetime.between(0.1, 3.0);
    }

    model Counts(count: [u64; n], flag: [bool; n]) {
        let a: [f64; 2] ~ Normal(0.0, 1.0);
        let (rate, p) = (a[0].exp(), logistic(a[1]));
        count ~ Poisson(rate).zero_inflated(p);
        count ~ Poisson(rate).hurdle(p);
        count ~ Geometric(p).right_censored(flag);
        factor(Geometric(p).ln_cdf(count).sum() + 2.0 * Geometric(p).ln_survival(count).sum());
    }

    model Mixtures(y: [f64; n], weights: [f64; k]) {
        let a: [f64; k] ~ Normal(0.0, 1.0);
        y ~ Mixture(weights, |j| Normal(a[j], 1.0 + j as f64));
        y ~ Mixture([0.25, 0.75], [Normal(a[0], 1.0), Exponential(a[1].exp())]);
        y ~ Custom(|y| -(y - a[2]).powi(4));
    }

    model Customs(y: [[f64; 2]; n]) {
        let a: [f64; 2] ~ Custom(|a| -a[0].powi(2) - (a[1] - a[0]).powi(4));
        y ~ Custom(|y| -(y * a[0]).powi(2));
        y ~ Custom(|row| -(row - a).powi(2).sum());
        y ~ Custom(|_| a[1]);
    }

    model Hidden(u: [f64; n], v: [Option<bool>; n]) {
        let a: [f64; 3] ~ Normal(0.0, 1.0);
        let stay = logistic(a[2]);
        let series = HiddenMarkov([0.2, 0.8], [[stay, 1.0 - stay], [0.3, 0.7]], |t, k| {
            (Normal(a[k] * t as f64, 1.0), Bernoulli([0.1, 0.6][k]))
        });
        (u, v) ~ series;
        pub let state = series.state_probabilities((u, v));
    }

    model Vectors(y: [[f64; 2]; n]) {
        let mean: [[f64; 2]; n] ~ MvNormal([1.0, -1.0], [[1.0, 0.6], [0.6, 1.0]]);
        y ~ MvNormalCholesky(mean, [[2.0, 0.0], [1.0, 3.0]]);
    }

    model Random() {
        let a ~ Normal(0.0, 1.0);
        pub let tail = Exponential(1.0).above(a).draw();
        pub let mixed = Mixture([0.25, 0.75], [Normal(a, 1.0), Normal(10.0, 1.0)]).draw();
        pub let counts = Poisson([1.0, 4.0]).zero_inflated(0.5).draw();
    }
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[test]
fn bounds_bring_their_jacobians_and_only_flat_is_left_unnormalised() {
    has_density(&Bounded::new().unwrap(), |p| {
        let low = 1.0 + p[0].exp();
        let high = low - p[1].exp();
        let spread = |u: f64| (logistic(u) * logistic(-u)).ln();
        (2.0_f64.ln() - 2.0 * (low - 1.0) + p[0])
            + (spread(high) - logistic(low).ln() + p[1])
            + ((low - high).ln() + spread(p[2]))
            + spread(p[3])
    });
}

#[test]
fn data_may_choose_between_priors_of_different_supports() {
    has_density(&Either::new().unwrap(), |p| {
        let bounded = 2.0_f64.ln() + p[2] + (logistic(p[3]) * logistic(-p[3])).ln();
        standard(&[p[0], p[1], p[2].exp(), p[4]]) + bounded
    });
}

#[test]
fn an_ordered_array_is_normalised_where_its_elements_share_a_distribution() {
    has_density(&Ordered::new(0.5).unwrap(), |p| {
        let shared = [p[0], p[0] + p[1].exp(), p[0] + p[1].exp() + p[2].exp()];
        let apart = [p[3], p[3] + p[4].exp() - 1.0];
        let prior = 6.0_f64.ln() + standard(&shared) + standard(&apart) + p[1] + p[2] + p[4];
        prior + normal(0.5, shared[2] + apart[1] + 1.0, 1.0)
    });
}

/// A missing or wrong Jacobian would move these moments.
#[test]
fn constrained_parameters_have_the_moments_of_their_priors() {
    let fit = Nuts::new().seed(1).quiet().sample(&Constrained::new().unwrap()).unwrap();
    let mean =
        |of: fn(&ConstrainedDraw) -> f64| fit.draws().map(|draw| of(&draw)).sum::<f64>() / 4000.0;
    assert_near("a share", mean(|draw| draw.shares[0]), 1.0 / 3.0, 0.015);
    assert_near("a zero-sum variance", mean(|draw| draw.effects[3].powi(2)), 3.0, 0.4);
    // A correlation has the variance `1 / (2 eta + k - 1)`.
    assert_near("a correlation", mean(|draw| draw.root[2][0].powi(2)), 1.0 / 6.0, 0.02);
    assert_near("a covariance", mean(|draw| draw.covariance[0][1]), 2.5, 0.3);
    // `I1(4) / I0(4)`
    assert_near("an angle", mean(|draw| (draw.angle - 3.0).cos()), 0.863_522_6, 0.02);
    assert_near("an order statistic", mean(|draw| draw.steps[0]), 1.0, 0.06);
}

#[test]
fn a_censored_value_stands_for_its_whole_interval() {
    let (t, flag, upper) = ([0.5, 2.0, 1.0], [false, true, false], [0.7, 1e4, 1.0]);
    has_density(&Censored::new(&t, &flag, &upper).unwrap(), |p| {
        let survival = |t: f64| (-p[0].exp() * t).exp();
        let density = |t: f64| p[0].exp() * survival(t);
        let right = density(0.5) * survival(2.0) * density(1.0);
        let left = (1.0 - survival(0.5)) * density(2.0) * (1.0 - survival(1.0));
        let interval = (survival(0.5) - survival(0.7)) * survival(2.0) * density(1.0);
        let truncated: f64 =
            t.iter().map(|&t| density(t) / (survival(0.1) - survival(3.0))).product();
        standard(p) + (right * left * interval * truncated).ln()
    });
    is_refused(Censored::new(&[4.0], &[true], &[5.0]), &["at most", "t[0]", "4"]);
    is_refused(Censored::new(&[2.0], &[true], &[1.0]), &["must not end before it starts"]);
}

#[test]
fn counts_take_extra_zeros_and_inclusive_censoring() {
    has_density(&Counts::new(&[0, 3], &[false, true]).unwrap(), |a| {
        let (rate, p, q) = (a[0].exp(), logistic(a[1]), logistic(-a[1]));
        let (zero, three) = ((-rate).exp(), (-rate).exp() * rate.powi(3) / 6.0);
        let (inflated, hurdle) = ((p + q * zero) * q * three, p * q * three / (1.0 - zero));
        let tails = p * (1.0 - q.powi(4)) * q.powi(5).powi(2);
        standard(a) + (inflated * hurdle * p * q.powi(3) * tails).ln()
    });
}

#[test]
fn a_mixture_sums_its_components_even_outside_the_support_of_one() {
    let (y, weights) = ([-0.5, 1.5], [0.2, 0.5, 0.3]);
    has_density(&Mixtures::new(&y, &weights).unwrap(), |a| {
        let term = |&y: &f64| {
            let computed: f64 =
                (0..3).map(|j| weights[j] * normal(y, a[j], 1.0 + j as f64).exp()).sum();
            let positive = if y < 0.0 { 0.0 } else { (a[1] - a[1].exp() * y).exp() };
            let listed = 0.25 * normal(y, a[0], 1.0).exp() + 0.75 * positive;
            (computed * listed).ln() - (y - a[2]).powi(4)
        };
        standard(a) + y.iter().map(term).sum::<f64>()
    });
    is_refused(Mixtures::new(&y, &[0.2, 0.5, 0.4]), &["weights", "sum to 1"]);
}

#[test]
fn a_custom_density_takes_the_largest_part_for_which_it_gives_one_number() {
    has_density(&Customs::new(&[[1.0, 2.0], [3.0, 4.0], [0.0, 0.0]]).unwrap(), |a| {
        let rows = 30.0 - 8.0 * a[0] - 12.0 * a[1] + 3.0 * (a[0] * a[0] + a[1] * a[1]);
        -a[0].powi(2) - (a[1] - a[0]).powi(4) - 30.0 * a[0].powi(2) - rows + 6.0 * a[1]
    });
}

#[test]
fn a_hidden_markov_model_sums_over_every_path() {
    let (u, v) = ([0.4, -1.0, 2.0], [Some(true), None, Some(false)]);
    let model = Hidden::new(&u, &v).unwrap();
    let paths = |a: &[f64], kept: &dyn Fn([usize; 3]) -> bool| -> f64 {
        let step = [[logistic(a[2]), logistic(-a[2])], [0.3, 0.7]];
        let weight = |s: [usize; 3]| {
            let reals: f64 = (0..3).map(|t| normal(u[t], a[s[t]] * t as f64, 1.0)).sum();
            let truths = [0.1, 0.6][s[0]] * [0.9, 0.4][s[2]];
            [0.2, 0.8][s[0]] * step[s[0]][s[1]] * step[s[1]][s[2]] * reals.exp() * truths
        };
        (0..8)
            .map(|bits| [bits & 1, bits >> 1 & 1, bits >> 2])
            .filter(|&s| kept(s))
            .map(weight)
            .sum()
    };
    has_density(&model, |a| standard(a) + paths(a, &|_| true).ln());
    let a = [0.3, -0.6, 1.0];
    let expected = paths(&a, &|s| s[1] == 0) / paths(&a, &|_| true);
    assert_near("a state's probability", draw(&model, &a).state[1][0], expected, 1e-12);
}

#[test]
fn a_matrix_holds_one_outcome_of_a_multivariate_family_in_each_row() {
    let y = [[0.5, 1.5], [-1.0, 0.2]];
    has_density(&Vectors::new(&y).unwrap(), |p| {
        let row = |(m, y): (&[f64], &[f64; 2])| {
            let prior = normal(m[0], 1.0, 1.0) + normal(m[1], -1.0 + 0.6 * (m[0] - 1.0), 0.8);
            prior + normal(y[0], m[0], 2.0) + normal(y[1], m[1] + (y[0] - m[0]) / 2.0, 3.0)
        };
        p.chunks(2).zip(&y).map(row).sum()
    });
}

#[test]
fn random_values_follow_their_distributions_and_leave_the_density_alone() {
    let model = Random::new().unwrap();
    for (name, value, _) in results(&model, &[2.0]) {
        assert_near(&name, value, standard(&[2.0]), 1e-14);
    }
    let mut rng =
        <probity::rand::rngs::Xoshiro256PlusPlus as probity::rand::SeedableRng>::seed_from_u64(1);
    let (mut evaluator, mut values, mut means) = (model.evaluator(), [0.0; 5], [0.0; 5]);
    for _ in 0..10_000 {
        evaluator.values(&[2.0], &mut rng, &mut values);
        means.iter_mut().zip(values).for_each(|(mean, value)| *mean += value / 1e4);
    }
    for (mean, (expected, sd)) in
        means.into_iter().zip([(2.0, 1e-6), (3.0, 1.0), (8.0, 3.6), (0.5, 0.87), (2.0, 2.45)])
    {
        assert_near("a mean", mean, expected, 4.0 * sd / 100.0);
    }
}
