//! Twelve posteriors from posteriordb, written with loops. Arguments are named as in its data files.

probity::prob! {
    /// Coaching effects in eight schools, not centred.
    pub model EightSchools(y: [f64; J], sigma: [f64; J]) {
        let mu ~ Normal(0.0, 5.0);
        let tau ~ HalfCauchy(5.0);
        let theta_trans: [f64; J] ~ Normal(0.0, 1.0);
        pub let theta = (0..J).map(|j| mu + tau * theta_trans[j]);
        for j in 0..J {
            y[j] ~ Normal(theta[j], sigma[j]);
        }
    }

    /// Children's test scores: a regression with an interaction, on predictors that are not centred.
    pub model Kidiq(kid_score: [f64; N], mom_hs: [f64; N], mom_iq: [f64; N]) {
        let beta: [f64; 4] ~ Flat;
        let sigma ~ HalfCauchy(2.5);
        for n in 0..N {
            let mean = beta[0]
                + beta[1] * mom_hs[n]
                + beta[2] * mom_iq[n]
                + beta[3] * mom_hs[n] * mom_iq[n];
            kid_score[n] ~ Normal(mean, sigma);
        }
    }

    /// Diamond prices on correlated predictors. The first column of `X` is all ones.
    pub model Diamonds(Y: [f64; N], X: [[f64; K]; N]) {
        let means = (0..K - 1).map(|k| X.column(k + 1).mean());
        let b: [f64; K - 1] ~ Normal(0.0, 1.0);
        let Intercept ~ StudentT(3.0, 8.0, 10.0);
        let sigma ~ HalfStudentT(3.0, 10.0);
        for n in 0..N {
            let mut mean = Intercept;
            for k in 0..K - 1 {
                mean += (X[n][k + 1] - means[k]) * b[k];
            }
            Y[n] ~ Normal(mean, sigma);
        }
    }

    /// Whether households switched wells: a logistic regression with interactions.
    pub model Wells(switched: [bool; N], dist: [f64; N], arsenic: [f64; N], educ: [f64; N]) {
        let d = (dist - dist.mean()) / 100.0;
        let a = arsenic - arsenic.mean();
        let e = (educ - educ.mean()) / 4.0;
        let alpha ~ Flat;
        let beta: [f64; 6] ~ Flat;
        for n in 0..N {
            let z = [d[n], a[n], e[n], d[n] * a[n], d[n] * e[n], a[n] * e[n]];
            switched[n] ~ Bernoulli(logistic(alpha + z.dot(beta)));
        }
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
        let alpha = (0..J).map(|j| mu_alpha + sigma_alpha * alpha_raw[j]);
        for n in 0..N {
            let mean =
                alpha[county_idx[n] - 1] + beta[0] * log_uppm[n] + beta[1] * floor_measure[n];
            log_radon[n] ~ Normal(mean, sigma_y);
        }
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
        for i in 0..I {
            for j in 0..J {
                y[i][j] ~ Bernoulli(logistic(a[i] * (theta[j] - b[i])));
            }
        }
    }

    /// GARCH(1, 1), with a flat prior over the stationary region.
    pub model Garch(y: [f64; T], sigma1: f64) {
        let mu ~ Flat;
        let alpha0 ~ Flat.above(0.0);
        let alpha1 ~ Flat.between(0.0, 1.0);
        let beta1 ~ Flat.between(0.0, 1.0 - alpha1);
        let mut variance = sigma1.powi(2);
        for t in 0..T {
            y[t] ~ Normal(mu, variance.sqrt());
            variance = alpha0 + alpha1 * (y[t] - mu).powi(2) + beta1 * variance;
        }
    }

    /// A hidden Markov model with two states.
    pub model Hmm(y: [f64; N]) {
        let theta1: [f64; 2] ~ Dirichlet([1.0, 1.0]);
        let theta2: [f64; 2] ~ Dirichlet([1.0, 1.0]);
        let mu: [f64; 2] ~ Normal([3.0, 10.0], 1.0).above(0.0).ordered();
        y ~ HiddenMarkov([0.5, 0.5], [theta1, theta2], |_, k| Normal(mu[k], 1.0));
    }

    /// A mixture of two normal components.
    pub model GaussianMixture(y: [f64; N]) {
        let mu: [f64; 2] ~ Normal(0.0, 2.0).ordered();
        let sigma: [f64; 2] ~ HalfNormal(2.0);
        let theta ~ Beta(5.0, 5.0);
        for n in 0..N {
            y[n] ~ Mixture([theta, 1.0 - theta], |k| Normal(mu[k], sigma[k]));
        }
    }

    /// Counts whose log rate is a Gaussian process.
    pub model Gp(x: [f64; N], k: [u64; N]) {
        let rho ~ Gamma(25.0, 4.0);
        let alpha ~ HalfNormal(2.0);
        let f_tilde: [f64; N] ~ Normal(0.0, 1.0);
        let mut covariance = [[0.0; N]; N];
        for i in 0..N {
            for j in 0..N {
                covariance[i][j] =
                    alpha.powi(2) * (-(x[i] - x[j]).powi(2) / (2.0 * rho.powi(2))).exp();
            }
            covariance[i][i] += 1e-10;
        }
        pub let f = covariance.cholesky().dot(f_tilde);
        for i in 0..N {
            k[i] ~ Poisson(f[i].exp());
        }
    }

    /// Pelts of hares and lynxes, under the Lotka-Volterra equations.
    pub model LotkaVolterra(ts: [f64; N], y_init: [f64; 2], y: [[f64; 2]; N]) {
        let theta: [f64; 4] ~ Normal([1.0, 0.05, 1.0, 0.05], [0.5, 0.05, 0.5, 0.05]).above(0.0);
        let z_init: [f64; 2] ~ LogNormal(10.0_f64.ln(), 1.0);
        let sigma: [f64; 2] ~ LogNormal(-1.0, 1.0);
        let z = ode(
            |_, z| [z[0] * (theta[0] - theta[1] * z[1]), z[1] * (theta[3] * z[0] - theta[2])],
            z_init,
            0.0,
            ts,
        )
        .tolerance(1e-5, 1e-3)
        .max_steps(500);
        for k in 0..2 {
            y_init[k] ~ LogNormal(z_init[k].ln(), sigma[k]);
            for n in 0..N {
                y[n][k] ~ LogNormal(z[n][k].ln(), sigma[k]);
            }
        }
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
        for e in 0..N_edges {
            factor(-0.5 * (phi[node1[e] - 1] - phi[node2[e] - 1]).powi(2));
        }
        factor(-0.5 * (phi.sum() / (0.001 * N as f64)).powi(2));
        for n in 0..N {
            let r = (1.0 - rho).sqrt() * theta[n] + (rho / scaling_factor).sqrt() * phi[n];
            y[n] ~ Poisson(E[n] * (beta0 + sigma * r).exp());
        }
    }
}
