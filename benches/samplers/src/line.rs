// One program, which `main.rs` includes after the imports of each library.

pub fn line(x: Vec<f64>, y: Vec<f64>) -> impl Fn() -> Model<(f64, f64)> {
    move || {
        let x = x.clone();
        let y = y.clone();
        prob! {
            let a <- sample(addr!("slope"), Normal::new(0.0, 2.5).unwrap());
            let b <- sample(addr!("intercept"), Normal::new(0.0, 2.5).unwrap());
            let _obs <- plate!(i in 0..x.len() => {
                observe(addr!("y", i), Normal::new(a * x[i] + b, 0.8).unwrap(), y[i])
            });
            pure((a, b))
        }
    }
}

/// Four chains, with both parameters read back from their traces.
pub fn chains(seed: u64) -> crate::Chains {
    let (mut rng, model) = (StdRng::seed_from_u64(seed), line(crate::X.into(), crate::Y.into()));
    let chains = [(); 4].map(|()| adaptive_mcmc_chain(&mut rng, &model, 5000, 1000));
    [addr!("slope"), addr!("intercept")].map(|address| {
        let values = |chain: &Vec<(_, Trace)>| {
            chain.iter().filter_map(|(_, trace)| trace.get_f64(&address)).collect()
        };
        chains.iter().map(values).collect()
    })
}
