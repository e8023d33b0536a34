//! Draws from normal approximations, and judges them against the posterior.
//!
//! The first check is the Pareto k of the importance weights (Yao, Vehtari, Simpson and Gelman,
//! 2018). A few thousand draws estimate it only to within 0.15 or so, and tend to miss a narrow
//! ridge, so a second check searches for a direction that would put it above the limit.

use super::extends;
use super::gaussian::Gaussian;
use super::problem::{Problem, Verdict, log_density};
use super::resample::{normalised, resample};
use crate::comparison::{ln_mean_exp, smooth_ln_weights};
use crate::fit::Arrangement;
use crate::sampler::{
    adapt::Climb,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};
use crate::{Draws, Fit, Init, Warning, WarningKind};

const MOST_PARETO_K: f64 = 0.7;
/// Fewer draws than this say too little about a tail.
const FEWEST_PROPOSALS: usize = 1000;
/// How many different starts an approximation keeps for chains.
const STARTS: usize = 64;

/// Draws from an approximation to the posterior. It has every method of a [`Fit`].
///
/// A reference to one can be given to a sampler's `init`, to start each chain at another draw.
pub struct Approximation<M> {
    fit: Fit<M>,
    pareto_k: f64,
    starts: Init,
}

extends!(Approximation, fit: Fit);

impl<M> Approximation<M> {
    pub(super) fn new(Judged { draws, pareto_k, starts }: Judged) -> Self {
        Self { fit: Fit::from_draws(draws), pareto_k, starts }
    }

    /// The shape of the tail of the importance weights. Below 0.5 the approximation is close to
    /// the posterior, and above 0.7 it is not to be trusted. It is minus infinity for an exact one.
    pub fn pareto_k(&self) -> f64 {
        self.pareto_k
    }
}

impl<M> From<&Approximation<M>> for Init {
    fn from(approximation: &Approximation<M>) -> Self {
        approximation.starts.clone()
    }
}

/// An [`Approximation`] without the type of its model.
pub struct Judged {
    draws: Draws,
    pareto_k: f64,
    starts: Init,
}

pub struct Proposal {
    pub position: Vector,
    pub log_density: f64,
    /// The log of the posterior's density over the approximation's.
    pub ln_weight: f64,
    component: usize,
}

/// So many draws from each component, weighted against the equal mixture of them all.
pub fn propose(problem: &Problem, components: &[Gaussian], each: usize) -> Vec<Proposal> {
    let blank = |k: usize| Proposal {
        position: Vector::zeros(problem.dim),
        log_density: 0.0,
        ln_weight: 0.0,
        component: k / each,
    };
    let mut proposals: Vec<Proposal> = (0..each * components.len()).map(blank).collect();
    problem.in_chunks(&mut proposals, 1.0, |proposals, target, rng| {
        let (mut scratch, mut densities) = (Vector::zeros(target.dim), vec![0.0; components.len()]);
        for Proposal { position, log_density: height, ln_weight, component } in proposals {
            let own = components[*component].draw(position, rng);
            for (k, (density, other)) in densities.iter_mut().zip(components).enumerate() {
                *density =
                    if k == *component { own } else { other.log_density(position, &mut scratch) };
            }
            *height = log_density(target, position, &mut scratch);
            *ln_weight =
                *height - if components.len() == 1 { own } else { ln_mean_exp(&densities) };
        }
    });
    proposals
}

