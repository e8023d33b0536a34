//! Time series, mixtures, Gaussian processes and differential equations, as commonly written.

probity::prob! {
    fn infection(state: [f64; 3], contact: f64, recovery: f64) -> [f64; 3] {
        let (caught, cured) = (contact * state[0] * state[1], recovery * state[1]);
        [-caught, caught - cured, cured]
    }

    fn random_walk(steps: usize, scale: f64) -> [f64; steps] {
        let change: [f64; steps] ~ Normal(0.0, scale);
        change.cumulative_sum()
    }

    fn noisy(y: [f64; n], mean: [f64; n]) {
        let sigma ~ HalfNormal(1.0);
        y ~ Normal(mean, sigma);
    }

    pub model Autoregression(y: [f64; n], K: usize) {
        let level ~ Normal(0.0, 1.0);
        let phi: [f64; K] ~ Normal(0.0, 0.5);
        let sigma ~ HalfNormal(1.0);
        for t in K..n {
            let mut mean = level;
            for k in 1..=K {
                mean += phi[k - 1] * y[t - k];
            }
            y[t] ~ Normal(mean, sigma);
        }
    }

    pub model SlicedAutoregression(y: [f64; n]) {
        let phi ~ Uniform(-1.0, 1.0);
        let lag: [f64; 2] ~ Normal(0.0, 0.5);
        if n >= 2 {
            y[1..] ~ Normal(phi * y[..n - 1], 1.0);
        }
        for t in 2..n {
            y[t] ~ Normal(lag.dot(y[t - 2..t]), 2.0);
        }
    }

    pub model Arma(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        let phi ~ Normal(0.0, 0.5).between(-1.0, 1.0);
        let theta ~ Uniform(-0.9, 0.9);
        let sigma ~ HalfCauchy(1.0);
        let mut error = 0.0;
        for t in 0..n {
            let previous = if t == 0 { mu } else { y[t - 1] };
            let forecast = mu + phi * previous + theta * error;
            y[t] ~ Normal(forecast, sigma);
            error = y[t] - forecast;
        }
    }

    pub model Volatility(y: [f64; n]) {
        let mu ~ Cauchy(0.0, 10.0);
        let phi ~ Uniform(-1.0, 1.0);
        let sigma ~ HalfCauchy(5.0);
        let h: [f64; n + 1];
        h[0] ~ Normal(mu, sigma / (1.0 - phi * phi).sqrt());
        for t in 1..=n {
            h[t] ~ Normal(mu + phi * (h[t - 1] - mu), sigma);
        }
        y ~ Normal(0.0, (h[1..] / 2.0).exp());
    }

    pub model VolatilityNotCentred(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        let phi ~ Beta(20.0, 1.5);
        let sigma ~ HalfNormal(1.0);
        let shock: [f64; n] ~ Normal(0.0, 1.0);
        let mut h = sigma * shock;
        if n > 0 {
            h[0] /= (1.0 - phi.powi(2)).sqrt();
        }
        for t in 1..n {
            h[t] += phi * h[t - 1];
        }
        h += mu;
        pub let volatility = (0.5 * h).exp();
        y ~ StudentT(5.0, 0.0, volatility);
    }

    pub model LocalLevel(gaps: [Option<f64>; n]) {
        let drift ~ HalfNormal(1.0);
        let mut level = 0.0;
        for t in 0..n {
            let next ~ Normal(level, drift);
            gaps[t] ~ Normal(next, 0.5);
            level = next;
        }
        pub let forecast = Normal(level, drift).draw();
    }

    pub model Seasonal(times: [f64; n], y: [f64; n]) {
        let step ~ HalfNormal(0.1);
        let trend = random_walk(n, step);
        let season: [f64; 4] ~ ZeroSumNormal(1.0);
        let wave ~ Normal(0.0, 1.0);
        let cycle = (2.0 * std::f64::consts::PI * times / 12.0).sin();
        noisy(y, trend + (0..n).map(|t| season[t % 4]) + wave * cycle);
    }

    pub model Kalman(gaps: [Option<f64>; n]) {
        let process ~ HalfNormal(1.0);
        let noise ~ HalfNormal(1.0);
        let (mut mean, mut variance) = (0.0, 10.0);
        for t in 0..n {
            variance += process * process;
            let total = variance + noise * noise;
            gaps[t] ~ Normal(mean, total.sqrt());
            if gaps[t].is_some() {
                let gain = variance / total;
                mean += gain * (gaps[t].unwrap_or(0.0) - mean);
                variance *= 1.0 - gain;
            }
        }
    }

    pub model MatrixKalman(Y: [[f64; 2]; n]) {
        let decay ~ Beta(2.0, 2.0);
        let noise ~ HalfNormal(1.0);
        let step = [[decay, 0.1], [0.0, decay]];
        let mut mean = [0.0, 0.0];
        let mut covariance = diagonal([1.0, 1.0]);
        for t in 0..n {
            mean = step.dot(mean);
            covariance = step.dot(covariance).dot(step.transpose()) + diagonal([0.5; 2]);
            let total = covariance + diagonal([noise; 2]);
            Y[t] ~ MvNormal(mean, total);
            let gain = total.solve(covariance).transpose();
            mean += gain.dot(Y[t] - mean);
            covariance -= gain.dot(covariance);
        }
    }

    pub model VectorAutoregression(Y: [[f64; d]; n]) {
        let weights: [[f64; d]; d] ~ Normal(0.0, 0.5);
        let scale: [f64; d] ~ HalfNormal(1.0);
        let root ~ LkjCholesky(d, 2.0);
        let factor_of_noise = diagonal(scale).dot(root);
        for t in 1..n {
            Y[t] ~ MvNormalCholesky(weights.dot(Y[t - 1]), factor_of_noise);
        }
    }

    pub model Learning(flag: [bool; n], treated: [bool; n]) {
        let rate ~ Beta(2.0, 2.0);
        let greed ~ Gamma(2.0, 1.0);
        let mut worth = [0.5; 2];
        for t in 0..n {
            flag[t] ~ BernoulliLogit(greed * (worth[1] - worth[0]));
            let chosen = flag[t] as usize;
            worth[chosen] += rate * (f64::from(treated[t]) - worth[chosen]);
        }
    }

    pub model Renewal(count: [u64; n]) {
        let growth ~ LogNormal(-0.5, 0.1);
        let delay ~ Dirichlet([3.0, 2.0, 1.0]);
        let mut cases = [1.0; n];
        for t in 1..n {
            let pressure = (0..t.min(3)).map(|lag| delay[lag] * cases[t - 1 - lag]).sum();
            cases[t] = 0.5 + logistic(growth) * pressure;
        }
        count ~ Poisson(cases);
    }

    pub model Recapture(flag: [bool; n]) {
        let survival ~ Beta(2.0, 2.0);
        let detection ~ Beta(2.0, 2.0);
        let mut unseen = [1.0; n + 1];
        for t in (0..n).rev() {
            unseen[t] = 1.0 - survival + survival * (1.0 - detection) * unseen[t + 1];
        }
        let mut last = 0;
        for t in 0..n {
            if flag[t] {
                last = t;
            }
        }
        for t in 0..last {
            flag[t] ~ Bernoulli(detection);
        }
        factor(last as f64 * survival.ln() + unseen[last].ln());
    }

    pub model ChangePoint(count: [u64; n]) {
        let rate: [f64; 2] ~ Exponential(0.5);
        let early = [0.0].concat(Poisson(rate[0]).ln_pdf(count).cumulative_sum());
        let late = [0.0].concat(Poisson(rate[1]).ln_pdf(count).cumulative_sum());
        let ln_joint = early + late[n] - late;
        factor(ln_joint.ln_sum_exp());
        pub let when = Categorical(ln_joint.softmax()).draw();
    }

    pub model Clusters(K: usize, y: [f64; n]) {
        let weights ~ Dirichlet([1.0; K]);
        let mean: [f64; K] ~ Normal(0.0, 3.0).ordered();
        let sd: [f64; K] ~ LogNormal(0.0, 1.0);
        y ~ Mixture(weights, |k| Normal(mean[k], sd[k]));
        pub let membership = (0..n).map(|i| (weights.ln() + Normal(mean, sd).ln_pdf(y[i])).softmax());
    }

    pub model ClustersByHand(K: usize, y: [f64; n]) {
        let stick: [f64; K - 1] ~ Beta(1.0, 2.0);
        let mean: [f64; K] ~ Normal(0.0, 3.0);
        let mut weights = [0.0; K];
        let mut rest = 1.0;
        for k in 0..K - 1 {
            weights[k] = stick[k] * rest;
            rest *= 1.0 - stick[k];
        }
        weights[K - 1] = rest;
        for i in 0..n {
            let mut terms = weights.ln();
            for k in 0..K {
                terms[k] += Normal(mean[k], 1.0).ln_pdf(y[i]);
            }
            factor(terms.ln_sum_exp());
        }
    }

    pub model VectorClusters(Y: [[f64; d]; n]) {
        let weights ~ Dirichlet([2.0, 2.0]);
        let centre: [[f64; d]; 2] ~ Normal(0.0, 2.0);
        let spread ~ HalfNormal(1.0);
        Y ~ Mixture(weights, |k| MvNormal(centre[k], diagonal([spread; d])));
    }

    pub model Outliers(x: [f64; n], y: [f64; n]) {
        let slope ~ Mixture([0.5, 0.5], [Normal(0.0, 0.1), Normal(0.0, 2.0)]);
        let gate ~ Normal(0.0, 1.0);
        for i in 0..n {
            let wild = logistic(gate * x[i]);
            y[i] ~ Mixture([1.0 - wild, wild], [Normal(slope * x[i], 0.5), Cauchy(0.0, 5.0)]);
        }
    }

    pub model Topics(K: usize, J: usize, group: [Index<documents>; n], position: [usize; n]) {
        let topics: [[f64; K]; documents] ~ Dirichlet([1.0; K]);
        let words: [[f64; J]; K] ~ Dirichlet([0.5; J]);
        for i in 0..n {
            position[i] ~ Mixture(topics[group[i]], |k| Categorical(words[k]));
        }
    }

    pub model Regimes(K: usize, x: [f64; n], y: [f64; n], count: [u64; n]) {
        let initial ~ Dirichlet([1.0; K]);
        let transition: [[f64; K]; K] ~ Dirichlet([2.0; K]);
        let slope: [f64; K] ~ Normal(0.0, 1.0);
        let rate: [f64; K] ~ Gamma(2.0, 1.0).ordered();
        (y, count) ~ HiddenMarkov(initial, transition, |t, k| (Normal(slope[k] * x[t], 1.0), Poisson(rate[k])));
    }

    pub model StickyRegimes(gaps: [Option<f64>; n]) {
        let stay: [f64; 2] ~ Beta(8.0, 2.0);
        let sd: [f64; 2] ~ HalfNormal(1.0).ordered();
        let transition = [[stay[0], 1.0 - stay[0]], [1.0 - stay[1], stay[1]]];
        let series = HiddenMarkov([0.5, 0.5], transition, |_t, k| Normal(0.0, sd[k]));
        gaps ~ series;
        pub let state = series.state_probabilities(gaps);
    }

    pub model ForwardByHand(y: [f64; n]) {
        let transition: [[f64; 2]; 2] ~ Dirichlet([2.0, 2.0]);
        let mean: [f64; 2] ~ Normal(0.0, 1.0);
        let mut ln_state = [0.5_f64.ln(); 2];
        for t in 0..n {
            ln_state = (0..2).map(|k| {
                (ln_state + transition.column(k).ln()).ln_sum_exp() + Normal(mean[k], 1.0).ln_pdf(y[t])
            });
        }
        factor(ln_state.ln_sum_exp());
    }

    pub model MarginalProcess(knots: [f64; m], heights: [f64; m]) {
        let length ~ InverseGamma(5.0, 5.0);
        let size ~ HalfNormal(1.0);
        let noise ~ HalfNormal(1.0);
        let kernel = (0..m).map(|i| (0..m).map(|j| {
            let near = size.powi(2) * (-0.5 * ((knots[i] - knots[j]) / length).powi(2)).exp();
            if i == j { near + noise.powi(2) } else { near }
        }));
        heights ~ MvNormal([0.0; m], kernel);
        pub let fitted = heights - noise.powi(2) * kernel.solve(heights);
    }

    pub model ProcessByHand(knots: [f64; m], heights: [f64; m]) {
        let length ~ LogNormal(0.0, 0.5);
        let period ~ LogNormal(1.0, 0.5);
        let mut kernel = matern32_covariance(knots, 1.0, length) + periodic_covariance(knots, 0.5, 1.0, period);
        for i in 0..m {
            kernel[i][i] += 0.1;
        }
        let white = kernel.cholesky().solve_lower(heights);
        factor(-0.5 * white.dot(white) - 0.5 * kernel.ln_det());
    }

    pub model TriangularProcess(knots: [f64; m], position: [usize; n], flag: [bool; n]) {
        let length ~ Gamma(4.0, 4.0);
        let mut kernel = [[0.0; m]; m];
        for i in 0..m {
            kernel[i][i] = 1.01;
            for j in 0..i {
                kernel[i][j] = (-(knots[i] - knots[j]).abs() / length).exp();
                kernel[j][i] = kernel[i][j];
            }
        }
        let f ~ MvNormalCholesky([0.0; m], kernel.cholesky());
        flag ~ Bernoulli(logistic(f[position]));
    }

    pub model Epidemic(times: [f64; n], count: [u64; n]) {
        let contact ~ LogNormal(0.0, 0.5);
        let recovery ~ LogNormal(-1.0, 0.5);
        let first ~ Beta(1.0, 20.0);
        let path = ode(|_t, state| infection(state, contact, recovery), [1.0 - first, first, 0.0], 0.0, times)
            .tolerance(1e-10, 1e-10);
        count ~ NegativeBinomial(0.1 + 20.0 * path.column(1), 5.0);
        pub let reproduction = contact / recovery;
    }

    pub model Pharmacokinetics(J: usize, knots: [f64; m], heights: [f64; m]) {
        let typical ~ Normal(0.0, 0.5);
        let absorption ~ LogNormal(0.0, 0.5);
        for patient in 0..J {
            let clearance ~ LogNormal(typical, 0.3);
            let amount = ode(
                |t, z| {
                    let [gut, blood] = z;
                    [-absorption * gut, absorption * gut - clearance * blood + 0.1 * t.sin()]
                },
                [1.0 + patient as f64, 0.0],
                0.0,
                knots,
            )
            .tolerance(1e-10, 1e-10);
            for k in 0..m {
                heights[k] ~ Normal(amount[k][1], 0.5);
            }
        }
    }

    pub model Ragged(J: usize, parent: [usize; J], heights: [f64; m]) {
        let mean: [f64; J] ~ Normal(0.0, 1.0);
        let mut start = 0;
        for j in 0..J {
            heights[start..start + parent[j]] ~ Normal(mean[j], 1.0);
            start += parent[j];
        }
    }

    pub model Abundance(count: [u64; n]) {
        let rate ~ Gamma(2.0, 0.5);
        let detection ~ Beta(2.0, 2.0);
        for i in 0..n {
            count[i] ~ Custom(|seen| {
                (seen..seen + 10)
                    .map(|present| Poisson(rate).ln_pdf(present) + Binomial(present, detection).ln_pdf(seen))
                    .ln_sum_exp()
            });
        }
    }
}
