//! One chain of a Gibbs sampler.

use super::block::Block;
use super::conditional::Custom;
use super::site::{Site, Sites};
use crate::compiled::Conditionals;
use crate::sampler::chain::{Algorithm, Kernel, Settings, Start, Visitor, without_trajectory};
use crate::sampler::random::Generator;
use crate::sampler::target::{Point, Target};
use crate::{Error, Statistics};
use std::sync::Arc;

pub enum Step {
    Sites(Arc<[Site]>),
    /// These coordinates together, by this sampler.
    Block(Vec<usize>, Box<dyn Algorithm>),
    Custom(Custom),
}

/// The updates of one model.
pub struct Scheme {
    pub settings: Settings,
    pub warmup: usize,
    /// The coordinates before the discrete ones.
    pub continuous: usize,
    pub conditionals: Option<Arc<Conditionals>>,
    pub steps: Vec<Step>,
}

impl Algorithm for Scheme {
    fn name(&self) -> &'static str {
        "Gibbs"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }

    fn uses_gradient(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Block(_, own) if own.uses_gradient()))
    }

    fn begin(
        &self,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Box<dyn Kernel>, Error> {
        let mut point = start.point(target, rng)?;
        point.position[self.continuous..].iter_mut().for_each(|value| *value = value.round());
        let mut begin = |step: &Step| match step {
            Step::Sites(sites) => Ok(Stage::Sites(sites.clone())),
            Step::Block(coordinates, algorithm) => {
                Block::begin(coordinates, &**algorithm, &mut point, target, rng).map(Stage::Block)
            }
            Step::Custom(custom) => {
                custom.update(&mut point, target, rng).map(|()| Stage::Custom(custom.clone()))
            }
        };
        let stages = self.steps.iter().map(&mut begin).collect::<Result<_, _>>()?;
        let sites = Sites::new(self.conditionals.clone(), self.continuous, target.dim);
        Ok(Box::new(Sweep { point, stages, sites, warmup_left: self.warmup }))
    }
}

/// A [`Step`] with one chain's state.
enum Stage {
    Sites(Arc<[Site]>),
    Block(Block),
    Custom(Custom),
}

struct Sweep {
    point: Point,
    stages: Vec<Stage>,
    sites: Sites,
    warmup_left: usize,
}

impl Sweep {
    fn blocks(&self) -> impl Iterator<Item = &dyn Kernel> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Block(block) => Some(&*block.kernel),
            _ => None,
        })
    }
}

impl Kernel for Sweep {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        let (point, mut all) = (&mut self.point, without_trajectory(0.0, 1.0));
        for stage in &mut self.stages {
            match stage {
                Stage::Sites(sites) => {
                    self.sites.update(sites, point, self.warmup_left > 0, target, rng)
                }
                Stage::Custom(custom) => all.diverged |= custom.update(point, target, rng).is_err(),
                Stage::Block(block) => {
                    let own = block.update(point, target, rng);
                    all = Statistics {
                        acceptance: all.acceptance.min(own.acceptance),
                        step_size: all.step_size.min(own.step_size),
                        steps: all.steps + own.steps,
                        tree_depth: all.tree_depth.max(own.tree_depth),
                        reached_max_depth: all.reached_max_depth | own.reached_max_depth,
                        diverged: all.diverged | own.diverged,
                        ..all
                    };
                }
            }
        }
        self.warmup_left = self.warmup_left.saturating_sub(1);
        point.log_density =
            target.evaluator.log_density_alone(&point.position, &mut point.gradient);
        target.visit(&point.position, true);
        target.decide(&point.position, true);
        Statistics { log_density: point.log_density, ..all }
    }

    fn is_warming_up(&self) -> bool {
        self.warmup_left > 0 || self.blocks().any(Kernel::is_warming_up)
    }

    fn point(&mut self) -> &mut Point {
        &mut self.point
    }

    fn visit_state(&mut self, visit: Visitor) {
        self.point.visit(visit);
        for stage in &mut self.stages {
            if let Stage::Block(block) = stage {
                block.kernel.visit_state(visit);
            }
        }
    }
}
