//! Effective draws for each second of one core, warm-up included, on a line through twelve points.
//!
//! `cargo run --release` compares with fugue-ppl. Give it the path of a Python that has emcee to
//! compare with that too. One estimator judges all chains, by the least bulk or tail ESS of either
//! parameter, and each figure is the best of several runs.

use cpu_time::ProcessTime;
use probity::{Ensemble, Error, Fit, Gibbs, Nuts, Variable};
use std::process::Command;

mod ours {
    use probity::monadic::*;
    include!("line.rs");
}

mod theirs {
    use fugue::*;
    use rand_of_fugue::{SeedableRng, rngs::StdRng};
    include!("line.rs");
}

const X: [f64; 12] = [-1.5, -1.1, -0.7, -0.3, 0.1, 0.5, 0.9, 1.3, 1.7, 2.1, 2.5, 2.9];
const Y: [f64; 12] = [-2.9, -3.1, -1.2, -1.6, 0.3, 0.4, 2.2, 1.7, 3.6, 4.9, 4.4, 6.3];
/// In closed form.
const MEANS: [f64; 2] = [2.117425, -0.230233];
const RUNS: u64 = 5;

/// The chains of the slope, and those of the intercept.
type Chains = [Vec<Vec<f64>>; 2];

/// The best rate of some runs, each of which gives its chains and its seconds.
fn rate(run: impl Fn(u64) -> (Chains, f64)) -> f64 {
    let ess = |(chains, mean): (Vec<Vec<f64>>, f64)| {
        let draws = Variable::from_chains(&chains).expect("chains of one length");
        assert!((draws.mean() - mean).abs() < 5.0 * draws.mcse_mean(), "a wrong posterior");
        draws.ess_bulk().min(draws.ess_tail())
    };
    let own = |(chains, seconds): (Chains, f64)| {
        chains.into_iter().zip(MEANS).map(ess).fold(f64::INFINITY, f64::min) / seconds
    };
    (0..RUNS).map(run).map(own).fold(0.0, f64::max)
}

fn timed(run: impl Fn(u64) -> Chains) -> f64 {
    rate(|seed| {
        let start = ProcessTime::now();
        (run(seed), start.elapsed().as_secs_f64())
    })
}

fn chains_of<M>(fit: Result<Fit<M>, Error>) -> Chains {
    let fit = fit.expect("the line can be sampled");
    ["slope", "intercept"].map(|name| fit.variable(name).expect("a parameter").chains())
}

/// Each walker counts as a chain.
fn emcee(python: &str, moves: &str, seed: u64) -> (Chains, f64) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/emcee_line.py");
    let arguments = [script, moves, &seed.to_string(), &format!("{:?}", [X, Y])];
    let output = Command::new(python).args(arguments).output().expect("a Python to run");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let numbers =
        |line: &str| line.split(' ').map(|text| text.parse().expect("a number")).collect();
    let rows: Vec<Vec<f64>> =
        String::from_utf8_lossy(&output.stdout).lines().map(numbers).collect();
    let (slopes, intercepts) = rows[1..].split_at(rows.len() / 2);
    ([slopes.to_vec(), intercepts.to_vec()], rows[0][0])
}

fn main() {
    let report = |name: &str, own: f64, peer: &str, other: f64| {
        println!("{name:<22}{own:>12.0} ESS/s {:>7.1} x {peer} ({other:.0} ESS/s)", own / other);
    };
    let model = ours::line(X.into(), Y.into());
    let fugue = timed(theirs::chains);
    report("adaptive_mcmc_chain", timed(ours::chains), "fugue-ppl", fugue);
    let nuts = timed(|seed| chains_of(Nuts::new().threads(1).quiet().seed(seed).sample(&model())));
    report("Nuts", nuts, "fugue-ppl", fugue);
    let gibbs =
        timed(|seed| chains_of(Gibbs::new().threads(1).quiet().seed(seed).sample(&model())));
    report("Gibbs", gibbs, "fugue-ppl", fugue);
    if let Some(python) = std::env::args().nth(1) {
        let [stretch, evolution] =
            ["stretch", "evolution"].map(|moves| rate(|seed| emcee(&python, moves, seed)));
        let sampler = Ensemble::new().threads(1).quiet();
        let own = timed(|seed| chains_of(sampler.clone().seed(seed).sample(&model())));
        report("Ensemble", own, "emcee, stretch", stretch);
        report("Ensemble", own, "emcee, differential evolution", evolution);
    }
}
