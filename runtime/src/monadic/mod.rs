//! What a `prob!` block in do-notation gives, and the functions that go with it.

mod address;
mod gather;
mod model;
mod trace;

pub use address::Address;
#[doc(hidden)]
pub use gather::{Captured, Entry, Gather};
pub use model::Model;
#[doc(hidden)]
pub use model::Replay;
pub use trace::{
    Trace, adaptive_mcmc_chain, effective_sample_size_mcmc, extract_f64_values, r_hat_f64,
};
