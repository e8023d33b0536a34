//! The posteriors of `models.rs` that can be written on whole arrays, with the same coordinates.

probity::prob! {
    /// Coaching effects in eight schools, not centred.
    pub model EightSchools(y: [f64; J], sigma: [f64; J]) {
        let mu ~ Normal(0.0, 5.0);
        let tau ~ HalfCauchy(5.0);
        let theta_trans: [f64; J] ~ Normal(0.0, 1.0);
        pub let theta = mu + tau * theta_trans;
        y ~ Normal(theta, sigma);
    }

    /// Children's test scores: a regression with an interaction, on predictors that are not centred.
    pub model Kidiq(kid_score: [f64; N], mom_hs: [f64; N], mom_iq: [f64; N]) {
        let beta: [f64; 4] ~ Flat;
        let sigma ~ HalfCauchy(2.5);
        let mean = beta[0] + beta[1] * mom_hs + beta[2] * mom_iq + beta[3] * mom_hs * mom_iq;
        kid_score ~ Normal(mean, sigma);
    }

    /// Diamond prices on correlated predictors. The first column of `X` is all ones.
    pub model Diamonds(Y: [f64; N], X: [[f64; K]; N]) {
        let means = (1..K).map(|k| X.column(k).mean());
        let Z = (0..N).map(|n| X[n][1..K] - means);
        let b: [f64; K - 1] ~ Normal(0.0, 1.0);
        let Intercept ~ StudentT(3.0, 8.0, 10.0);
        let sigma ~ HalfStudentT(3.0, 10.0);
        Y ~ Normal(Intercept + Z.dot(b), sigma);
    }

    /// Whether households switched wells: a logistic regression with interactions.
    pub model Wells(switched: [bool; N], dist: [f64; N], arsenic: [f64; N], educ: [f64; N]) {
        let d = (dist - dist.mean()) / 100.0;
        let a = arsenic - arsenic.mean();
        let e = (educ - educ.mean()) / 4.0;
        let Z = [d, a, e, d * a, d * e, a * e].transpose();
        let alpha ~ Flat;
        let beta: [f64; 6] ~ Flat;
        switched ~ Bernoulli(logistic(alpha + Z.dot(beta)));
    }

    /// Radon in homes, with an intercept for each county, not centred.
    pub model Radon(
        J: usize,
        county_idx: [usize; N],
        log_uppm: [f64; N],
        floor_measure: [f64; N],
        log_radon: [f64; N],
    ) {
        let mu_alpha ~ Normal(0.0, 10.0);
        let sigma_alpha ~ HalfNormal(1.0);
        let alpha_raw: [f64; J] ~ Normal(0.0, 1.0);
        let beta: [f64; 2] ~ Normal(0.0, 10.0);
        let sigma_y ~ HalfNormal(1.0);
        let alpha = mu_alpha + sigma_alpha * alpha_raw;
        let mean = alpha[county_idx - 1] + beta[0] * log_uppm + beta[1] * floor_measure;
        log_radon ~ Normal(mean, sigma_y);
    }

    /// The answers of `J` people to `I` items: a two-parameter logistic model, centred.
    pub model Irt(y: [[bool; J]; I]) {
        let sigma_theta ~ HalfCauchy(2.0);
        let theta: [f64; J] ~ Normal(0.0, sigma_theta);
        let sigma_a ~ HalfCauchy(2.0);
        let a: [f64; I] ~ LogNormal(0.0, sigma_a);
        let mu_b ~ Normal(0.0, 5.0);
        let sigma_b ~ HalfCauchy(2.0);
        let b: [f64; I] ~ Normal(mu_b, sigma_b);
        y ~ Bernoulli(logistic((0..I).map(|i| a[i] * (theta - b[i]))));
    }

    /// GARCH(1, 1), with a flat prior over the stationary region.
    pub model Garch(y: [f64; T], sigma1: f64) {
        let mu ~ Flat;
        let alpha0 ~ Flat.above(0.0);
        let alpha1 ~ Flat.between(0.0, 1.0);
        let beta1 ~ Flat.between(0.0, 1.0 - alpha1);
        let mut variance = [sigma1.powi(2); T];
        for t in 1..T {
            variance[t] = alpha0 + alpha1 * (y[t - 1] - mu).powi(2) + beta1 * variance[t - 1];
        }
        y ~ Normal(mu, variance.sqrt());
    }

    /// A mixture of two normal components.
    pub model GaussianMixture(y: [f64; N]) {
        let mu: [f64; 2] ~ Normal(0.0, 2.0).ordered();
        let sigma: [f64; 2] ~ HalfNormal(2.0);
        let theta ~ Beta(5.0, 5.0);
        y ~ Mixture([theta, 1.0 - theta], [Normal(mu[0], sigma[0]), Normal(mu[1], sigma[1])]);
    }

    /// Counts whose log rate is a Gaussian process.
    pub model Gp(x: [f64; N], k: [u64; N]) {
        let rho ~ Gamma(25.0, 4.0);
        let alpha ~ HalfNormal(2.0);
        let f_tilde: [f64; N] ~ Normal(0.0, 1.0);
        let covariance = exp_quad_covariance(x, alpha, rho) + diagonal([1e-10; N]);
        pub let f = covariance.cholesky().dot(f_tilde);
        k ~ Poisson(f.exp());
    }

    /// Pelts of hares and lynxes, under the Lotka-Volterra equations.
    pub model LotkaVolterra(ts: [f64; N], y_init: [f64; 2], y: [[f64; 2]; N]) {
        let theta: [f64; 4] ~ Normal([1.0, 0.05, 1.0, 0.05], [0.5, 0.05, 0.5, 0.05]).above(0.0);
        let z_init: [f64; 2] ~ LogNormal(10.0_f64.ln(), 1.0);
        let sigma: [f64; 2] ~ LogNormal(-1.0, 1.0);
        let z = ode(
            |_, z| z * [theta[0] - theta[1] * z[1], theta[3] * z[0] - theta[2]],
            z_init,
            0.0,
            ts,
        )
        .tolerance(1e-5, 1e-3)
        .max_steps(500);
        y_init ~ LogNormal(z_init.ln(), sigma);
        y ~ LogNormal(z.ln(), [sigma; N]);
    }

    /// Traffic accidents by census tract, with spatial and independent effects.
    pub model Bym2(
        node1: [usize; N_edges],
        node2: [usize; N_edges],
        y: [u64; N],
        E: [f64; N],
        scaling_factor: f64,
    ) {
        let beta0 ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        let rho ~ Beta(0.5, 0.5);
        let theta: [f64; N] ~ Normal(0.0, 1.0);
        let phi: [f64; N] ~ Flat;
        factor(-0.5 * (phi[node1 - 1] - phi[node2 - 1]).powi(2).sum());
        factor(-0.5 * (phi.sum() / (0.001 * N as f64)).powi(2));
        let r = (1.0 - rho).sqrt() * theta + (rho / scaling_factor).sqrt() * phi;
        y ~ Poisson(E * (beta0 + sigma * r).exp());
    }
}
