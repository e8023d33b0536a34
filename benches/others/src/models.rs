//! Each model is parametrised as its Stan program is.

probity::prob! {
    /// Overdispersed counts with two crossed effects.
    pub model Crossed(G: usize, H: usize, g: [usize; n], h: [usize; n], x: [f64; n], y: [u64; n]) {
        let mu ~ Normal(0.0, 5.0);
        let beta ~ Normal(0.0, 2.0);
        let sd_a ~ HalfNormal(1.0);
        let sd_b ~ HalfNormal(1.0);
        let a: [f64; G] ~ Normal(0.0, sd_a);
        let b: [f64; H] ~ Normal(0.0, sd_b);
        let phi ~ Gamma(2.0, 0.1);
        for i in 0..n {
            y[i] ~ NegativeBinomialLog(mu + a[g[i] - 1] + b[h[i] - 1] + beta * x[i], phi);
        }
    }

    /// Ordinal regression.
    pub model Ordinal(K: usize, x: [[f64; p]; n], y: [usize; n]) {
        let beta: [f64; p] ~ Normal(0.0, 2.0);
        let cuts: [f64; K - 1] ~ Normal(0.0, 3.0).ordered();
        let level = y - 1;
        for i in 0..n {
            level[i] ~ OrderedLogistic(x[i].dot(beta), cuts);
        }
    }

    /// Stochastic volatility, not centred.
    pub model Volatility(y: [f64; n]) {
        let mu ~ Normal(0.0, 5.0);
        let phi ~ Uniform(-1.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        let z: [f64; n] ~ Normal(0.0, 1.0);
        let mut h = [0.0; n];
        h[0] = sigma * z[0] / (1.0 - phi * phi).sqrt();
        for t in 1..n {
            h[t] = phi * h[t - 1] + sigma * z[t];
        }
        y ~ Normal(0.0, ((mu + h) / 2.0).exp());
    }

    /// Softmax regression.
    pub model Softmax(K: usize, x: [[f64; p]; n], y: [usize; n]) {
        let beta: [[f64; p]; K] ~ Normal(0.0, 1.0);
        let class = y - 1;
        for i in 0..n {
            class[i] ~ CategoricalLogit(beta.dot(x[i]));
        }
    }

    /// Weibull survival times, some of them censored.
    pub model Survival(x: [[f64; p]; n], time: [f64; n], censored: [bool; n]) {
        let mu ~ Normal(0.0, 5.0);
        let beta: [f64; p] ~ Normal(0.0, 2.0);
        let shape ~ Gamma(2.0, 1.0);
        time ~ Weibull(shape, (mu + x.dot(beta)).exp()).right_censored(censored);
    }

    /// Correlated intercepts and slopes, not centred.
    pub model Slopes(G: usize, g: [usize; n], x: [f64; n], y: [f64; n]) {
        let mu: [f64; 2] ~ Normal(0.0, 5.0);
        let tau: [f64; 2] ~ HalfNormal(2.0);
        let L: [[f64; 2]; 2] ~ LkjCholesky(2, 2.0);
        let z: [[f64; 2]; G] ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(2.0);
        let effect = (0..G).map(|j| mu + tau * L.dot(z[j]));
        for i in 0..n {
            y[i] ~ Normal(effect[g[i] - 1][0] + effect[g[i] - 1][1] * x[i], sigma);
        }
    }
}
