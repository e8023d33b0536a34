//! What to say about a name that means nothing here.

/// What the name was used as.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Value,
    Function,
    Method,
}

/// Names from Stan, PyMC and NumPy, and what to write in their place.
fn habit(name: &str, wanted: Wanted) -> Option<&'static str> {
    Some(match (name, wanted) {
        ("target", Wanted::Value) => "add to the log density with `factor(e);`",
        ("pi" | "PI", Wanted::Value) => "write `std::f64::consts::PI`",
        ("inf" | "Inf" | "INFINITY", Wanted::Value) => "write `f64::INFINITY`",
        ("True" | "False", Wanted::Value) => "write `true` or `false`",
        ("np" | "pm" | "pt" | "jnp" | "math", Wanted::Value) => {
            "functions are methods here, as in `x.exp()`, and families need no prefix"
        }
        (_, Wanted::Value) => return None,
        ("log", _) => "the natural logarithm is `x.ln()`",
        ("log1p", _) => "write `x.ln_1p()`",
        ("expm1", _) => "write `x.exp_m1()`",
        ("pow" | "square", _) => "write `x.powi(2)` or `x.powf(y)`",
        ("fabs", _) => "write `x.abs()`",
        ("inv_logit" | "invlogit" | "sigmoid" | "expit", _) => "write `logistic(x)`",
        ("log1p_exp" | "log1pexp", _) => "write `softplus(x)`",
        ("lgamma" | "gammaln", _) => "write `ln_gamma(x)`",
        ("Phi", _) => "write `normal_cdf(x)`",
        ("log_sum_exp" | "logsumexp", _) => "write `x.ln_sum_exp()`",
        ("cumsum", _) => "write `x.cumulative_sum()`",
        ("dot_product" | "matmul", _) => "write `a.dot(b)`",
        ("cholesky_decompose", _) => "write `m.cholesky()`",
        ("rep_vector" | "zeros" | "ones", _) => "write `[0.0; n]`",
        ("diag" | "diag_matrix", _) => "write `diagonal(v)`",
        ("range", _) => "write `0..n`",
        ("size" | "num_elements" | "rows" | "length", _) => "write `x.len()`",
        ("std", _) => "write `x.sd()`",
        ("std_normal", _) => "write `Normal(0.0, 1.0)`",
        ("Gaussian", _) => "write `Normal(mean, sd)`",
        ("multi_normal" | "MultivariateNormal", _) => "write `MvNormal(mean, cov)`",
        ("neg_binomial_2", _) => "write `NegativeBinomial(mean, dispersion)`",
        ("double_exponential", _) => "write `Laplace(loc, scale)`",
        ("inv_gamma", _) => "write `InverseGamma(shape, scale)`",
        ("lkj_corr_cholesky" | "LKJCholeskyCov", _) => "write `LkjCholesky(k, eta)`",
        ("TruncatedNormal", _) => "write `Normal(mean, sd).between(a, b)`",
        ("truncate" | "truncated", _) => "write `D.above(a)`, `D.below(b)` or `D.between(a, b)`",
        ("censored", _) => "write `D.right_censored(flag)` or `D.left_censored(flag)`",
        ("prod", _) => "write `x.product()`",
        ("inv" | "inverse", _) => "the inverse of `m` times `v` is `m.solve(v)`",
        ("fold" | "filter" | "for_each" | "scan" | "push", Wanted::Method) => {
            "write a `for` loop that changes a `let mut`"
        }
        ("HalfFlat", _) => "write `Flat.above(0.0)`",
        ("Deterministic", _) => "keep a value in the draws with `pub let x = ..;`",
        ("Potential", _) => "add to the log density with `factor(e);`",
        ("sample", Wanted::Method) => "a random value is `D.draw()`, and a parameter `let x ~ D;`",
        ("logpdf" | "log_prob" | "logp" | "pdf", _) => "write `D.ln_pdf(x)`",
        _ => return None,
    })
}

fn nearest<'a>(name: &str, candidates: &'a [String]) -> Option<&'a String> {
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    let distance =
        |candidate: &String| strsim::damerau_levenshtein(&plain(name), &plain(candidate));
    let best = candidates
        .iter()
        .min_by_key(|candidate| (distance(candidate), strsim::levenshtein(name, candidate)))?;
    (distance(best) <= name.len() / 3).then_some(best)
}

/// The message for an unknown name, given those that would have been right.
pub fn unknown(name: &str, wanted: Wanted, subject: &str, candidates: &[String]) -> String {
    let (problem, fallback) = match wanted {
        Wanted::Value if name.len() > 1 && name == name.to_uppercase() => (
            "is not declared in this model".to_owned(),
            format!("a constant outside the block is named by its path, `crate::{name}`"),
        ),
        Wanted::Value => (
            "is not declared in this model".to_owned(),
            "make it an argument, or declare it with `let`".to_owned(),
        ),
        Wanted::Function if name.starts_with(char::is_uppercase) => (
            "is not a family".to_owned(),
            "for a density of your own, write `Custom(|y| ..)`".to_owned(),
        ),
        Wanted::Function => (
            "is not a function".to_owned(),
            format!("one outside the block is named by its path, `crate::{name}`"),
        ),
        Wanted::Method => (
            format!("is not a method of {subject}"),
            "probity's docs/language.md lists the methods".to_owned(),
        ),
    };
    let guess = nearest(name, candidates).map(|nearest| format!("did you mean `{nearest}`?"));
    let advice = habit(name, wanted).map(str::to_owned).or(guess).unwrap_or(fallback);
    format!("`{name}` {problem}; {advice}")
}
