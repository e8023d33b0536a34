//! Estimates of a posterior that take less time than a Markov chain: its mode, and normal
//! distributions that are fitted to it.
//!
//! All of these are also at the crate's root. There and in the prelude `Laplace` is the
//! distribution, so the method of that name is `LaplaceApproximation`.

// Each method is a settings type whose `run` sets up a `Problem`, which holds the model, the
// threads and the random numbers. All of them optimise with the sampler's `Climb`, and those that
// fit a `Gaussian` are judged by `importance`.

mod advi;
mod elbo;
pub(crate) mod gaussian;
pub(crate) mod importance;
mod laplace;
mod optimize;
mod pathfinder;
pub(crate) mod problem;
pub(crate) mod resample;
pub(crate) mod settings;
mod summit;

pub use advi::{Advi, AdviFit};
pub use importance::Approximation;
pub use laplace::{Laplace, LaplaceFit};
pub use optimize::{Optimize, Optimum};
pub use pathfinder::Pathfinder;
pub use summit::Stop;

/// Makes a result read and print as the one in its `field`, which it adds to.
macro_rules! extends {
    ($outer:ident, $field:ident: $inner:ident) => {
        impl<M> std::ops::Deref for $outer<M> {
            type Target = $inner<M>;

            fn deref(&self) -> &$inner<M> {
                &self.$field
            }
        }

        impl<M> From<$outer<M>> for $crate::Draws {
            fn from(result: $outer<M>) -> Self {
                result.$field.into()
            }
        }

        impl<M> std::fmt::Debug for $outer<M> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.$field.fmt(f)
            }
        }
    };
}

pub(crate) use extends;