/// The result for a mixture of approximations. The draws of one component are kept as they are,
/// and those of several are resampled by their smoothed weights.
pub fn judge(problem: &Problem, components: &[Gaussian], mut warnings: Vec<Warning>) -> Judged {
    // Resampling needs some draws to choose between.
    let total = problem.draws.max(FEWEST_PROPOSALS) * components.len().min(2);
    let proposals = propose(problem, components, total.div_ceil(components.len()));
    let mut ln_weights: Vec<f64> = proposals.iter().map(|proposal| proposal.ln_weight).collect();
    let pareto_k = smooth_ln_weights(&mut ln_weights);
    let has_mass = |&k: &usize| ln_weights[k].is_finite();
    let is_weighed = components.len() > 1 && (0..proposals.len()).any(|k| has_mass(&k));
    let picks = match is_weighed {
        true => resample(&normalised(&ln_weights), problem.draws, &mut problem.rng()),
        false => (0..problem.draws).collect(),
    };
    let mut starts = Vec::new();
    for k in picks.iter().copied().chain(0..proposals.len()).filter(has_mass) {
        if starts.len() < STARTS && !starts.contains(&k) {
            starts.push(k);
        }
    }
    let starts: Vec<_> = starts.into_iter().map(|k| proposals[k].position.to_vec()).collect();
    let strays = picks.iter().filter(|k| !has_mass(k)).count();
    if let Some(found) = fault(problem, components, pareto_k, strays) {
        let advice = "Its draws, and above all their spread, cannot be trusted. Sample the model \
                      with `Nuts`, whose `init` can take this result.";
        warnings.push(Warning::new(WarningKind::PoorApproximation, found, advice));
    }
    let headline = match pareto_k {
        f64::NEG_INFINITY => "Pareto k has no tail to fit".to_owned(),
        _ => format!("Pareto k {pareto_k:.2}"),
    };
    let verdict = Verdict { arrangement: Arrangement::Unordered, headline, warnings };
    let kept = picks.iter().map(|&k| (&proposals[k].position, proposals[k].log_density));
    let starts = if starts.is_empty() { Init::default() } else { Init::in_turn(starts) };
    Judged { draws: problem.gather(&Vec::from_iter(kept), verdict), pareto_k, starts }
}

/// What is wrong with an approximation, `strays` of whose draws have no posterior density.
fn fault(
    problem: &Problem,
    components: &[Gaussian],
    pareto_k: f64,
    strays: usize,
) -> Option<String> {
    let rng = &mut problem.rng();
    let wider = problem.with_target(|target| {
        let directions = components.iter().map(|one| wider_direction(one, target, rng));
        directions.collect::<Option<Vec<_>>>()
    });
    let wider = wider.map(|directions| {
        format!("the posterior is much wider along {}", problem.names_along(&directions[0]))
    });
    let high = (pareto_k > MOST_PARETO_K)
        .then(|| format!("its Pareto k is {pareto_k:.2}, above {MOST_PARETO_K}"));
    let outside = (strays > 0)
        .then(|| format!("{strays} of its draws lie where the posterior has no density"));
    let faults: Vec<String> = [high, wider, outside].into_iter().flatten().collect();
    (!faults.is_empty()).then(|| format!("The approximation is poor: {}.", faults.join("; ")))
}

/// A direction, in standard coordinates, in which the posterior is too wide for `gaussian`.
///
/// Against a normal posterior, k is 1 less the least curvature in those coordinates. So k is above
/// the limit just if the density has no top once a curvature of 1 less the limit is taken off it.
fn wider_direction(
    gaussian: &Gaussian,
    target: &mut Target,
    rng: &mut Generator,
) -> Option<Vector> {
    let (dim, relief) = (target.dim, 1.0 - MOST_PARETO_K);
    let mut point = Point::at(Vector::zeros(dim));
    let mut relieved = |z: &[f64], gradient: &mut [f64]| {
        point.position.copy_from_slice(z);
        let square = point.position.dot(&point.position);
        gaussian.place(&mut point.position);
        target.evaluate(&mut point);
        gaussian.pull(&mut point.gradient);
        gradient
            .iter_mut()
            .zip(&*point.gradient)
            .zip(z)
            .for_each(|((to, g), z)| *to = g + relief * z);
        point.log_density + 0.5 * relief * square
    };
    let target = &mut Target::new(&mut relieved, None, dim, true);
    let mut start = Point::at(Vector::zeros(dim));
    fill_normal(rng, &mut start.position);
    // From further out, the climb would find tails that are heavy only where they have no mass.
    start.position.scale(0.1);
    target.evaluate(&mut start);
    let mut climb = Climb::new(start.is_finite().then_some(start)?, 10).stopping_within(1e-3);
    for _ in 0..100 {
        let (goes_on, z) = (climb.step(target), &climb.point.position);
        if z.dot(z) > 100.0 + 4.0 * dim as f64 {
            return Some(climb.point.position);
        } else if !goes_on {
            break;
        }
    }
    None
}
