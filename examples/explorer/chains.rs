//! The chains of one tab, and what they have to show after some transitions.

use crate::readouts::{History, Readouts};
use crate::setup::{Sampler, Setup};
use crate::targets::Pair;
use probity::{Error, LogDensity, Stepper, Transition, prelude::*};
use serde::Serialize;

/// The page has room for this many of a chain's latest moves in a frame.
const SHOWN: usize = 3;
const LEAPFROG_STEPS: usize = 12;
/// Of the order of the depth, in log density, of the valley between the two modes.
const HOTTEST: f64 = 50.0;
const RUNGS: usize = 5;

pub struct Chains<'m> {
    setup: &'m Setup,
    chains: Vec<Chain<'m>>,
}

struct Chain<'m> {
    stepper: Stepper<'m>,
    history: History,
    /// On the sampler's scale.
    position: Vec<f64>,
}

#[derive(Serialize)]
pub struct Progress {
    chains: Vec<Walk>,
    readouts: Readouts,
}

/// What one chain did.
#[derive(Default, Serialize)]
struct Walk {
    draws: Vec<Pair>,
    divergent: Vec<Pair>,
    moves: Vec<Move>,
}

#[derive(Serialize)]
struct Move {
    from: Pair,
    path: Vec<Pair>,
    proposal: Pair,
    accepted: bool,
    diverged: bool,
    /// Whether it began with a state that a hotter copy had passed down.
    swapped: bool,
}

impl<'m> Chains<'m> {
    pub fn begin(model: &'m impl LogDensity, setup: &'m Setup) -> Result<Self, Error> {
        let begin = |(number, start): (usize, &Pair)| {
            let mut position = setup.target.orient(start);
            let mut stepper = stepper(model, setup, position, setup.seed_of(number))?;
            // Warm-up changes what a position means, so the walk is shown from its end.
            if setup.centring {
                let first = stepper.find(|transition| !transition.is_warmup);
                position.copy_from_slice(&first.expect("a stepper never ends").position);
            }
            Ok(Chain { stepper, history: History::default(), position: position.into() })
        };
        let chains = setup.starts.iter().enumerate().map(begin).collect::<Result<_, Error>>()?;
        Ok(Self { setup, chains })
    }

    pub fn advance(&mut self, count: usize) -> Result<Progress, Error> {
        let chains = self.chains.iter_mut().map(|chain| chain.walk(count, self.setup)).collect();
        let histories: Vec<&History> = self.chains.iter().map(|chain| &chain.history).collect();
        Ok(Progress { chains, readouts: Readouts::of(&histories)? })
    }
}

impl Chain<'_> {
    fn walk(&mut self, count: usize, setup: &Setup) -> Walk {
        let mut walk = Walk::default();
        for left in (0..count).rev() {
            let transition = self.stepper.step();
            let draw = setup.target.orient(&transition.values);
            self.history.push(draw, &transition.statistics);
            walk.draws.push(draw);
            walk.divergent.extend(transition.statistics.diverged.then_some(draw));
            if left < SHOWN {
                walk.moves.push(self.describe(&transition, setup));
            }
            self.position = transition.position;
        }
        walk
    }

    fn describe(&mut self, transition: &Transition, setup: &Setup) -> Move {
        let mut trajectory = transition.trajectory.clone();
        // A sweep reports only its ends. It redraws the first parameter, then the second.
        if let Sampler::Gibbs = setup.sampler {
            trajectory.insert(1, vec![transition.position[0], self.position[1]]);
        }
        let mut place = |at: &Vec<f64>| setup.target.orient(&self.stepper.values_at(at));
        let path = trajectory.iter().map(&mut place);
        Move {
            path: path.filter(|place| place.iter().all(|x| x.is_finite())).collect(),
            from: place(&self.position),
            proposal: place(&transition.proposal),
            accepted: transition.accepted,
            diverged: transition.statistics.diverged,
            swapped: !transition.trajectory.contains(&self.position),
        }
    }
}

/// Only learned centring has a warm-up, so that a chain's way in from its start can be watched.
fn stepper<'m>(
    model: &'m impl LogDensity,
    setup: &Setup,
    start: Pair,
    seed: u64,
) -> Result<Stepper<'m>, Error> {
    // The samplers share these methods by name, not by a trait.
    macro_rules! begin {
        ($sampler:expr) => {
            $sampler.init(start).seed(seed).stepper(model)
        };
    }
    let metropolis = Metropolis::new().scale(setup.scale).warmup(0);
    let nuts = Nuts::new().step_size(setup.scale).warmup(0);
    let ladder = ParallelTempering::new().temperatures(RUNGS).hottest(HOTTEST).warmup(0);
    match (setup.sampler, setup.tempering, setup.centring) {
        (Sampler::Metropolis, false, false) => begin!(metropolis),
        (Sampler::Gibbs, false, false) => begin!(Gibbs::new().warmup(0)),
        (Sampler::Hmc, false, false) => {
            begin!(Hmc::new().step_size(setup.scale).steps(LEAPFROG_STEPS).warmup(0))
        }
        (Sampler::Nuts, false, false) => begin!(nuts),
        (Sampler::Metropolis, true, false) => begin!(ladder.over_metropolis(metropolis)),
        (Sampler::Nuts, true, false) => begin!(ladder.over_nuts(nuts)),
        (Sampler::Hmc, false, true) => begin!(Hmc::new()),
        (Sampler::Nuts, false, true) => begin!(Nuts::new().always_search()),
        _ => Err(Error::Settings(
            "tempering needs Metropolis or NUTS, learned centring needs HMC or NUTS, \
             and they cannot be combined"
                .to_owned(),
        )),
    }
}
