//! The families' reference cases from mpmath, through compiled models on every kind of lanes.
//!
//! Every real number of a case is a parameter, so the gradient holds all of its partials. The case
//! is repeated nine times, which fills one vector and starts another.

use crate::judge::results;
use probity::prelude::*;
use serde_json::Value as Json;

const COPIES: usize = 9;

/// Whether a model may miss a case that the Rust types meet.
fn is_out_of_reach(family: &str, point: &[Json]) -> bool {
    let any = |test: fn(f64) -> bool| point.iter().any(|entry| test(number(entry).abs()));
    let has_ln_gamma =
        ["Gamma", "Beta", "Binomial", "Poisson"].iter().any(|kind| family.contains(kind));
    // The optimiser squares a scale or a residual, which then overflows.
    any(|size| size > 1e150 || size != 0.0 && size < 1e-150)
        // A model keeps the plain formula, whose `ln_gamma` terms cancel, so as to move them out of
        // loops.
        || has_ln_gamma && any(|size| size > 1e5)
        || family.starts_with("Beta") && any(|size| size != 0.0 && size < 1e-12)
}

/// A model for each list of families, of which `chosen` switches one on. `r` holds the real numbers
/// of a case and `w` its whole ones.
macro_rules! models {
    ($r:ident $w:ident; $($model:ident { $($number:literal $family:ident $arguments:tt $x:expr;)* })*) => {
        $(prob! {
            model $model(chosen: usize, wholes: [[i64; 3]; n]) {
                let reals: [[f64; n]; 4] ~ Flat;
                $(for i in 0..(if chosen == $number { n } else { 0 }) {
                    let ($r, $w) = (reals.column(i), wholes[i]);
                    factor($family $arguments.ln_pdf($x));
                })*
            }
        })*

        fn model(family: &str, wholes: [i64; 3]) -> Option<Box<dyn AsRef<probity::__private::Compiled>>> {
            match family {
                $($(stringify!($family) => Some(Box::new($model::new($number, &[wholes; COPIES]).ok()?)),)*)*
                _ => None,
            }
        }
    };
}

models! { r w;
    Continuous {
        0 Normal(r[1], r[2]) r[0];
        1 LogNormal(r[1], r[2]) r[0];
        2 StudentT(r[1], r[2], r[3]) r[0];
        3 Cauchy(r[1], r[2]) r[0];
        4 Logistic(r[1], r[2]) r[0];
        5 Exponential(r[1]) r[0];
        6 Weibull(r[1], r[2]) r[0];
        7 Gumbel(r[1], r[2]) r[0];
        8 SkewNormal(r[1], r[2], r[3]) r[0];
        9 Gamma(r[1], r[2]) r[0];
        10 Beta(r[1], r[2]) r[0];
    }
    Discrete {
        0 Bernoulli(r[0]) w[0];
        1 BernoulliLogit(r[0]) w[0];
        2 Binomial(w[1], r[0]) w[0];
        3 BinomialLogit(w[1], r[0]) w[0];
        4 BetaBinomial(w[1], r[0], r[1]) w[0];
        5 Poisson(r[0]) w[0];
        6 PoissonLog(r[0]) w[0];
        7 NegativeBinomial(r[0], r[1]) w[0];
        8 NegativeBinomialLog(r[0], r[1]) w[0];
        9 Geometric(r[0]) w[0];
    }
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| json.as_str().unwrap().parse().unwrap())
}

#[test]
fn log_densities_and_their_partials_match() {
    let file = include_str!("../../distributions/tests/distributions/families.json");
    let (mut met, mut report) = (0, String::new());
    for row in serde_json::from_str::<Vec<Vec<Json>>>(file).unwrap() {
        let (family, point) = (row[0].as_str().unwrap(), row[1].as_array().unwrap());
        let mut given = point.iter().filter_map(Json::as_i64);
        let Some(model) = model(family, [(); 3].map(|()| given.next().unwrap_or(0))) else {
            continue;
        };
        let mut reals: Vec<f64> =
            point.iter().filter(|entry| !entry.is_i64()).map(number).collect();
        reals.resize(4, 0.0);
        let position: Vec<f64> = reals.iter().flat_map(|&real| [real; COPIES]).collect();
        let mut misses = String::new();
        for (lanes, value, gradient) in results(&&*model, &position) {
            let parts = row[2].as_array().unwrap().iter().enumerate();
            for (k, part) in
                parts.filter(|(k, part)| !part.is_null() && (*k == 0 || value.is_finite()))
            {
                let (exact, noise) = (number(&part[0]), number(&part[1]));
                let (found, relative, floor) = match k {
                    0 => (&[value / COPIES as f64][..], 1e-12, 1e-12),
                    _ => (
                        &gradient[(k - 1) * COPIES..k * COPIES],
                        1e-10,
                        1e-12 / reals[k - 1].abs().max(1.0),
                    ),
                };
                let tolerance = relative * exact.abs() + 16.0 * noise + floor;
                let meets = |&found: &f64| {
                    found == exact || exact.is_finite() && (found - exact).abs() <= tolerance
                };
                if !found.iter().all(meets) {
                    misses += &format!(
                        "{family} at {}, part {k} on {lanes}: {:e}, not {exact:e}\n",
                        row[1], found[0]
                    );
                }
            }
        }
        met += usize::from(misses.is_empty());
        report += if is_out_of_reach(family, point) { "" } else { &misses };
    }
    assert!(report.is_empty(), "{report}");
    assert!(met >= 220, "only {met} cases were met");
}
