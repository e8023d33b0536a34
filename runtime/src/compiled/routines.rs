//! Runs the graph's coarse operations, for emitted code and for the interpreter alike.
//!
//! Operands are as `Routine` and `Call` describe them, in slices that may be longer than needed.

use probity_autodiff::DenseMatrix;
use probity_autodiff::graph::{Routine, Transform};
use probity_distributions::generic::{Bounds, Constraint, Family, Value};
use probity_kernels::{self as kernels, Column, Scratch, ode};

/// The most arguments that a family takes.
const MOST_ARGUMENTS: usize = 4;

/// What the routines keep between calls. Those that a gradient runs allocate only until it is warm.
#[derive(Default)]
pub struct Routines {
    /// How many ODE solves have failed.
    pub failed_solves: u64,
    scratch: Scratch,
    records: Vec<ode::Record>,
    #[cfg(feature = "stiff")]
    stiff_records: Vec<ode::stiff::Record>,
}

impl Routines {
    /// Runs any routine but an ODE or a draw.
    #[inline]
    pub fn call(
        &mut self,
        routine: Routine,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
    ) {
        let (size, scratch) = (|k: usize| scalars[k] as usize, &mut self.scratch);
        match (routine, inputs, outputs) {
            (Routine::MatrixProduct, [a, b], [out]) => {
                kernels::product(size(0), size(1), size(2), a, b, out);
            }
            (Routine::Cholesky, [a], [lower]) => kernels::cholesky(size(0), a, lower, scratch),
            (Routine::SolveLower, [lower, b], [x]) => {
                kernels::solve_lower(size(0), size(1), lower, b, x);
            }
            (Routine::Solve, [a, b], [x]) => kernels::solve(size(0), size(1), a, b, x, scratch),
            (Routine::LnDet, [a], [out]) => out[0] = kernels::ln_det(size(0), a, scratch),
            (Routine::HiddenMarkov, [a, b, c], [out, by_a, by_b, by_c]) => {
                out[0] =
                    kernels::hidden_markov(size(0), size(1), a, b, c, by_a, by_b, by_c, scratch);
            }
            (Routine::Unconstrain(transform), [x], [free]) => {
                unconstrain(transform, scalars, x, free);
            }
            (Routine::MergeRows { positions, keys }, keep, outputs) => {
                shrink(kernels::merge_rows, [positions, keys], scalars, keep, outputs);
            }
            (Routine::FactorRows { positions, grouped }, keep, outputs) => {
                shrink(kernels::factor_rows, [positions, grouped], scalars, keep, outputs);
            }
            _ => misuse(routine),
        }
    }

    /// Adds to the adjoint of each input of a call that is `needed`. `inputs` holds the call's
    /// inputs, its outputs and the adjoints of those.
    #[inline]
    pub fn reverse(
        &mut self,
        routine: Routine,
        needed: &[bool],
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
    ) {
        let (size, scratch) = (|k: usize| scalars[k] as usize, &mut self.scratch);
        let mut adjoints = outputs.iter_mut().zip(needed);
        let mut next = || adjoints.next().and_then(|(out, needed)| needed.then_some(&mut **out));
        match (routine, inputs) {
            (Routine::MatrixProduct, [a, b, _, d_out]) => {
                kernels::product_reverse(size(0), size(1), size(2), a, b, d_out, next(), next());
            }
            (Routine::Cholesky, [_, lower, d_lower]) => {
                if let Some(d_a) = next() {
                    kernels::cholesky_reverse(size(0), lower, d_lower, d_a, scratch);
                }
            }
            (Routine::SolveLower, [a, _, x, d_x]) => {
                kernels::solve_lower_reverse(size(0), size(1), a, x, d_x, next(), next(), scratch);
            }
            (Routine::Solve, [a, _, x, d_x]) => {
                kernels::solve_reverse(size(0), size(1), a, x, d_x, next(), next(), scratch);
            }
            (Routine::LnDet, [a, _, d_out]) => {
                if let Some(d_a) = next() {
                    kernels::ln_det_reverse(size(0), a, d_out[0], d_a, scratch);
                }
            }
            (Routine::HiddenMarkov, [_, _, _, _, by_a, by_b, by_c, d_out, ..]) => {
                let (states, steps) = (size(0), size(1));
                add_multiple(next(), d_out[0], &by_a[..states]);
                add_multiple(next(), d_out[0], &by_b[..states * states]);
                add_multiple(next(), d_out[0], &by_c[..states * steps]);
            }
            _ => misuse(routine),
        }
    }

    /// Draws from the family with this number. Arguments that are not valid give NaN.
    pub fn draw(
        &mut self,
        family: u32,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
        rng: &mut dyn rand::Rng,
    ) {
        let (family, bounds) = (Family::ALL[family as usize], bounds(scalars));
        let (length, slots) = (scalars[2] as usize, family.arguments());
        let (mut scalars, mut inputs) = (scalars[3..].iter(), inputs.iter());
        let mut arguments = [const { Value::Scalar(f64::NAN) }; MOST_ARGUMENTS];
        for (argument, slot) in arguments.iter_mut().zip(slots) {
            match (slot.rank, argument) {
                (0, Value::Scalar(number)) => {
                    *number = *scalars.next().unwrap_or_else(|| misuse(family))
                }
                (rank, argument) => {
                    *argument = value(rank, length, inputs.next().unwrap_or_else(|| misuse(family)))
                }
            }
        }
        let arguments = &arguments[..slots.len()];
        let out = &mut outputs[0][..length.pow(family.outcome().rank as u32)];
        if family.check(arguments).is_err() {
            out.fill(f64::NAN);
        } else if bounds == Bounds::NONE {
            out.copy_from_slice(family.draw(arguments, length, rng).numbers());
        } else {
            out[0] = family.draw_within(arguments, bounds, rng);
        }
    }

