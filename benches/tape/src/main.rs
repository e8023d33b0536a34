//! Times one value and gradient on probity's tape, on `aad` and on `reverse`.
//!
//! All three run the same source text, and their results are checked against a gradient written
//! by hand. Each crate keeps as much of its memory between calls as its interface allows.

use probity_autodiff::Float;
use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 200;

#[derive(Clone, Copy)]
enum Function<'a> {
    Rosenbrock,
    /// Rows of predictors, each with an outcome of 0 or 1.
    Logistic(&'a [(Vec<f64>, f64)]),
}

/// A macro, since the three number types share no trait.
macro_rules! evaluate {
    ($function:expr, $x:expr) => {
        match $function {
            Function::Rosenbrock => total($x.windows(2).map(|pair| {
                let (valley, offset) = (pair[1] - pair[0] * pair[0], pair[0] - 1.0);
                valley * valley * 100.0 + offset * offset
            })),
            Function::Logistic(rows) => total(rows.iter().map(|(predictors, outcome)| {
                let eta = total($x.iter().zip(predictors).map(|(&beta, &x)| beta * x));
                eta * *outcome - (eta.exp() + 1.0).ln()
            })),
        }
    };
}

fn total<T: std::ops::Add<Output = T>>(terms: impl Iterator<Item = T>) -> T {
    terms.reduce(|total, term| total + term).expect("every sum has a term")
}

fn by_hand(function: Function, x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.fill(0.0);
    match function {
        Function::Rosenbrock => {
            for i in 0..x.len() - 1 {
                let valley = x[i + 1] - x[i] * x[i];
                gradient[i] += 2.0 * (x[i] - 1.0) - 400.0 * valley * x[i];
                gradient[i + 1] += 200.0 * valley;
            }
        }
        Function::Logistic(rows) => {
            for (predictors, outcome) in rows {
                let eta: f64 = x.iter().zip(predictors).map(|(beta, x)| beta * x).sum();
                let residual = outcome - 1.0 / (1.0 + (-eta).exp());
                gradient.iter_mut().zip(predictors).for_each(|(slope, x)| *slope += residual * x);
            }
        }
    }
    evaluate!(function, x)
}

type Contender<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64;

fn compare(name: &str, function: Function, n: usize, calls: u32) {
    let mut tape = probity_autodiff::Tape::new();
    let ours: Contender = &mut |x, gradient| {
        let (value, slopes) = tape.gradient(|x| evaluate!(function, x), x);
        gradient.copy_from_slice(slopes);
        value
    };
    let tape = reverse::Tape::new();
    let reverse: Contender = &mut |x, gradient| {
        tape.clear();
        let inputs = tape.add_vars(x);
        let output = evaluate!(function, inputs);
        gradient.copy_from_slice(&output.grad()[..n]);
        output.val()
    };
    let x: Vec<f64> = (0..n).map(|i| 0.5 * (i as f64).cos()).collect();
    let (mut expected, mut gradient) = (vec![0.0; n], vec![0.0; n]);
    reverse(&x, &mut gradient);
    let nodes = tape.len();
    // This tape cannot be cleared, so it is given its full size at once.
    let aad: Contender = &mut |x, gradient| {
        let tape = aad::Tape::with_capacity(nodes);
        let inputs: Vec<_> = tape.create_variables_iter(x).collect();
        let output = evaluate!(function, inputs);
        let slopes = output.compute_gradients().expect("the output is on the tape");
        for (slope, found) in gradient.iter_mut().zip(slopes.get_gradients_iter(&inputs)) {
            *slope = found.expect("the input is on the tape");
        }
        output.value()
    };

    let value = by_hand(function, &x, &mut expected);
    let close = |a: &f64, b: &f64| (a - b).abs() <= 1e-10 * b.abs().max(1.0);
    let (mut contenders, mut best) = ([ours, aad, reverse], [f64::INFINITY; 3]);
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            gradient.fill(f64::NAN);
            assert!(close(&contender(&x, &mut gradient), &value), "{name}: wrong value");
            assert!(
                gradient.iter().zip(&expected).all(|(a, b)| close(a, b)),
                "{name}: wrong slope"
            );
            let start = Instant::now();
            for _ in 0..calls {
                black_box(contender(black_box(&x), &mut gradient));
            }
            *best = best.min(start.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
        }
    }
    let [ours, aad, reverse] = best;
    let lead = aad.min(reverse) / ours;
    println!("| {name} | {ours:.3} | {aad:.3} | {reverse:.3} | {lead:.1}x |");
}

fn main() {
    let row = |i: usize| {
        let predictors = (0..20).map(|j| ((i * 20 + j) as f64).powi(2).sin()).collect();
        (predictors, f64::from(i.is_multiple_of(3)))
    };
    let rows: Vec<_> = (0..1000).map(row).collect();
    println!("| Function | probity (µs) | aad (µs) | reverse (µs) | Lead over the faster |");
    println!("|---|--:|--:|--:|--:|");
    compare("Rosenbrock, n = 10", Function::Rosenbrock, 10, 1000);
    compare("Rosenbrock, n = 10,000", Function::Rosenbrock, 10_000, 2);
    compare("Logistic, 1,000 rows of 20", Function::Logistic(&rows), 20, 2);
}
