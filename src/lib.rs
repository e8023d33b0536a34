//! Bayesian models, checked by the compiler and sampled at the speed of vector code.
//!
//! Write a model in [`prob!`], give it data, and sample it:
//!
//! ```
//! use probity::prelude::*;
//!
//! prob! {
//!     model Coin(heads: [bool; n]) {
//!         let p ~ Beta(2.0, 2.0);
//!         heads ~ Bernoulli(p);
//!     }
//! }
//!
//! let fit = Coin::new(&[true, true, false, true])?.sample()?;
//! println!("{}", fit.summary());
//! let biased = fit.draws().filter(|draw| draw.p > 0.5).count();
//! # assert!(biased > 2000);
//! # Ok::<(), probity::Error>(())
//! ```

pub mod monadic;

pub use probity_autodiff as autodiff;
pub use probity_autodiff::{Dual, Real};
pub use probity_distributions::*;
pub use probity_runtime::*;
pub use rand;

/// Compiles models.
///
/// A block holds `model`, `fn` and `const` items. For `model Name(data) { .. }` it defines:
///
/// | Item | Purpose |
/// |---|---|
/// | `Name::new(data)`, `Name::load(path)`, `Name::from_table(&table)` | check the data and give the model |
/// | `model.sample()` | NUTS with its default settings; every sampler also takes `&model` |
/// | `NameDraw` | one draw, with a field for each parameter and each `pub let` |
/// | `Name::graph()`, `Name::dot()` | the optimised graph as text, and what depends on what for Graphviz |
///
/// With statements in place of items, the block is an expression in [do-notation](monadic).
#[macro_export]
macro_rules! prob {
    // Passing `$crate` lets a user rename the dependency.
    ($($block:tt)*) => {
        $crate::__private::compile! { $crate $($block)* }
    };
}

/// What most programs need: `use probity::prelude::*;`.
pub mod prelude {
    pub use crate::prob;
    pub use crate::{
        Advi, Bridge, LaplaceApproximation, NestedSampling, Optimize, Pathfinder, Smc,
    };
    pub use crate::{Distribution, Draws, Factor, Fit, Init, Real, Table};
    pub use crate::{Ensemble, Gibbs, Hmc, Metropolis, Nuts, ParallelTempering, Update};
    pub use probity_distributions::family_types::*;
}

#[cfg(any(doctest, test))]
mod manual;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use probity_autodiff::{Dual, Primitive, graph::Routine};
    pub use probity_kernels::*;
    pub use probity_macros::compile;
    pub use probity_runtime::compiled::*;
    pub use probity_runtime::monadic::{Captured, Gather, Replay};
    pub use probity_runtime::{
        Data, Error, Evaluator, Factor, Fit, LogDensity, Model, Nuts, Standardised, Structure,
        Table, VariableInfo,
    };
    pub use rand;
}
