//! Bridge sampling (Meng and Wong, 1996), with the error of Frühwirth-Schnatter (2004).

use super::estimate::{Evidence, doubt};
use crate::approximation::{
    gaussian::Gaussian,
    importance::propose,
    problem::{Problem, log_density},
    settings::{Settings, setters},
};
use crate::diagnostics::Moments;
use crate::fit::{Arrangement, fingerprint};
use crate::sampler::vector::Vector;
use crate::{Draws, Error, Fit, LogDensity, Variable};
use probity_autodiff::logistic;

const FEWEST_DRAWS: usize = 40;
/// Beyond this, the two distributions overlap in so few draws that the error itself is a guess.
const MOST_ERROR: f64 = 0.2;

/// Estimates the evidence from the draws of a sampler, by comparing them with a normal distribution.
///
/// It is the cheapest estimate for a model that has been sampled, but it knows only of the modes
/// that the chains visited. For a density that is not a `prob!` model, it gives the integral.
///
/// ```
/// use probity_runtime::{Bridge, DensityFn, Nuts};
///
/// let bell = DensityFn::new(1, |x, gradient| {
///     gradient[0] = -2.0 * x[0];
///     -x[0] * x[0]
/// });
/// let fit = Nuts::new().seed(1).sample(&bell)?;
/// let evidence = Bridge::new().run(&bell, &fit)?;
/// assert!((evidence.ln_evidence() - std::f64::consts::PI.sqrt().ln()).abs() < 0.01);
/// # Ok::<(), probity_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bridge {
    settings: Settings,
}

impl Bridge {
    setters!();

    /// Estimates the evidence of `model` from `fit`, whose warnings it repeats. Without a seed of
    /// its own, the same fit gives the same estimate.
    ///
    /// # Errors
    ///
    /// If a prior is improper, or the fit is not a sampler's, is of other data, or is too short.
    pub fn run<M: LogDensity>(&self, model: &M, fit: &Fit<M>) -> Result<Evidence, Error> {
        // The fit's own seed would give the random numbers of its chains again.
        let settings = Settings { seed: self.settings.seed.or(Some(!fit.seed())), ..self.settings };
        solve(&Problem::new("bridge sampling", &settings, model)?, fit)
    }
}

fn solve(problem: &Problem, fit: &Draws) -> Result<Evidence, Error> {
    let positions = positions(problem, fit)?;
    // Draws that shaped the normal distribution would fit it too well.
    let (length, half) = (fit.draws_per_chain(), fit.draws_per_chain() / 2);
    let early = positions.chunks(length).flat_map(|chain| &chain[..half]).map(Vec::as_slice);
    let gaussian = Gaussian::fitted(&early.collect::<Vec<_>>()).ok_or_else(|| {
        Error::Inference(
            "bridge sampling needs draws that vary, and that stay off the edge of their support"
                .to_owned(),
        )
    })?;
    let mut late: Vec<_> = positions.chunks(length).flat_map(|chain| &chain[half..]).collect();
    let own = problem.in_chunks(&mut late, 1.0, |positions, target, _| {
        let mut scratch = Vector::zeros(target.dim);
        let ln_ratio = |position: &&Vec<f64>| {
            let position = Vector::from_slice(position);
            log_density(target, &position, &mut scratch)
                - gaussian.log_density(&position, &mut scratch)
        };
        Vec::from_iter(positions.iter().map(ln_ratio))
    });
    let own = Variable::new(own.concat(), fit.run().chains.len());
    if !own.values().iter().all(|ratio| ratio.is_finite()) {
        let cause = "some draws of the fit have no density under the model, or lie on the edge of \
                     their support, so bridge sampling cannot use them";
        return Err(Error::Inference(cause.to_owned()));
    }
    let proposals = propose(problem, &[gaussian], late.len());
    let others: Vec<f64> = proposals.iter().map(|proposal| proposal.ln_weight).collect();
    let (value, error) = balance(&own, &others);
    let mut warnings = fit.warnings();
    if error.is_nan() || error > MOST_ERROR {
        let found = "The posterior has too little in common with a normal distribution for the \
                     bridge's error to be trusted.";
        warnings.push(doubt(found.to_owned(), "Sample more draws, or use `Smc`."));
    }
    Ok(Evidence { value, error, warnings })
}

fn positions(problem: &Problem, fit: &Draws) -> Result<Vec<Vec<f64>>, Error> {
    let refusal = |need: &str| Err(Error::Settings(format!("bridge sampling needs {need}")));
    let structure = problem.structure.as_deref();
    if let Some(structure) = structure {
        structure.prior_positions(0, 0)?;
    }
    let rows: Vec<&[f64]> = fit.rows().collect();
    if fit.origin.arrangement != Arrangement::Chains {
        refusal(&format!("the chains of a sampler, and not the result of {}", fit.run().sampler))
    } else if fit.draws_per_chain() < FEWEST_DRAWS {
        refusal(&format!("at least {FEWEST_DRAWS} draws in each chain"))
    } else if fit.variables() != problem.variables
        || fit.fingerprint() != structure.and_then(fingerprint)
    {
        refusal("the model that was fitted, but this one has other data")
    } else {
        structure.map_or_else(
            || Ok(rows.iter().map(|row| row.to_vec()).collect()),
            |s| s.positions(&rows),
        )
    }
}

/// The log evidence and its error, from the log ratios of the two densities at the posterior's own
/// draws and at the normal distribution's.
///
/// The optimal bridge is the evidence at which a classifier of the draws by their source makes as
/// many mistakes each way.
fn balance(own: &Variable, others: &[f64]) -> (f64, f64) {
    let count = others.len() as f64;
    let ln_odds = (own.ess_bulk().min(count) / count).ln();
    let mistakes = |value: f64| {
        let of_own = own.values().iter().map(|ratio| logistic(value - ratio - ln_odds));
        let of_others = others.iter().map(|ratio| logistic(ratio - value + ln_odds));
        (Vec::from_iter(of_own), Vec::from_iter(of_others))
    };
    let (mut low, mut high) = (own.quantile(0.0) - 50.0, own.quantile(1.0) + 50.0);
    for _ in 0..40 {
        let middle = 0.5 * (low + high);
        let (own, others) = mistakes(middle);
        let is_low = ln_odds.exp() * own.iter().sum::<f64>() < others.iter().sum::<f64>();
        *(if is_low { &mut low } else { &mut high }) = middle;
    }
    let (of_own, of_others) = mistakes(low);
    let (of_own, of_others) =
        (Variable::new(of_own, own.each_chain().count()), Moments::of(&of_others));
    let errors =
        [of_own.mcse_mean() / of_own.mean(), (of_others.variance / count).sqrt() / of_others.mean];
    (low, errors[0].hypot(errors[1]))
}
