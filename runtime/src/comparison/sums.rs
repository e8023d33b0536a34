//! The sums of exponentials and logarithms that take most of the time, in vector registers.

use probity_kernels::{Lanes, Ln1pSum, Narrow, Wide};

/// What to make of a list of values `x`.
#[derive(Clone, Copy)]
pub(super) enum Total {
    /// The sum of `e^(origin - x)`.
    ExpBelow(f64),
    /// The sum of `ln(1 + factor * x)`.
    Ln1p(f64),
    /// The logarithm of the mean of `e^x`.
    LnMeanExp,
}

/// The logarithm of the mean of `e^x`.
pub(crate) fn ln_mean_exp(values: &[f64]) -> f64 {
    Total::LnMeanExp.of(values)
}

impl Total {
    pub fn of(self, values: &[f64]) -> f64 {
        // Vector wrappers are far slower than plain numbers in an unoptimised build.
        let vector = || self.with::<Wide>(values).or_else(|| self.with::<Narrow>(values));
        (!cfg!(debug_assertions))
            .then(vector)
            .flatten()
            .unwrap_or_else(|| self.on::<f64>((), values))
    }

    fn with<L: Lanes>(self, values: &[f64]) -> Option<f64> {
        let token = L::token().filter(|_| L::WIDTH > 1)?;
        Some(L::vectorize(
            token,
            #[inline(always)]
            || self.on::<L>(token, values),
        ))
    }

    /// Plain loops, since a closure would be compiled without the vector instructions.
    #[inline(always)]
    fn on<L: Lanes>(self, token: L::Token, values: &[f64]) -> f64 {
        let starts = (0..values.len()).step_by(L::WIDTH);
        match self {
            Self::ExpBelow(origin) => sum_exp::<L>(token, values, -1.0, origin),
            Self::Ln1p(factor) => {
                let (mut sum, all) = (Ln1pSum::<L>::new(token), L::splat_mask(token, true));
                for at in starts {
                    sum.add(load::<L>(token, values, at, 0.0) * L::splat(token, factor), all);
                }
                sum.total()
            }
            Self::LnMeanExp => {
                let mut greatest = L::splat(token, f64::NEG_INFINITY);
                for at in starts {
                    greatest = greatest.max(load(token, values, at, f64::NEG_INFINITY));
                }
                let greatest = greatest.greatest();
                if greatest.is_infinite() {
                    return greatest;
                }
                greatest + (sum_exp::<L>(token, values, 1.0, greatest) / values.len() as f64).ln()
            }
        }
    }
}

/// The sum of `e^(sign * (x - origin))`.
#[inline(always)]
fn sum_exp<L: Lanes>(token: L::Token, values: &[f64], sign: f64, origin: f64) -> f64 {
    let mut sum = L::splat(token, 0.0);
    for at in (0..values.len()).step_by(L::WIDTH) {
        let x = load::<L>(token, values, at, sign * f64::NEG_INFINITY);
        sum = sum + ((x - L::splat(token, origin)) * L::splat(token, sign)).exp();
    }
    sum.sum()
}

/// Reads the lanes from `at`, with `padding` past the end.
#[inline(always)]
fn load<L: Lanes>(token: L::Token, values: &[f64], at: usize, padding: f64) -> L {
    if at + L::WIDTH <= values.len() {
        return L::load(token, values, at);
    }
    let mut last = [padding; 8];
    last[..values.len() - at].copy_from_slice(&values[at..]);
    L::load(token, &last, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_type_agrees_with_the_plain_formulas() {
        for length in [1, 7, 8, 9, 100] {
            let x: Vec<f64> = (0..length).map(|k| f64::from(k).sin()).collect();
            let sum = |term: fn(&f64) -> f64| x.iter().map(term).sum::<f64>();
            let cases = [
                (Total::ExpBelow(0.5), sum(|x| (0.5 - x).exp())),
                (Total::Ln1p(-0.9), sum(|x| (-0.9 * x).ln_1p())),
                (Total::LnMeanExp, (sum(|x| x.exp()) / f64::from(length)).ln()),
            ];
            for (total, want) in cases {
                let all = [
                    total.with::<Wide>(&x),
                    total.with::<Narrow>(&x),
                    Some(total.on::<f64>((), &x)),
                ];
                for got in all.into_iter().flatten() {
                    assert!(
                        (got - want).abs() < 1e-12,
                        "{got} in place of {want} at length {length}"
                    );
                }
            }
        }
    }
}
