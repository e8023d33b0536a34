probity::prob! {
    model Example(times: [f64; n], y: [f64; n]) {
        let rate ~ Exponential(1.0);
        let z = ode(|t, z| [-rate * z[0]], [1.0, 0.0], 0.0, times);
        y ~ Normal(z.column(0), 1.0);
    }
}

fn main() {}
