//! A line in do-notation, by four chains of adaptive Metropolis.

use probity::monadic::*;

fn line(x: Vec<f64>, y: Vec<f64>) -> impl Fn() -> Model<(f64, f64)> {
    move || {
        prob! {
            let a <- sample(addr!("slope"), Normal::new(0.0, 2.5).unwrap());
            let b <- sample(addr!("intercept"), Normal::new(0.0, 2.5).unwrap());
            plate!(i in 0..x.len() => {
                observe(addr!("y", i), Normal::new(a * x[i] + b, 0.8).unwrap(), y[i])
            });
            pure((a, b))
        }
    }
}

fn main() {
    let (mut rng, noise) = (StdRng::seed_from_u64(1), Normal::new(0.0, 0.8).unwrap());
    let x: Vec<f64> = (0..12).map(|i| 0.4 * f64::from(i) - 2.0).collect();
    let y = x.iter().map(|x| 2.0 * x - 0.5 + noise.sample(&mut rng)).collect();
    let model = line(x, y);
    let mut chain = || adaptive_mcmc_chain(&mut rng, &model, 2000, 500).into_iter();
    let chains: [Vec<Trace>; 4] = [(); 4].map(|()| chain().map(|(_, trace)| trace).collect());
    for address in [addr!("slope"), addr!("intercept")] {
        let first = extract_f64_values(&chains[0], &address);
        let mean = first.iter().sum::<f64>() / first.len() as f64;
        let (ess, r_hat) = (effective_sample_size_mcmc(&first), r_hat_f64(&chains, &address));
        println!("{address}: mean {mean:.2} and ESS {ess:.0} in one chain; R-hat {r_hat:.3}");
    }
}
