//! Do-notation, with nothing of the library's imported but `probity::monadic::*`.

use crate::support::*;
use probity::monadic::*;

fn regression(x: Vec<f64>, y: Vec<f64>) -> impl Fn() -> Model<(f64, f64)> {
    move || {
        let x = x.clone();
        let y = y.clone();
        prob! {
            let a <- sample(addr!("slope"), Normal::new(0.0, 2.5).unwrap());
            let b <- sample(addr!("intercept"), Normal::new(0.0, 2.5).unwrap());
            let _obs <- plate!(i in 0..x.len() => {
                observe(addr!("y", i), Normal::new(a * x[i] + b, 0.8).unwrap(), y[i])
            });
            pure((a, b))
        }
    }
}

#[test]
fn four_adaptive_chains_recover_a_line() {
    let mut rng = StdRng::seed_from_u64(7);
    let noise = Normal::new(0.0, 0.8).unwrap();
    let y: Vec<f64> = X.iter().map(|x| 2.0 * x - 0.5 + noise.sample(&mut rng)).collect();
    let model = regression(X.to_vec(), y.clone());
    let chains: Vec<_> = (0..4).map(|_| adaptive_mcmc_chain(&mut rng, &model, 3000, 500)).collect();
    for ((a, b), trace) in chains.iter().flatten() {
        assert_eq!(trace.get_f64(&addr!("slope")), Some(*a));
        assert_eq!(trace.get_f64(&addr!("intercept")), Some(*b));
        assert_eq!(trace.get_f64(&addr!("y", 0)), None);
    }
    let traces: Vec<Vec<Trace>> =
        chains.iter().map(|chain| chain.iter().map(|(_, trace)| trace.clone()).collect()).collect();
    for (name, (mean, _)) in ["slope", "intercept"].into_iter().zip(line_posterior(&X, &y)) {
        let values: Vec<_> =
            traces.iter().map(|one| extract_f64_values(one, &addr!(name))).collect();
        assert_eq!(values[3].len(), 3000);
        assert_chains(&values, mean, name);
        assert!(r_hat_f64(&traces, &addr!(name)) < 1.01);
        assert!((200.0..1500.0).contains(&effective_sample_size_mcmc(&values[0])));
    }
    assert!(r_hat_f64(&traces, &addr!("absent")).is_nan());
}

#[test]
fn r_hat_tells_apart_chains_on_different_data() {
    let traces = [0.0, 3.0].map(|shift| {
        let model = regression(X.to_vec(), Y.map(|y| y + shift).to_vec());
        let chain = adaptive_mcmc_chain(&mut StdRng::seed_from_u64(1), model, 500, 200);
        chain.into_iter().map(|(_, trace)| trace).collect()
    });
    assert!(r_hat_f64(&traces, &addr!("intercept")) > 2.0);
}

#[test]
fn a_block_runs_on_nuts_like_any_model() {
    let model = regression(X.to_vec(), Y.to_vec())();
    let (fit, [slope, intercept]) =
        (Nuts::new().seed(1).sample(&model).unwrap(), line_posterior(&X, &Y));
    assert_moments(&fit, "slope", slope);
    assert_moments(&fit, "intercept", intercept);
    let slopes: Vec<f64> = model.results(&fit).unwrap().iter().map(|(a, _)| *a).collect();
    assert_eq!(slopes, fit.variable("slope").unwrap().values());
    assert!(fit.posterior_predictive().unwrap().variable("y[11]").unwrap().mean() > 5.0);
}

#[test]
fn data_that_does_not_fit_is_an_error_from_the_sampler() {
    assert_fails(regression(vec![1.0, 2.0], vec![0.5, f64::NAN])().sample(), "`y[1]`");
    let repeated = plate!(_ in 0..2 => sample(addr!("x"), Normal::new(0.0, 1.0).unwrap()));
    assert_fails(repeated.sample(), "two samples have the address `x`");
}

fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
}

fn log_density<A>(model: &Model<A>, position: &[f64]) -> f64 {
    use probity::{Evaluator, LogDensity};
    assert_eq!(model.dim(), position.len());
    model.evaluator().log_density(position, &mut vec![0.0; position.len()])
}

struct Reading {
    value: Option<f64>,
    weights: Vec<f64>,
}

#[derive(Debug, PartialEq)]
struct Report {
    label: String,
    effects: Vec<f64>,
}

