//! One transition at a time.

use crate::support::*;
use probity_runtime::*;

#[test]
fn stepping_gives_the_draws_of_the_first_chain() {
    let model = series(2, 0.8);
    for_every_sampler!(|name, sampler| {
        // No more draws than walkers, which a fit would list in another order.
        let sampler = sampler.thin(1).draws(16);
        let draws = sampler.stepper(&model).unwrap().skip_while(|step| step.is_warmup).take(16);
        let values: Vec<f64> = draws.flat_map(|step| step.values).collect();
        assert_eq!(values, sampler.sample(&model).unwrap().run().chains[0].values, "{name}");
    });
}

#[test]
fn an_accepted_proposal_is_the_new_position_and_lies_on_the_trajectory() {
    let model = series(2, 0.8);
    for_every_sampler!(|name, sampler| {
        let steps: Vec<Transition> =
            sampler.warmup(50).stepper(&model).unwrap().take(150).collect();
        assert!(steps.iter().any(|step| step.accepted), "{name}");
        for step in steps {
            assert!(step.trajectory.contains(&step.position), "{name}");
            assert!(step.trajectory.contains(&step.proposal), "{name}");
            assert!(!step.accepted || step.position == step.proposal, "{name}");
        }
    });
}

#[test]
fn metropolis_shows_what_it_rejected() {
    let (model, mut before) = (series(1, 0.0), 0.5_f64);
    let chain = Metropolis::new().scale(3.0).init([before]).seed(1).stepper(&model).unwrap();
    for step in chain.take(100) {
        let ratio = (0.5 * (before * before - step.proposal[0].powi(2))).exp();
        assert!((step.statistics.acceptance - ratio.min(1.0)).abs() < 1e-12);
        assert_eq!(step.position[0], if step.accepted { step.proposal[0] } else { before });
        before = step.position[0];
    }
}

/// On a standard normal, a path's second difference is the squared step, 0.09, times the gradient.
fn leapfrog_error(x: &[f64]) -> f64 {
    (x[2] - 2.0 * x[1] + x[0] + 0.09 * x[1]).abs()
}

#[test]
fn a_fixed_step_follows_the_textbook_leapfrog() {
    let sampler = Hmc::new().step_size(0.3).steps(7).jitter(0.0).warmup(0).init([1.0]).seed(1);
    let path = sampler.stepper(&series(1, 0.0)).unwrap().step().trajectory.concat();
    assert_eq!((path.len(), path[0]), (8, 1.0));
    path.windows(3).for_each(|x| assert!(leapfrog_error(x) < 1e-12));
}

#[test]
fn nuts_with_a_fixed_step_follows_it_too_and_finds_the_posterior() {
    let (model, sampler) = (series(1, 0.0), Nuts::new().step_size(0.3).seed(1));
    let paths = sampler.stepper(&model).unwrap().take(300).map(|step| step.trajectory.concat());
    let errors: Vec<f64> =
        paths.flat_map(|path| Vec::from_iter(path.windows(3).map(leapfrog_error))).collect();
    assert!(errors.len() > 1000 && errors.iter().all(|&error| error < 1e-12));
    assert_moments(&sampler.sample(&model).unwrap(), 0, (0.0, 1.0), "textbook NUTS");
}
