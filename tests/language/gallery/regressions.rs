//! Regressions and hierarchies, as they are commonly written for Stan and PyMC.

probity::prob! {
    const PRIOR_SD: f64 = 2.5;
    const LEVELS: usize = 3;

    fn standardised(x: [f64; n]) -> [f64; n] {
        (x - x.mean()) / x.sd()
    }

    fn group_effects(count: usize) -> [f64; count] {
        let scale ~ HalfNormal(1.0);
        let raw: [f64; count] ~ Normal(0.0, 1.0);
        scale * raw
    }

    fn horseshoe(k: usize, global: f64) -> [f64; k] {
        let local: [f64; k] ~ HalfCauchy(1.0);
        let raw: [f64; k] ~ Normal(0, 1);
        raw * local * global
    }

    pub model Robust(X: [[f64; k]; n], y: [f64; n]) {
        let alpha ~ StudentT(3, 0, PRIOR_SD);
        let beta: [f64; k] ~ Laplace(0.0, PRIOR_SD);
        let nu ~ Gamma(2.0, 0.1).above(1.0);
        let sigma ~ Exponential(1.0);
        for i in 0..n {
            y[i] ~ StudentT(nu, alpha + X[i].dot(beta), sigma);
        }
        pub let replicate = StudentT(nu, alpha + X.dot(beta), sigma).draw();
        pub let pointwise = StudentT(nu, alpha + X.dot(beta), sigma).ln_pdf(y);
    }

    pub model Sparse(X: [[f64; k]; n], y: [f64; n]) {
        let tau ~ HalfStudentT(3.0, 0.5);
        pub let beta = horseshoe(k, tau);
        let sigma ~ InverseGamma(2.0, 1.0);
        y ~ Normal(X.dot(beta), sigma.sqrt());
    }

    pub model Crossed(group: [Index<groups>; n], item: [Index<items>; n], x: [f64; n], flag: [bool; n]) {
        let by_group = group_effects(groups);
        let by_item = group_effects(items);
        let slope ~ Normal(0.0, 1.0);
        flag ~ BernoulliLogit(by_group[group] + by_item[item] + slope * x);
    }

    pub model Nested(K: usize, J: usize, parent: [usize; J], position: [usize; n], y: [f64; n]) {
        let top_sd ~ HalfNormal(1.0);
        let middle_sd ~ HalfNormal(1.0);
        let top: [f64; K] ~ Normal(0.0, top_sd);
        let middle: [f64; J] ~ Normal(top[parent], middle_sd);
        y ~ Normal(middle[position], 1.0);
    }

    pub model CorrelatedSlopes(group: [Index<groups>; n], x: [f64; n], y: [f64; n]) {
        let mean: [f64; 2] ~ Normal(0.0, 5.0);
        let scale: [f64; 2] ~ Exponential(1.0);
        let root ~ LkjCholesky(2, 2.0);
        let effect: [[f64; 2]; groups] ~ MvNormalCholesky(mean, diagonal(scale).dot(root));
        let sigma ~ Exponential(1.0);
        for i in 0..n {
            y[i] ~ Normal(effect[group[i]][0] + effect[group[i]][1] * x[i], sigma);
        }
        pub let correlation = root.dot(root.transpose())[0][1];
    }

    pub model CorrelatedSlopesNotCentred(group: [Index<groups>; n], X: [[f64; k]; n], y: [f64; n]) {
        let scale: [f64; k] ~ HalfNormal(1.0);
        let root: [[f64; k]; k] ~ LkjCholesky(k, 1.5);
        let raw: [[f64; k]; groups] ~ Normal(0.0, 1.0);
        let effect = (0..groups).map(|j| scale * root.dot(raw[j]));
        for i in 0..n {
            y[i] ~ Normal(X[i].dot(effect[group[i]]), 0.5);
        }
    }

    pub model Ordinal(x: [f64; n], category: [usize; n]) {
        let cutpoints: [f64; LEVELS - 1] ~ Normal(0.0, 3.0).ordered();
        let slope ~ Normal(0.0, 1.0);
        category ~ OrderedLogistic(slope * x, cutpoints);
    }

    pub model OrderedProbit(K: usize, x: [f64; n], category: [usize; n]) {
        let cut: [f64; K - 1] ~ Flat.ordered();
        let slope ~ Normal(0.0, 1.0);
        for i in 0..n {
            let eta = slope * x[i];
            let mut p = [0.0; K];
            p[0] = 1.0 - normal_cdf(eta - cut[0]);
            for k in 1..K - 1 {
                p[k] = normal_cdf(eta - cut[k - 1]) - normal_cdf(eta - cut[k]);
            }
            p[K - 1] = normal_cdf(eta - cut[K - 2]);
            category[i] ~ Categorical(p);
        }
    }

    pub model Softmax(K: usize, X: [[f64; k]; n], category: [usize; n]) {
        let beta: [[f64; k]; K - 1] ~ Normal(0.0, 2.0);
        for i in 0..n {
            category[i] ~ Categorical([0.0].concat(beta.dot(X[i])).softmax());
        }
    }

    pub model SoftmaxOnMatrices(K: usize, X: [[f64; k]; n], category: [usize; n]) {
        let beta: [[f64; K]; k] ~ Normal(0.0, 2.0);
        category ~ CategoricalLogit(X.dot(beta));
    }

    pub model Monotonic(K: usize, category: [usize; n], y: [f64; n]) {
        let steps ~ Dirichlet([2.0; K - 1]);
        let size ~ Normal(0.0, 1.0);
        let level = [0.0].concat(steps.cumulative_sum());
        y ~ Normal(size * level[category], 1.0);
    }

    pub model Counts(x: [f64; n], exposure: [f64; n], count: [u64; n]) {
        let beta: [f64; 2] ~ Normal(0.0, 1.0);
        let dispersion ~ Gamma(2.0, 0.5);
        let none ~ Beta(1.0, 3.0);
        for i in 0..n {
            let mean = (beta[0] + beta[1] * x[i] + exposure[i].ln()).exp();
            count[i] ~ NegativeBinomial(mean, dispersion).zero_inflated(none);
        }
    }

    pub model Hurdle(x: [f64; n], count: [u64; n]) {
        let [a, b] = { let both: [f64; 2] ~ Normal(0.0, 1.0); both };
        count ~ Poisson((a * x).exp()).hurdle(logistic(b * x));
    }

    pub model Proportions(trials: [u64; n], count: [u64; n]) {
        let mean ~ Uniform(0.0, 1.0);
        let strength ~ Pareto(1.0, 1.5);
        for i in 0..n {
            let rate ~ Beta(mean * strength, (1.0 - mean) * strength);
            count[i] ~ Binomial(trials[i], rate);
        }
    }

    pub model BetaRegression(x: [f64; n], share: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        let precision ~ LogNormal(1.0, 1.0);
        let mean = logistic(slope * x);
        share ~ Beta(mean * precision, (1.0 - mean) * precision);
    }

    pub model Probit(x: [f64; n], treated: [bool; n], flag: [bool; n]) {
        let beta: [f64; 3] ~ Normal(0.0, 1.0);
        for i in 0..n {
            let effect = if treated[i] { beta[1] } else { 0.0 };
            flag[i] ~ Bernoulli(normal_cdf(beta[0] + effect + beta[2] * x[i] * treated[i] as u8 as f64));
        }
    }

    pub model Football(group: [Index<teams>; n], item: [Index<teams>; n], count: [u64; n], trials: [u64; n]) {
        let home ~ Normal(0.0, 1.0);
        let spread ~ HalfNormal(1.0);
        let attack: [f64; teams + 1] ~ ZeroSumNormal(spread);
        let defence: [f64; teams] ~ Normal(0.0, 0.5);
        for i in 0..n {
            count[i] ~ PoissonLog(home + attack[group[i] as usize] - defence[item[i]]);
            trials[i] ~ PoissonLog(attack[item[i] as usize] - defence[group[i]]);
        }
    }

    pub model Survival(x: [f64; n], exposure: [f64; n], flag: [bool; n]) {
        let shape ~ Gamma(2.0, 2.0);
        let beta: [f64; 2] ~ Normal(0.0, 1.0);
        exposure ~ Weibull(shape, (beta[0] + beta[1] * x).exp()).right_censored(!flag);
    }

    pub model SurvivalByHand(x: [f64; n], exposure: [f64; n], flag: [bool; n]) {
        let slope ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        for i in 0..n {
            let lifetime = LogNormal(slope * x[i], sigma);
            if flag[i] {
                exposure[i] ~ lifetime;
            } else {
                factor(lifetime.ln_survival(exposure[i]));
            }
        }
    }

    pub model Tobit(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        let seen = y.max(0.0);
        seen ~ Normal(slope * x, sigma).left_censored(y <= 0.0);
    }

    pub model MissingPredictor(gaps: [Option<f64>; n], y: [f64; n]) {
        let centre ~ Normal(0.0, 1.0);
        let spread ~ HalfNormal(1.0);
        let x ~ Normal(centre, spread).given(gaps);
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * x, 1.0);
    }

    pub model MeasurementError(x: [f64; n], exposure: [f64; n], gaps: [Option<f64>; n]) {
        let truth: [f64; n] ~ Normal(0.0, 2.0);
        x ~ Normal(truth, exposure);
        let slope ~ Normal(0.0, 1.0);
        gaps ~ Normal(slope * truth, 1.0);
    }

    pub model Polynomial(x: [f64; n], y: [f64; n]) {
        let beta: [f64; 4] ~ Normal(0.0, 1.0);
        let noise: [f64; 2] ~ Normal(0.0, 0.3);
        let z = if n > 1 { standardised(x) } else { x };
        for i in 0..n {
            let mean = (0..4).map(|k| beta[k] * z[i].powi(k as i32)).sum::<f64>();
            y[i] ~ Normal(mean, (noise[0] + noise[1] * z[i]).exp());
        }
    }

    pub model BrokenStick(x: [f64; n], y: [f64; n]) {
        let knot ~ Uniform(-1.0, 1.0);
        let slopes: [f64; 2] ~ Normal(0.0, 1.0);
        for i in 0..n {
            let mean = if x[i] < knot { slopes[0] * (x[i] - knot) } else { slopes[1] * (x[i] - knot) };
            y[i] ~ Normal(mean, 1.0);
        }
    }

    pub model DoseResponse(exposure: [f64; n], y: [f64; n]) {
        let top ~ Normal(1.0, 1.0);
        let half ~ LogNormal(0.0, 1.0);
        let hill ~ Normal(1.0, 0.5).between(0.5, 4.0);
        let response = |dose| top * dose.powf(hill) / (half.powf(hill) + dose.powf(hill));
        y ~ Normal(exposure.map(response), 0.5);
        pub let at_one = response(1.0);
    }

    pub model Quantile(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        let scale ~ HalfNormal(1.0);
        for i in 0..n {
            y[i] ~ Custom(|y| {
                let error = (y - slope * x[i]) / scale;
                (0.9 * 0.1 / scale).ln() - (0.9 * error).max(-0.1 * error)
            });
        }
    }

    pub model Factors(Y: [[f64; d]; n]) {
        let loading: [f64; d] ~ Normal(0.0, 1.0);
        let noise: [f64; d] ~ HalfNormal(1.0);
        let shared = (0..d).map(|i| (0..d).map(|j| loading[i] * loading[j]));
        Y ~ MvNormal([0.0; d], shared + diagonal(noise.powi(2)));
    }

    pub model Precision(Y: [[f64; d]; n]) {
        let covariance ~ Wishart(d as f64 + 2.0, diagonal([1.0; d]));
        let mean ~ MvNormal([0.0; d], covariance / 0.1);
        for row in Y {
            row ~ MvStudentT(4.0, mean, covariance);
        }
    }

    pub model Compositions(tallies: [[u64; K]; n]) {
        let strength ~ Exponential(0.1);
        let centre: [f64; K] ~ Dirichlet([1.0; K]);
        let shares: [[f64; K]; n] ~ Dirichlet(strength * centre);
        for i in 0..n {
            tallies[i] ~ Multinomial(tallies[i].sum(), shares[i]);
        }
    }

    pub model Directions(x: [f64; n]) {
        let heading ~ VonMises(0.0, 0.1);
        let kappa ~ Gamma(2.0, 1.0);
        x ~ VonMises(heading, kappa);
    }

    pub model Iterators(x: [f64; n], y: [f64; n], gaps: [Option<f64>; n]) {
        let slope ~ Normal(0.0, 1.0);
        for (i, value) in x.iter().enumerate() {
            y[i] ~ Normal(slope * value, 1.0);
        }
        let loss: f64 = x.iter().zip(y.iter()).map(|(a, b)| (a * slope - b).powi(2)).sum();
        factor(-0.01 * loss);
        for i in 0..gaps.len() {
            if gaps[i].is_some() {
                factor(0.1 * slope * gaps[i].unwrap());
            }
            if let Some(value) = gaps[i] {
                value ~ Normal(slope, 2.0);
            }
        }
    }
}
