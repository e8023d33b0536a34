//! [`Arrays`] for numbers that have a value: vectors and matrices in memory.

use crate::{Arrays, Real};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A matrix in memory, cheap to clone.
#[derive(Clone)]
pub struct DenseMatrix<T> {
    rows: usize,
    columns: usize,
    entries: Arc<[T]>,
    /// Kept, so that a distribution factorises its matrix once however often it is used.
    cholesky: Arc<OnceLock<Arc<[T]>>>,
}

impl<T: Real> DenseMatrix<T> {
    /// The matrix of `entry(row, column)`, which is called row by row.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let entries = (0..rows * columns).map(|at| entry(at / columns, at % columns)).collect();
        Self { rows, columns, entries, cholesky: Arc::default() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The entries, row by row.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// One entry; NaN out of range.
    pub fn get(&self, row: usize, column: usize) -> T {
        let inside = row < self.rows && column < self.columns;
        if inside { self.entries[row * self.columns + column] } else { T::nan() }
    }

    /// A copy of each row.
    pub fn to_rows(&self) -> Vec<Vec<T>> {
        (0..self.rows).map(|i| self.entries[i * self.columns..][..self.columns].to_vec()).collect()
    }

    fn factorise(&self) -> Arc<[T]> {
        let n = self.rows;
        let mut lower = vec![T::zero(); n * n];
        for i in 0..n {
            for j in 0..=i {
                let known: T = (0..j).map(|m| lower[i * n + m] * lower[j * n + m]).sum();
                let rest = self.get(i, j) - known;
                lower[i * n + j] = match j == i {
                    true if rest > 0.0 => rest.sqrt(),
                    true => T::nan(),
                    false => rest / lower[j * n + j],
                };
            }
        }
        lower.into()
    }

    fn substitute(&self, right: impl Iterator<Item = T>) -> Vec<T> {
        let mut solution: Vec<T> = Vec::with_capacity(self.rows);
        for (i, target) in right.enumerate() {
            let known: T = solution.iter().enumerate().map(|(j, &x)| self.get(i, j) * x).sum();
            solution.push((target - known) / self.get(i, i));
        }
        solution
    }
}

impl<T: Real> fmt::Debug for DenseMatrix<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_rows().fmt(formatter)
    }
}

fn whole<T: Real>(number: usize) -> T {
    T::from_f64(number as f64)
}

/// A negative number or NaN counts as zero.
fn index<T: Real>(number: T) -> usize {
    number.value() as usize
}

impl<T: Real> Arrays for T {
    type Vector = Arc<[T]>;
    type Matrix = DenseMatrix<T>;

    fn vector(length: T, element: impl Fn(T) -> T) -> Arc<[T]> {
        (0..index(length)).map(whole).map(element).collect()
    }

    fn matrix(rows: T, columns: T, entry: impl Fn(T, T) -> T) -> DenseMatrix<T> {
        DenseMatrix::from_fn(index(rows), index(columns), |i, j| entry(whole(i), whole(j)))
    }

    fn length(vector: &Arc<[T]>) -> T {
        whole(vector.len())
    }

    fn rows(matrix: &DenseMatrix<T>) -> T {
        whole(matrix.rows)
    }

    fn element(vector: &Arc<[T]>, position: T) -> T {
        vector.get(index(position)).copied().unwrap_or_else(T::nan)
    }

    fn entry(matrix: &DenseMatrix<T>, row: T, column: T) -> T {
        matrix.get(index(row), index(column))
    }

    fn sum(from: T, to: T, term: impl Fn(T) -> T) -> T {
        (index(from)..index(to)).map(whole).map(term).fold(T::zero(), |total, x| total + x)
    }

    fn ceiling(from: T, to: T, term: impl Fn(T) -> T) -> T {
        let values = (index(from)..index(to)).map(|i| term(whole(i)).value());
        T::from_f64(values.fold(f64::NEG_INFINITY, f64::max))
    }

    fn cumulative_sum(vector: &Arc<[T]>) -> Arc<[T]> {
        let mut total = T::zero();
        let advance = |&element: &T| {
            total += element;
            total
        };
        vector.iter().map(advance).collect()
    }

    fn cholesky(matrix: &DenseMatrix<T>) -> DenseMatrix<T> {
        let entries = matrix.cholesky.get_or_init(|| matrix.factorise()).clone();
        DenseMatrix { rows: matrix.rows, columns: matrix.rows, entries, cholesky: Arc::default() }
    }

    fn solve_lower(lower: &DenseMatrix<T>, vector: &Arc<[T]>) -> Arc<[T]> {
        lower.substitute(vector.iter().copied()).into()
    }

    fn solve_lower_matrix(lower: &DenseMatrix<T>, matrix: &DenseMatrix<T>) -> DenseMatrix<T> {
        let solve = |j| lower.substitute((0..matrix.rows).map(|i| matrix.get(i, j)));
        let columns: Vec<_> = (0..matrix.columns).map(solve).collect();
        DenseMatrix::from_fn(matrix.rows, matrix.columns, |i, j| columns[j][i])
    }
}
