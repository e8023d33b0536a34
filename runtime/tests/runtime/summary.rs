//! Names, the summary table and the warnings.

use crate::support::*;
use probity_runtime::{Fit, Kind, Run, WarningKind::*};

fn pair() -> Run {
    noise(vec![array("a", &[]), array("b", &[])], 500)
}

#[test]
fn a_fit_crosses_threads_whatever_its_model() {
    fn portable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let fit = portable(Fit::<std::rc::Rc<()>>::new(pair(), None));
    assert_eq!((fit.seed(), fit.gradient_evaluations(), fit.divergences()), (1, 4000, 0));
    assert_eq!(fit.acceptance_rates(), [0.875; 4]);
    assert_eq!(fit.warnings(), []);
}

#[test]
fn typed_draws_come_chain_after_chain() {
    let fit = Gaussian::with_rows(10).fit(50);
    assert_eq!(fit.draws().len(), 200);
    assert_eq!(fit.draws().nth(51).unwrap().1, fit.run().chains[1].values[3]);
    assert_eq!(fit.variable("sigma").unwrap().chains()[1][1], fit.run().chains[1].values[3]);
}

#[test]
fn every_printed_name_finds_its_own_element() {
    let awkward: &[&str] = &["a", "a,b", "b,a", "b", "x[1]", "]", "\"q\"", "St Louis"];
    let variables = vec![
        array("m", &[2, 3]),
        labelled("m2", &[awkward]),
        labelled("pairs", &[awkward, awkward]),
        labelled("year", &[&["2", "1", "0"]]),
    ];
    let fit = draws(noise(variables, 4));
    for (column, row) in fit.summary().rows().iter().enumerate() {
        let found = fit.variable(&row.name).unwrap();
        assert_eq!(found.values()[0], fit.run().chains[0].values[column], "{}", row.name);
    }
}

#[test]
fn elements_go_by_label_and_by_position_where_that_is_safe() {
    let variables = vec![
        array("m", &[2, 3]),
        labelled("county", &[&["Aitkin", "Hennepin"]]),
        labelled("id", &[&["1", "2"]]),
    ];
    let mut run = noise(variables, 4);
    edit(&mut run, |_, row, _| row.iter_mut().enumerate().for_each(|(at, x)| *x = at as f64));
    let fit = draws(run);
    for (name, column) in
        [("m[1, 2]", 5.0), ("county[Hennepin]", 7.0), ("county[1]", 7.0), ("id[1]", 8.0)]
    {
        assert_eq!(fit.variable(name).unwrap().mean(), column, "{name}");
    }
    assert_eq!(fit.elements("id").unwrap()[1].mean(), 9.0);
    assert_fails(fit.variable("id[0]"), &["no label `0`"]);
    assert_fails(fit.variable("county[Henepin]"), &["did you mean `Hennepin`?"]);
    assert_fails(fit.variable("countu[1]"), &["did you mean `county`?"]);
    assert_fails(fit.variable("m[2,0]"), &["`2`", "below 2"]);
    assert_fails(fit.variable("m[1]"), &["every dimension"]);
    assert_fails(fit.variable("m"), &["array", "`m[0,0]`"]);
}

#[test]
fn digits_follow_the_spread() {
    let mut run = pair();
    let mut sign = 1.0;
    edit(&mut run, |_, row, _| {
        sign = -sign;
        row.copy_from_slice(&[1e9 + 0.25 + sign, (5.0 + 2.0 * sign) * 1e-12]);
    });
    assert_says(draws(run).summary(), &["1000000000.25", "999999999.25", "5.00e-12", "7.00e-12"]);
}

