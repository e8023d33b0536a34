//! Pathfinder (Zhang, Carpenter, Gelman and Vehtari, 2022).
//!
//! It departs from the paper in three ways. The approximations along a path are scored on the same
//! few draws, and only the best of them on more. Draws are weighed against the mixture of all
//! paths, so a mode does not gain weight by being found more often. And the climb is our own.

use super::gaussian::Gaussian;
use super::importance::{Approximation, Judged, judge};
use super::problem::{Problem, log_density};
use super::settings::{Settings, setters};
use super::summit::require_bounded;
use crate::sampler::{
    adapt::Climb,
    chain::require,
    random::{Generator, fill_normal},
    target::Target,
    vector::Vector,
};
use crate::{Error, Init, LogDensity, Warning, WarningKind};

/// The pairs of draws that score every point of a path, and that score the finalists.
const PAIRS: [usize; 2] = [2, 16];
const FINALISTS: usize = 8;

/// Climbs towards the mode from several starts, keeps the best normal approximation on each path,
/// and resamples their draws by importance.
///
/// ```
/// use probity_runtime::{DensityFn, Nuts, Pathfinder};
///
/// let normal = DensityFn::new(1, |x, gradient| {
///     gradient[0] = 50.0 - x[0];
///     -0.5 * (x[0] - 50.0).powi(2)
/// });
/// let approximation = Pathfinder::new().seed(1).run(&normal)?;
/// assert!(approximation.pareto_k() < 0.7);
/// let fit = Nuts::new().init(&approximation).sample(&normal)?;
/// # Ok::<(), probity_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Pathfinder {
    settings: Settings,
    init: Init,
    paths: usize,
    history: usize,
    max_iterations: usize,
}

impl Default for Pathfinder {
    fn default() -> Self {
        let (settings, init) = Default::default();
        Self { settings, init, paths: 4, history: 12, max_iterations: 1000 }
    }
}

/// The best approximation on a path, if any has draws of positive density.
struct Path {
    best: Option<Gaussian>,
    is_cut_short: bool,
}

impl Pathfinder {
    setters!(draws, init);

    /// Sets the number of paths; 4 by default. The draws of a single path are not resampled.
    pub fn paths(mut self, paths: usize) -> Self {
        self.paths = paths;
        self
    }

    /// Sets how many recent steps shape a covariance; 12 by default.
    pub fn history(mut self, steps: usize) -> Self {
        self.history = steps;
        self
    }

    /// Limits the steps of a path; to 1000 by default.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.max_iterations = iterations;
        self
    }

    /// Approximates the posterior of `model`.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, a path has no point of positive density to start from or runs
    /// off to infinity, or no path finds an approximation within the posterior's support.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<Approximation<M>, Error> {
        self.solve(&Problem::new("Pathfinder", &self.settings, model)?).map(Approximation::new)
    }

    fn solve(&self, problem: &Problem) -> Result<Judged, Error> {
        let Self { paths, history, max_iterations, .. } = *self;
        for (name, count) in
            [("paths", paths), ("history", history), ("max_iterations", max_iterations)]
        {
            require(count > 0, name, "at least 1", count)?;
        }
        problem.require_room(
            "paths",
            paths,
            self.history.min(max_iterations).saturating_mul(2 * problem.dim),
        )?;
        self.init.check(paths)?;
        let mut numbers: Vec<usize> = (0..paths).collect();
        let found = problem.in_chunks(&mut numbers, f64::INFINITY, |number, target, rng| {
            self.follow(number[0], problem, target, rng)
        });
        let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
        let unfinished = found.iter().all(|path| path.is_cut_short).then(|| {
            let found = format!("Every path was still climbing after {max_iterations} iterations.");
            let advice = "The density may be unbounded. If it is not, raise `max_iterations`.";
            Warning::new(WarningKind::NotConverged, found, advice)
        });
        let components: Vec<Gaussian> = found.into_iter().filter_map(|path| path.best).collect();
        if components.is_empty() {
            return Err(Error::Inference(
                "every approximation that Pathfinder found reaches where the posterior has no \
                 density. Declare such bounds in the priors, or sample the model"
                    .to_owned(),
            ));
        }
        Ok(judge(problem, &components, unfinished.into_iter().collect()))
    }

    fn follow(
        &self,
        number: usize,
        problem: &Problem,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Path, Error> {
        let start = self.init.of_chain(number, &[]).point(target, rng)?;
        let mut climb = Climb::new(start, self.history).stopping_within(1e-4);
        let mut noise = vec![Vector::zeros(target.dim); PAIRS[1]];
        noise.iter_mut().for_each(|z| fill_normal(rng, z));
        let (mut finalists, mut goes_on) = (Vec::<(f64, Gaussian)>::new(), true);
        for iteration in 0..self.max_iterations {
            goes_on = climb.step(target);
            require_bounded(problem, &climb.point)?;
            problem.report(|| format!("path {number}, iteration {iteration}"));
            if let Some(gaussian) = Gaussian::of_climb(&climb) {
                let score = elbo(&gaussian, &noise[..PAIRS[0]], target);
                finalists.insert(finalists.partition_point(|one| one.0 > score), (score, gaussian));
                finalists.truncate(FINALISTS);
            }
            if !goes_on {
                break;
            }
        }
        let scored = finalists.into_iter().map(|(_, one)| (elbo(&one, &noise, target), one));
        let best = scored.filter(|one| one.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Path { best: best.map(|one| one.1.compacted()), is_cut_short: goes_on })
    }
}

/// The evidence lower bound, from each draw of `noise` and its mirror image.
fn elbo(gaussian: &Gaussian, noise: &[Vector], target: &mut Target) -> f64 {
    let (mut position, mut scratch) = (Vector::zeros(target.dim), Vector::zeros(target.dim));
    let mut total = 0.0;
    for z in noise {
        position.assign(z);
        total -= 2.0 * gaussian.place(&mut position);
        total += log_density(target, &position, &mut scratch);
        position.scale(-1.0);
        position.add_scaled(2.0, &gaussian.mean);
        total += log_density(target, &position, &mut scratch);
    }
    total / (2 * noise.len()) as f64
}
