//! Values and derivatives against mpmath at 130 digits and more.
//!
//! A row is a family, the point (outcome, then arguments) and the results. A result lists
//! `[exact, noise]` for the value and then for its partial by each real number outside a matrix.
//! Noise is how far the exact answer moves when the inputs move by one rounding error.

use crate::shaped;
use probity_autodiff::{Dual, Real};
use probity_distributions::generic::{Bounds, Family, Value};
use probity_distributions::*;
use serde_json::Value as Json;

/// The results that are out of reach, each with its reason.
const MISSES: &[&str] = &[
    // At the least subnormal `1 / x` overflows, and two such terms of opposite sign meet.
    "LogNormal ln_pdf part 1 at [5e-324,0.055087,676.23]",
];
const TRUNCATED_MISSES: &[&str] = &[
    // The density and the normaliser each have slope `1 / rate`, about 7e18, and these differ by
    // 0.5. By the logarithm of the rate, which a sampler moves, the error is 7e-20.
    r#"Poisson part 1 at [1,1.4224e-19,1,"inf"]"#,
];

/// A point with its numbers flattened, and one of them made the variable.
struct Point {
    numbers: Vec<Vec<Dual>>,
    ranks: Vec<usize>,
}

impl Point {
    fn read(json: &Json, by: Option<usize>) -> (Self, f64) {
        let (mut seen, mut variable) = (0, 0.0);
        let mut point = Self { numbers: Vec::new(), ranks: Vec::new() };
        for entry in json.as_array().unwrap() {
            let (mut rank, mut leaves) = (0, vec![entry]);
            while leaves[0].is_array() {
                leaves = leaves.iter().flat_map(|row| row.as_array().unwrap()).collect();
                rank += 1;
            }
            let read = |leaf: &Json| {
                let is_real = !leaf.is_i64() && rank < 2;
                seen += usize::from(is_real);
                if !is_real || by != Some(seen - 1) {
                    return Dual::constant(number(leaf));
                }
                variable = number(leaf);
                Dual::variable(variable, 0)
            };
            point.numbers.push(leaves.into_iter().map(read).collect());
            point.ranks.push(rank);
        }
        (point, variable)
    }

    fn values(&self) -> Vec<Value<Dual>> {
        self.numbers.iter().zip(&self.ranks).map(|(numbers, &rank)| shaped(rank, numbers)).collect()
    }
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| json.as_str().unwrap().parse().unwrap())
}

/// Numbers as the Rust type that a family takes. It returns `None` if that type cannot hold them.
#[rustfmt::skip]
macro_rules! typed {
    (real, $x:expr) => { $x[0] };
    (vector, $x:expr) => { &$x[..] };
    (matrix, $x:expr) => { &rows(&$x[..]) };
    (counts, $x:expr) => { &$x.iter().map(|k| k.primal as u64).collect::<Vec<_>>() };
    (bool, $x:expr) => { [false, true].into_iter().find(|&b| $x[0] == f64::from(b))? };
    ($whole:ident, $x:expr) => { $whole::try_from($x[0].primal as i128).ok()? };
}

fn rows(numbers: &[Dual]) -> Vec<&[Dual]> {
    numbers.chunks(numbers.len().isqrt()).collect()
}

/// The log density (quantity 0) or a tail, through the family's own type.
fn through_type(name: &str, point: &[Vec<Dual>], quantity: usize) -> Option<Dual> {
    let mut arguments = point[1..].iter();
    let mut next = || arguments.next().unwrap().as_slice();
    macro_rules! each {
        ($methods:tt: $($name:ident($($argument:ident),*) $x:ident,)*) => {$(
            if name == stringify!($name) {
                let family = $name::new($(typed!($argument, next())),*).unwrap();
                return each!(@call family $x $methods);
            }
        )*};
        (@call $family:ident $x:ident [$($method:ident),*]) => {
            [$(&(|| Some(Dual::constant(0.0) + $family.$method(typed!($x, point[0]))))
                as &dyn Fn() -> Option<Dual>),*][quantity]()
        };
    }
    each! { [ln_pdf, ln_cdf, ln_survival]:
        Normal(real, real) real, HalfNormal(real) real, LogNormal(real, real) real,
        StudentT(real, real, real) real, HalfStudentT(real, real) real, Cauchy(real, real) real,
        HalfCauchy(real) real, Laplace(real, real) real, Logistic(real, real) real,
        Gumbel(real, real) real, SkewNormal(real, real, real) real, Exponential(real) real,
        Gamma(real, real) real, InverseGamma(real, real) real, ChiSquared(real) real,
        Weibull(real, real) real, Pareto(real, real) real, InverseGaussian(real, real) real,
        Beta(real, real) real, Uniform(real, real) real, Bernoulli(real) bool,
        BernoulliLogit(real) bool, Binomial(u64, real) u64, BinomialLogit(u64, real) u64,
        BetaBinomial(u64, real, real) u64, Poisson(real) u64, PoissonLog(real) u64,
        NegativeBinomial(real, real) u64, NegativeBinomialLog(real, real) u64, Geometric(real) u64,
        DiscreteUniform(i64, i64) i64, Categorical(vector) usize, CategoricalLogit(vector) usize,
        OrderedLogistic(real, vector) usize,
    }
    each! { [ln_pdf]:
        VonMises(real, real) real, Multinomial(u64, vector) counts, Dirichlet(vector) vector,
        MvNormal(vector, matrix) vector, MvNormalCholesky(vector, matrix) vector,
        MvStudentT(real, vector, matrix) vector, LkjCholesky(u64, real) matrix,
        Wishart(real, matrix) matrix,
    }
    panic!("no type for {name}")
}