    /// Solves an ODE of `N` states, or of any number if `N` is 0. A failure gives NaN.
    #[inline]
    pub fn solve<const N: usize, const STIFF: bool>(
        &mut self,
        record: u32,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
        rate: impl FnMut(f64, &[f64], &[f64], &mut [f64]),
    ) {
        let [states, count, captured] = [0, 1, 2].map(|k| scalars[k] as usize);
        let (z0, theta, times) =
            (&inputs[0][..states], &inputs[1][..captured], &inputs[2][..count]);
        let (t0, relative, absolute) = (scalars[3], scalars[4], scalars[5]);
        let settings = ode::Settings { relative, absolute, max_steps: scalars[6] as usize };
        #[cfg(feature = "stiff")]
        if STIFF {
            let record = nth(&mut self.stiff_records, record);
            let solved =
                ode::stiff::solve::<N>(settings, rate, z0, t0, times, theta, outputs[0], record);
            self.failed_solves += u64::from(!solved);
            return;
        }
        let record = nth(&mut self.records, record);
        let solved = ode::solve::<N>(settings, rate, z0, t0, times, theta, outputs[0], record);
        self.failed_solves += u64::from(!solved);
    }

    /// The reverse of the latest [`solve`](Self::solve) with this record.
    #[inline]
    pub fn pull_back<const N: usize, const STIFF: bool>(
        &mut self,
        record: u32,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
        pull_back: impl FnMut(f64, &[f64], &[f64], &[f64], &mut [f64], &mut [f64]),
    ) {
        let [states, count, captured] = [0, 1, 2].map(|k| scalars[k] as usize);
        let (theta, d_out) = (&inputs[1][..captured], &inputs[4][..count * states]);
        let [d_z0, d_theta, ..] = outputs else { misuse("the reverse of an ODE") };
        let (d_z0, d_theta) = (&mut d_z0[..states], &mut d_theta[..captured]);
        #[cfg(feature = "stiff")]
        if STIFF {
            let record = nth(&mut self.stiff_records, record);
            ode::stiff::reverse::<N>(pull_back, theta, d_out, d_z0, d_theta, None, record);
            return;
        }
        let record = nth(&mut self.records, record);
        ode::reverse::<N>(pull_back, theta, d_out, d_z0, d_theta, None, record);
    }
}

#[cold]
fn misuse(what: impl std::fmt::Debug) -> ! {
    unreachable!("the compiler gave {what:?} the wrong operands")
}

#[inline]
fn nth<T: Default>(records: &mut Vec<T>, number: u32) -> &mut T {
    if records.len() <= number as usize {
        records.resize_with(number as usize + 1, T::default);
    }
    &mut records[number as usize]
}

#[inline]
fn add_multiple(target: Option<&mut [f64]>, factor: f64, source: &[f64]) {
    // A result that is not used may have infinite partials.
    if let Some(target) = target.filter(|_| factor != 0.0) {
        target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
    }
}

fn bounds(scalars: &[f64]) -> Bounds<f64> {
    Bounds {
        lower: Some(scalars[0]).filter(|&end| end != f64::NEG_INFINITY),
        upper: Some(scalars[1]).filter(|&end| end != f64::INFINITY),
    }
}

fn value(rank: usize, length: usize, numbers: &[f64]) -> Value<f64> {
    match rank {
        0 => Value::Scalar(numbers[0]),
        1 => Value::Vector(numbers[..length].into()),
        _ => Value::Matrix(DenseMatrix::from_fn(length, length, |i, j| numbers[i * length + j])),
    }
}

fn unconstrain(transform: Transform, scalars: &[f64], x: &[f64], free: &mut [f64]) {
    let (bounds, length) = (bounds(scalars), scalars[2] as usize);
    let (constraint, rank) = match transform {
        _ if length == 0 => return,
        Transform::Bounded => {
            let pairs = free.iter_mut().zip(&x[..length]);
            return pairs.for_each(|(free, &x)| *free = bounds.unconstrain(x));
        }
        Transform::Circular => (Constraint::Circular, 0),
        Transform::Ordered => (Constraint::Ordered(bounds), 1),
        Transform::Simplex => (Constraint::Simplex, 1),
        Transform::ZeroSum => (Constraint::ZeroSum, 1),
        Transform::CorrelationCholesky => (Constraint::CorrelationCholesky, 2),
        Transform::Covariance => (Constraint::Covariance, 2),
    };
    let found = constraint.unconstrain(&value(rank, length, x));
    free[..found.len()].copy_from_slice(&found);
}

type Shrink = fn(usize, Option<&[f64]>, &mut [Column], &mut [Column], &mut [Column]) -> usize;

/// Shrinks a table whose first two sets of columns have these `counts`.
fn shrink(
    routine: Shrink,
    counts: [u32; 2],
    scalars: &[f64],
    keep: &[&[f64]],
    outputs: &mut [&mut [f64]],
) {
    let [count, columns @ ..] = outputs else { misuse("a table") };
    let widths = columns.iter_mut().zip(&scalars[1..]);
    let mut columns: Vec<_> =
        widths.map(|(values, &width)| Column { values, width: width as usize }).collect();
    let (first, rest) = columns.split_at_mut(counts[0] as usize);
    let (second, third) = rest.split_at_mut(counts[1] as usize);
    count[0] = routine(scalars[0] as usize, keep.first().copied(), first, second, third) as f64;
}