#[test]
fn a_long_table_keeps_its_worst_rows_and_can_be_filtered() {
    let mut run = noise(vec![array("mu", &[]), array("z", &[2000])], 100);
    edit(&mut run, |chain, row, _| row[1235] += chain as f64);
    let summary = draws(run).summary();
    assert!(summary.to_string().lines().count() < 30, "{summary}");
    assert_says(&summary, &["\nmu ", "\nz[1234] ", "more of z", "for `z[1234]`"]);
    assert!(summary.clone().full().to_string().lines().count() > 2000);
    let chosen = summary.clone().filter(&["z[7]", "mu"]).unwrap();
    assert_eq!(chosen.rows(), [summary.rows()[8].clone(), summary.rows()[0].clone()]);
    assert_eq!(chosen.warnings(), summary.warnings());
    assert_fails(summary.filter(&["nu"]), &["no variable `nu`"]);
}

#[test]
fn a_draw_that_is_not_a_number_is_reported() {
    let mut run = pair();
    run.chains[1].values[35] = f64::NAN;
    let fit = draws(run);
    assert_eq!(kinds(&fit.warnings()), [NotFinite]);
    assert_says(fit.summary(), &["undefined for `b`: some draws are NaN"]);
}

#[test]
fn a_stuck_chain_is_named() {
    let mut run = pair();
    edit(&mut run, |chain, row, _| row[1] *= f64::from(chain != 3));
    assert_says(&draws(run.clone()).warnings()[0], &["stuck in chain 3", "`b`"]);
    edit(&mut run, |_, row, _| row.fill(0.5));
    assert_says(&draws(run).warnings()[0], &["stuck in chains 0, 1, 2 and 3"]);
}

#[test]
fn constants_raise_no_warning() {
    let mut run = noise(vec![array("chol", &[3]), array("k", &[])], 500);
    run.variables[1].kind = Kind::Bool;
    edit(&mut run, |_, row, _| {
        // A zero, a one with rounding errors, and a discrete parameter that the data settles.
        (row[1], row[2], row[3]) = (0.0, row[0].sin().powi(2) + row[0].cos().powi(2), 1.0);
    });
    assert_eq!(draws(run).warnings(), []);
}

#[test]
fn few_draws_or_none_still_print() {
    for length in [0, 1, 3] {
        let summary = draws(noise(vec![array("a", &[]), array("none", &[0])], length)).summary();
        assert!(summary.rows()[0].ess_bulk.is_nan());
        assert_eq!(kinds(summary.warnings()), [TooFewDraws]);
        assert_says(summary, &["\na ", "fewer than 4 draws"]);
    }
}

#[test]
fn chains_that_disagree_have_a_high_r_hat_and_a_low_ess() {
    let mut run = pair();
    edit(&mut run, |chain, row, _| row[0] += f64::from(chain == 0));
    assert_eq!(kinds(&draws(run).warnings()), [HighRHat, LowEss]);
}

#[test]
fn divergences_are_counted_and_placed() {
    let mut run = pair();
    edit(&mut run, |_, row, statistics| statistics.diverged = row[1] < -2.0);
    let fit = draws(run.clone());
    assert_eq!(fit.divergences(), fit.rows().filter(|row| row[1] < -2.0).count());
    assert_eq!(fit.divergence_sites().len(), 1);
    assert_says(
        &fit.warnings()[0],
        &["of 2000 draws diverged", "`b` is low, near -2.", "target_accept"],
    );
    edit(&mut run, |_, _, statistics| statistics.diverged = statistics.energy > 2.0);
    assert_eq!(draws(run).divergence_sites(), []);
}

#[test]
fn the_samplers_own_troubles_are_reported() {
    let (mut run, mut walk) = (pair(), 0.0);
    edit(&mut run, |chain, _, statistics| {
        if chain == 2 {
            walk += statistics.energy;
            (statistics.energy, statistics.tree_depth, statistics.reached_max_depth) =
                (walk, 10, true);
        }
    });
    run.chains[0].failed_solves = 7;
    let fit = draws(run);
    assert_eq!(kinds(&fit.warnings()), [LowEBfmi, TreeDepth, FailedSolves]);
    assert_says(fit.summary(), &["in chain 2 (0.0", "500 of 2000 draws", "7 ODE solves"]);
}
