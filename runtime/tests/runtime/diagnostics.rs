//! Diagnostics against ArviZ's, and where they are undefined.

use crate::support::*;
use probity_runtime::{Undefined, Variable};
use serde_json::Value;

fn case(name: &str) -> (Vec<Vec<f64>>, &'static Value) {
    let case =
        ORACLE["chains"].as_array().unwrap().iter().find(|case| case["name"] == name).unwrap();
    (case["draws"].as_array().unwrap().iter().map(numbers).collect(), &case["expected"])
}

fn variable(name: &str) -> Variable {
    Variable::from_chains(&case(name).0).unwrap()
}

fn estimate(variable: &Variable, name: &str) -> Vec<f64> {
    match name {
        "mean" => vec![variable.mean()],
        "sd" => vec![variable.sd()],
        "rhat_rank" => vec![variable.r_hat()],
        "rhat_split" => vec![variable.r_hat_classic()],
        "ess_bulk" => vec![variable.ess_bulk()],
        "ess_tail" => vec![variable.ess_tail()],
        "ess_mean" => vec![variable.ess_mean()],
        "mcse_mean" => vec![variable.mcse_mean()],
        "mcse_sd" => vec![variable.mcse_sd()],
        "mcse_quantile" => [0.05, 0.5, 0.9].map(|p| variable.mcse_quantile(p)).to_vec(),
        "autocorrelation" => [1, 10, 100].map(|lag| variable.autocorrelation(100)[lag]).to_vec(),
        "hdi_94" => <[f64; 2]>::from(variable.hdi(0.94)).to_vec(),
        "quantiles" => {
            numbers(&ORACLE["quantile_probs"]).iter().map(|&p| variable.quantile(p)).collect()
        }
        "bfmi" => {
            let chains = variable.chains();
            let mut run = noise(vec![], chains[0].len());
            run.chains.truncate(chains.len());
            for (chain, energies) in run.chains.iter_mut().zip(chains) {
                chain.statistics.iter_mut().zip(energies).for_each(|(s, energy)| s.energy = energy);
            }
            draws(run).e_bfmi()
        }
        _ => panic!("no estimate called {name}"),
    }
}

#[test]
fn every_estimate_matches_arviz_where_arviz_is_right() {
    for name in
        ORACLE["chains"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap())
    {
        let variable = variable(name);
        for (output, expected) in case(name).1.as_object().unwrap() {
            let is_size = output.starts_with("ess") || output.starts_with("mcse");
            let expected = match name {
                "constant" | "stuck_apart" if is_size => vec![f64::NAN],
                "contains_nan" if output == "hdi_94" => vec![f64::NAN; 2],
                "single_chain" if output.starts_with("rhat") => continue,
                _ => numbers(expected),
            };
            assert_close(
                &estimate(&variable, output),
                &expected,
                1e-8,
                &format!("{name} {output}"),
            );
        }
    }
}

#[test]
fn one_chain_is_compared_with_itself() {
    // Halves (0, 1) and (4, 5): within 1/2, pooled 1/4 + 8.
    let drifting = Variable::from_chains(&[[0.0, 1.0, 4.0, 5.0]]).unwrap();
    assert_close(&[drifting.r_hat_classic()], &[16.5_f64.sqrt()], 1e-14, "R-hat");
    assert!((variable("single_chain").r_hat() - 1.0).abs() < 0.05);
}

#[test]
fn diagnostics_do_not_depend_on_scale_or_offset() {
    let (chains, expected) = case("ar1");
    for (scale, offset, tolerance) in [(1e-20, 0.0, 1e-8), (1e100, 0.0, 1e-8), (1.0, 1e9, 1e-5)] {
        let moved = chains.iter().map(|chain| chain.iter().map(|x| x * scale + offset).collect());
        let moved = Variable::from_chains(&moved.collect::<Vec<Vec<f64>>>()).unwrap();
        let got = [
            moved.ess_mean(),
            moved.ess_bulk(),
            moved.ess_tail(),
            moved.r_hat(),
            moved.mcse_mean() / scale,
            moved.mcse_sd() / scale,
        ];
        let want = ["ess_mean", "ess_bulk", "ess_tail", "rhat_rank", "mcse_mean", "mcse_sd"]
            .map(|name| numbers(&expected[name])[0]);
        assert_close(&got, &want, tolerance, &format!("scale {scale}, offset {offset}"));
    }
}

#[test]
fn values_that_differ_only_in_their_last_bits_are_sorted() {
    let values: Vec<f64> = (0..101).rev().map(|k| 1.0 + f64::from(k) * f64::EPSILON).collect();
    let variable = Variable::from_chains(&[values]).unwrap();
    assert_eq!([variable.quantile(0.0), variable.quantile(0.25)], [1.0, 1.0 + 25.0 * f64::EPSILON]);
}

#[test]
fn what_is_undefined_has_a_reason() {
    assert_eq!(variable("contains_nan").undefined(), Some(Undefined::NotFinite));
    assert_eq!(variable("constant").undefined(), Some(Undefined::Constant));
    assert_eq!(variable("iid").undefined(), None);
    for chains in [vec![], vec![vec![]], vec![vec![1.0]], vec![vec![1.0, 2.0, 4.0]; 4]] {
        let short = Variable::from_chains(&chains).unwrap();
        assert_eq!(short.undefined(), Some(Undefined::TooFewDraws));
        let estimates = [
            short.r_hat(),
            short.ess_bulk(),
            short.ess_tail(),
            short.mcse_sd(),
            short.mcse_quantile(0.5),
        ];
        assert!(estimates.iter().all(|estimate| estimate.is_nan()));
    }
    assert!(variable("iid").quantile(1.5).is_nan() && variable("iid").hdi(94.0).0.is_nan());
    assert_fails(Variable::from_chains(&[vec![1.0], vec![]]), &["[1, 0]"]);
}
