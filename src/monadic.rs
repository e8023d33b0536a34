//! Do-notation: `use probity::monadic::*;` brings all that it needs.
//!
//! ```
//! use probity::monadic::*;
//!
//! let heads = vec![true, true, false, true];
//! let coin = || {
//!     prob! {
//!         let p <- sample(addr!("p"), Beta::new(2.0, 2.0).unwrap());
//!         plate!(i in 0..heads.len() => {
//!             observe(addr!("heads", i), Bernoulli::new(p).unwrap(), heads[i])
//!         });
//!         pure(p)
//!     }
//! };
//! let chain = adaptive_mcmc_chain(&mut StdRng::seed_from_u64(1), coin, 4000, 1000);
//! let mean = chain.iter().map(|(p, _)| p).sum::<f64>() / 4000.0;
//! assert!((mean - 5.0 / 8.0).abs() < 0.03);
//! ```

pub use crate::{Distribution, addr, plate, prob};
pub use crate::{Ensemble, Gibbs, Hmc, Metropolis, Nuts, ParallelTempering, Update};
pub use probity_autodiff::{ln_add_exp, ln_logistic, logistic, logit, softplus};
pub use probity_distributions::family_types::*;
pub use probity_runtime::monadic::{
    Address, Model, Trace, adaptive_mcmc_chain, effective_sample_size_mcmc, extract_f64_values,
    r_hat_f64,
};
pub use rand::{SeedableRng, rngs::StdRng};

/// The [`Address`](crate::monadic::Address) of a `sample` or an `observe`: `addr!("mu")`, or with
/// indices `addr!("y", i)`.
#[macro_export]
macro_rules! addr {
    ($name:literal $(,)?) => {
        $crate::monadic::Address::new(::core::concat!($name))
    };
    ($name:expr $(, $index:expr)* $(,)?) => {
        $crate::monadic::Address::new(
            [::std::format!("{}", $name) $(, ::std::format!("{}", $index))*].join("#"),
        )
    };
}

/// A loop in do-notation: `plate!(i in 0..n => { .. })` gives the `Vec` of its body's values.
#[macro_export]
macro_rules! plate {
    ($($plate:tt)*) => {
        $crate::prob! { plate!($($plate)*) }
    };
}