fn through_family(name: &str, point: &Point) -> Vec<Dual> {
    let (family, values) = (Family::from_name(name).unwrap(), point.values());
    let (x, arguments) = values.split_first().unwrap();
    let tails = [family.ln_cdf(arguments, x.scalar()), family.ln_survival(arguments, x.scalar())];
    [family.ln_pdf(arguments, x), tails[0], tails[1]].into()
}

/// Describes each part of `result` that `compute` misses, given the relative tolerances of the
/// value and of its partials.
fn misses(
    what: &str,
    point: &Json,
    result: &Json,
    relative: [f64; 2],
    compute: impl Fn(&Point) -> Dual,
) -> Vec<(String, String)> {
    let parts = result.as_array().unwrap().iter().enumerate().filter(|(_, part)| !part.is_null());
    let miss = |(i, part): (usize, &Json)| {
        let by = i.checked_sub(1);
        let (at, variable) = Point::read(point, by);
        let computed = compute(&at);
        let got = if by.is_some() { computed.tangents[0] } else { computed.value() };
        let (exact, noise) = (number(&part[0]), number(&part[1]));
        let tolerance =
            relative[i.min(1)] * exact.abs() + 16.0 * noise + 1e-12 / variable.abs().max(1.0);
        let met = got == exact || exact.is_finite() && (got - exact).abs() <= tolerance;
        (!met).then(|| (format!("{what} part {i} at {point}"), format!("{got:e}, not {exact:e}")))
    };
    parts.filter_map(miss).collect()
}

fn assert_only_known(misses: Vec<(String, String)>, known: &[&str]) {
    let report: Vec<_> = misses.iter().map(|(case, how)| format!("{case}: {how}")).collect();
    assert!(misses.iter().map(|(case, _)| case).eq(known), "{}", report.join("\n"));
}

#[test]
fn densities_and_tails_match_with_their_partials() {
    let rows: Vec<Vec<Json>> = serde_json::from_str(include_str!("families.json")).unwrap();
    let quantities =
        [("ln_pdf", [1e-12, 1e-10]), ("ln_cdf", [1e-10, 1e-8]), ("ln_survival", [1e-10, 1e-8])];
    let mut found = Vec::new();
    for row in &rows {
        let name = row[0].as_str().unwrap();
        for (i, (result, (quantity, relative))) in row[2..].iter().zip(quantities).enumerate() {
            // A count of -1, say, can only be asked of the family by name.
            let compute = |point: &Point| {
                through_type(name, &point.numbers, i)
                    .unwrap_or_else(|| through_family(name, point)[i])
            };
            found.extend(misses(&format!("{name} {quantity}"), &row[1], result, relative, compute));
        }
    }
    assert_only_known(found, MISSES);
}

/// The point ends with the two bounds.
#[test]
fn truncated_densities_match_with_their_partials() {
    let rows: Vec<(String, Json, Json)> =
        serde_json::from_str(include_str!("truncated.json")).unwrap();
    let mut found = Vec::new();
    for (name, point, result) in &rows {
        let family = Family::from_name(name).unwrap();
        let compute = |point: &Point| {
            let [x, arguments @ .., lower, upper] = &point.values()[..] else { unreachable!() };
            let bounds = Bounds { lower: Some(lower.scalar()), upper: Some(upper.scalar()) };
            if x.scalar() < lower.scalar() || x.scalar() > upper.scalar() {
                return Dual::constant(f64::NEG_INFINITY);
            }
            family.ln_pdf(arguments, x) - family.ln_probability(arguments, bounds)
        };
        found.extend(misses(name, point, result, [1e-8, 1e-8], compute));
    }
    assert_only_known(found, TRUNCATED_MISSES);
}
