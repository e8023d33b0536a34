//! The list of families. Each has a file here, which takes its vocabulary from this module.

use crate::condition::{Conditions, Domain, Subject};
use crate::definition::{Declaration, Formulas, Limit, Simulate};
use crate::formulas::*;
use crate::random;
use crate::signature::{Kind, Signature, Slot};
use crate::standalone::{family, form};
use crate::value::Value;
use probity_autodiff::stable::{LN_SQRT_TAU, ln_beta_kernel, ln_gamma_kernel};
use probity_autodiff::{Arrays, DenseMatrix, Primitive, Scalar};
use rand::Rng;
use std::f64::consts::{LN_2, PI};
use std::sync::Arc;

/// `$d` is a dollar sign, for the macro that this one defines.
macro_rules! families {
    ($d:tt $($module:ident::$name:ident,)*) => {
        $(mod $module;)*

        /// The families alone, for a prelude.
        pub mod types {
            $(pub use super::$module::$name;)*
        }

        /// A family of distributions, without its arguments.
        ///
        /// Methods that take `arguments` panic unless these have the number and the ranks that
        /// [`arguments`](Self::arguments) lists, and likewise for an outcome.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Family {
            $(
                #[doc = concat!("[`", stringify!($name), "`](crate::", stringify!($name), ")")]
                $name,
            )*
        }

        impl Family {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn signature(self) -> &'static Signature {
                match self {
                    $(Self::$name => &<$module::$name as Declaration<f64>>::SIGNATURE,)*
                }
            }
        }

        /// Evaluates an expression with a reference to the family's own type, given its arguments.
        macro_rules! with_family {
            ($d which:expr, $d arguments:expr, |$d family:ident| $d body:expr) => {
                match $d which {
                    $(Family::$name => {
                        let $d family: &crate::$name<_> =
                            &crate::definition::Declaration::from_arguments($d arguments);
                        $d body
                    })*
                }
            };
        }
        pub(crate) use with_family;
    };
}

families! { $
    normal::Normal,
    half_normal::HalfNormal,
    log_normal::LogNormal,
    student_t::StudentT,
    half_student_t::HalfStudentT,
    cauchy::Cauchy,
    half_cauchy::HalfCauchy,
    laplace::Laplace,
    logistic::Logistic,
    gumbel::Gumbel,
    skew_normal::SkewNormal,
    exponential::Exponential,
    gamma::Gamma,
    inverse_gamma::InverseGamma,
    chi_squared::ChiSquared,
    weibull::Weibull,
    pareto::Pareto,
    inverse_gaussian::InverseGaussian,
    beta::Beta,
    uniform::Uniform,
    von_mises::VonMises,
    flat::Flat,
    bernoulli::Bernoulli,
    bernoulli_logit::BernoulliLogit,
    binomial::Binomial,
    binomial_logit::BinomialLogit,
    beta_binomial::BetaBinomial,
    poisson::Poisson,
    poisson_log::PoissonLog,
    negative_binomial::NegativeBinomial,
    negative_binomial_log::NegativeBinomialLog,
    geometric::Geometric,
    discrete_uniform::DiscreteUniform,
    categorical::Categorical,
    categorical_logit::CategoricalLogit,
    ordered_logistic::OrderedLogistic,
    multinomial::Multinomial,
    dirichlet::Dirichlet,
    mv_normal::MvNormal,
    mv_normal_cholesky::MvNormalCholesky,
    mv_student_t::MvStudentT,
    zero_sum_normal::ZeroSumNormal,
    lkj_cholesky::LkjCholesky,
    wishart::Wishart,
}
