//! The likelihood of a hidden Markov model and its derivatives, by the forward-backward sweeps.
//!
//! The sweeps run on scaled probabilities. Where underflow could change their result they give up,
//! and slower ones on logarithms take over.

mod logarithmic;
mod scaled;

use crate::Scratch;
use crate::lanes::dispatch;
use scaled::scaled;

/// Returns the log likelihood, and **writes** its partial derivatives in the three inputs.
///
/// `initial` is the distribution of the first state, `transition` is indexed `[from][to]` and
/// `ln_emission` is indexed `[state][step]`. The partials in `ln_emission` are the probabilities of
/// the states given all observations. If the result is not finite, all partials are zero.
#[expect(clippy::too_many_arguments, reason = "generated code passes plain slices")]
pub fn hidden_markov(
    states: usize,
    steps: usize,
    initial: &[f64],
    transition: &[f64],
    ln_emission: &[f64],
    initial_partial: &mut [f64],
    transition_partial: &mut [f64],
    ln_emission_partial: &mut [f64],
    scratch: &mut Scratch,
) -> f64 {
    let chain = &Chain {
        states,
        steps,
        initial: &initial[..states],
        transition: &transition[..states * states],
        ln_emission: &ln_emission[..states * steps],
    };
    let partials = &mut Partials {
        initial: &mut initial_partial[..states],
        transition: &mut transition_partial[..states * states],
        ln_emission: &mut ln_emission_partial[..states * steps],
    };
    if steps == 0 {
        partials.clear();
        return 0.0;
    }
    let quick = match states {
        2 => dispatch!(scaled::<_, 2>(chain, partials, scratch)),
        3 => dispatch!(scaled::<_, 3>(chain, partials, scratch)),
        4 => dispatch!(scaled::<_, 4>(chain, partials, scratch)),
        5 => dispatch!(scaled::<_, 5>(chain, partials, scratch)),
        6 => dispatch!(scaled::<_, 6>(chain, partials, scratch)),
        7 => dispatch!(scaled::<_, 7>(chain, partials, scratch)),
        8 => dispatch!(scaled::<_, 8>(chain, partials, scratch)),
        _ => dispatch!(scaled::<_, 0>(chain, partials, scratch)),
    };
    quick.unwrap_or_else(|| logarithmic::logarithmic(chain, partials, scratch))
}

struct Chain<'a> {
    states: usize,
    steps: usize,
    initial: &'a [f64],
    transition: &'a [f64],
    ln_emission: &'a [f64],
}

struct Partials<'a> {
    initial: &'a mut [f64],
    transition: &'a mut [f64],
    ln_emission: &'a mut [f64],
}

impl Partials<'_> {
    fn clear(&mut self) {
        self.initial.fill(0.0);
        self.transition.fill(0.0);
        self.ln_emission.fill(0.0);
    }
}