/// Groups of any length, gaps, a struct, a running sum, and a result that no model could compute.
fn survey(groups: &[Vec<Reading>]) -> Model<Report> {
    prob! {
        let spread = groups.len() as f64;
        let mu <- sample(addr!("mu"), Normal::new(0.0, spread).unwrap());
        let effects <- plate!(g in 0..groups.len() => {
            sample(addr!("effect", g + 1), Normal::new(mu, 1.0).unwrap())
        });
        let slopes <- plate!(j in 0..2 => sample(addr!(format!("slope_{j}")), Normal::new(0.0, 1.0).unwrap()));
        plate!((g, group) in groups.iter().enumerate() => prob! {
            for (i, reading) in group.iter().enumerate() {
                let mut mean = 0.0;
                for j in 0..2 {
                    mean += slopes[j] * reading.weights[j];
                }
                let sd = if i > 0 && group[i - 1].value.is_none() { 2.0 } else { 0.5 };
                match reading.value {
                    Some(value) => observe(addr!("y", g, i), Normal::new(effects[g] + mean, sd).unwrap(), value),
                    None => factor(-0.25 * mean),
                }
            }
        });
        let total: f64 = slopes.iter().zip(&groups[0][0].weights).map(|(s, w)| s * w).sum();
        let _ <- factor(-total.powi(2));
        let label = format!("{mu:.1}");
        pure(Report { label, effects })
    }
}

#[test]
fn plain_rust_around_the_parameters_runs_as_it_would_anywhere() {
    let reading = |value, weights: [f64; 2]| Reading { value, weights: weights.to_vec() };
    let groups = [
        vec![
            reading(Some(1.0), [1.0, 2.0]),
            reading(None, [0.5, 0.0]),
            reading(Some(-1.0), [0.0, 3.0]),
        ],
        vec![],
        vec![reading(Some(0.3), [-1.0, 1.0])],
    ];
    let (model, position) = (survey(&groups), [0.4, 0.1, -0.6, 1.2, 0.7, -0.2]);
    let [mu, e0, e1, e2, s0, s1] = position;
    let priors = ln_normal(mu, 0.0, 3.0)
        + [e0, e1, e2].iter().map(|&effect| ln_normal(effect, mu, 1.0)).sum::<f64>()
        + ln_normal(s0, 0.0, 1.0)
        + ln_normal(s1, 0.0, 1.0);
    let rest = ln_normal(1.0, e0 + s0 + 2.0 * s1, 0.5) - 0.25 * 0.5 * s0
        + ln_normal(-1.0, e0 + 3.0 * s1, 2.0)
        + ln_normal(0.3, e2 - s0 + s1, 0.5)
        - (s0 + 2.0 * s1).powi(2);
    assert!((log_density(&model, &position) - priors - rest).abs() < 1e-12);

    let fit = Nuts::new().warmup(5).draws(1).sample(&model).unwrap();
    assert_eq!(
        Vec::from_iter(fit.variables().iter().map(|own| &own.name)),
        ["mu", "effect", "slope"]
    );
    for (report, trace) in
        adaptive_mcmc_chain(&mut StdRng::seed_from_u64(1), || model.clone(), 5, 5)
    {
        let effects = (1..=3).map(|g| trace.get_f64(&addr!("effect", g)).unwrap()).collect();
        let label = format!("{:.1}", trace.get_f64(&addr!("mu")).unwrap());
        assert_eq!(report, Report { label, effects });
    }
}

#[test]
fn counts_flags_and_vectors_take_the_types_of_their_families() {
    let (counts, alpha, labels) = (vec![3_u64, 5, 4], vec![1.0, 2.0, 3.0], [2_usize, 2, 0]);
    let model = prob! {
        let rate <- sample(addr!("rate"), Gamma::new(2.0, 1.0).unwrap());
        let p <- sample(addr!("p"), Beta::new(1.0, 1.0).unwrap());
        let w <- sample(addr!("w"), Dirichlet::new(&alpha).unwrap());
        plate!(&count in &counts => observe(addr!("count"), Poisson::new(rate).unwrap(), count));
        observe(addr!("flag"), Bernoulli::new(p).unwrap(), true);
        observe(addr!("hits"), Binomial::new(counts[1] * 2, p).unwrap(), 7);
        plate!(k in labels => observe(addr!("label"), Categorical::new(&w).unwrap(), k));
        pure(w)
    };
    let fit = Nuts::new().seed(1).sample(&model).unwrap();
    assert_moments(&fit, "rate", (14.0 / 4.0, 14.0_f64.sqrt() / 4.0));
    assert_mean(&fit, "p", 9.0 / 13.0);
    assert_mean(&fit, "w[2]", 5.0 / 9.0);
    assert_eq!(model.results(&fit).unwrap()[0][2], fit.variable("w[2]").unwrap().values()[0]);
}
