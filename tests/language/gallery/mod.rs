//! Typical models agree with the interpreter and with finite differences, at every length.

mod latent;
mod regressions;

use crate::judge::{Surface, agree_at_lengths};

/// A test for each model, with the fewest rows that it takes.
macro_rules! check {
    ($($test:ident: $model:ty, $least:literal;)*) => {$(
        #[test]
        fn $test() {
            agree_at_lengths(<$model>::from_table, $least, Surface::Smooth);
        }
    )*};
}

check! {
    robust: regressions::Robust, 0;
    sparse: regressions::Sparse, 0;
    crossed: regressions::Crossed, 0;
    nested: regressions::Nested, 0;
    correlated_slopes: regressions::CorrelatedSlopes, 0;
    correlated_slopes_not_centred: regressions::CorrelatedSlopesNotCentred, 1;
    ordinal: regressions::Ordinal, 0;
    ordered_probit: regressions::OrderedProbit, 0;
    softmax: regressions::Softmax, 0;
    softmax_on_matrices: regressions::SoftmaxOnMatrices, 0;
    monotonic: regressions::Monotonic, 0;
    counts: regressions::Counts, 0;
    hurdle: regressions::Hurdle, 0;
    proportions: regressions::Proportions, 0;
    beta_regression: regressions::BetaRegression, 0;
    probit: regressions::Probit, 0;
    football: regressions::Football, 0;
    survival: regressions::Survival, 0;
    survival_by_hand: regressions::SurvivalByHand, 0;
    tobit: regressions::Tobit, 0;
    missing_predictor: regressions::MissingPredictor, 0;
    measurement_error: regressions::MeasurementError, 0;
    polynomial: regressions::Polynomial, 0;
    broken_stick: regressions::BrokenStick, 0;
    dose_response: regressions::DoseResponse, 0;
    quantile: regressions::Quantile, 0;
    factors: regressions::Factors, 0;
    precision: regressions::Precision, 0;
    compositions: regressions::Compositions, 0;
    directions: regressions::Directions, 0;
    iterators: regressions::Iterators, 0;
    autoregression: latent::Autoregression, 0;
    sliced_autoregression: latent::SlicedAutoregression, 0;
    arma: latent::Arma, 0;
    volatility: latent::Volatility, 0;
    volatility_not_centred: latent::VolatilityNotCentred, 0;
    local_level: latent::LocalLevel, 0;
    seasonal: latent::Seasonal, 0;
    kalman: latent::Kalman, 0;
    matrix_kalman: latent::MatrixKalman, 0;
    vector_autoregression: latent::VectorAutoregression, 1;
    learning: latent::Learning, 0;
    renewal: latent::Renewal, 0;
    recapture: latent::Recapture, 0;
    change_point: latent::ChangePoint, 0;
    clusters: latent::Clusters, 0;
    clusters_by_hand: latent::ClustersByHand, 0;
    vector_clusters: latent::VectorClusters, 0;
    outliers: latent::Outliers, 0;
    topics: latent::Topics, 0;
    regimes: latent::Regimes, 0;
    sticky_regimes: latent::StickyRegimes, 0;
    forward_by_hand: latent::ForwardByHand, 0;
    marginal_process: latent::MarginalProcess, 0;
    process_by_hand: latent::ProcessByHand, 0;
    triangular_process: latent::TriangularProcess, 0;
    epidemic: latent::Epidemic, 0;
    pharmacokinetics: latent::Pharmacokinetics, 0;
    ragged: latent::Ragged, 0;
    abundance: latent::Abundance, 0;
}
