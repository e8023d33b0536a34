//! Linear algebra and covariance functions.

use super::Lower;
use super::shape::formula;
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use crate::syntax::ast::Expr;
use probity_autodiff::Scalar;
use probity_autodiff::graph::{NodeId, Reduction, Routine, Traced, View};
use probity_distributions::generic::Domain;
use proc_macro2::Ident;
use std::f64::consts::PI;

pub const METHODS: &[&str] =
    &["dot", "transpose", "cholesky", "solve", "solve_lower", "ln_det", "diagonal"];

pub const FUNCTIONS: &[&str] = &[
    "diagonal",
    "identity",
    "exp_quad_covariance",
    "matern12_covariance",
    "matern32_covariance",
    "matern52_covariance",
    "periodic_covariance",
];

/// The correlation of two points, from the distance between them and its square.
fn correlation(name: &str, distance: Traced, squared: Traced, arguments: &[Traced]) -> Traced {
    let length = arguments[1];
    let scaled = |factor: f64| distance * (Traced::constant(factor.sqrt()) / length);
    match name {
        "exp_quad_covariance" => (squared * (Traced::constant(-0.5) / length.square())).exp(),
        "matern12_covariance" => (-scaled(1.0)).exp(),
        "matern32_covariance" => (scaled(3.0) + 1.0) * (-scaled(3.0)).exp(),
        "matern52_covariance" => {
            (scaled(5.0).square() / 3.0 + scaled(5.0) + 1.0) * (-scaled(5.0)).exp()
        }
        _ => ((distance * (Traced::constant(PI) / arguments[2])).sin().square()
            * (Traced::constant(-2.0) / length.square()))
        .exp(),
    }
}

impl<'a> Lower<'a> {
    /// The real elements of a matrix that must be square, and its size.
    pub(super) fn square(&mut self, matrix: &Operand) -> Outcome<(View, NodeId)> {
        self.require_rank(matrix, 2..=2)?;
        let rows = self.graph().shape(&matrix.view)[0];
        let square = self.conform(matrix, 1, &[rows], "a square matrix with as many rows")?;
        Ok((square.reals(self.graph()), rows))
    }

    pub(super) fn matrix_method(
        &mut self,
        receiver: &Operand,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        let text = name.to_string();
        if let "dot" | "solve" | "solve_lower" = text.as_str() {
            let [right] = self.exactly(name, arguments, "other")?;
            let right = self.numbers(right)?;
            self.require_numbers(receiver)
                .and(self.require_rank(receiver, 1..=2))
                .and(self.require_rank(&right, 1..=2))?;
            let inner = self.graph().shape(&receiver.view)[receiver.rank() - 1];
            let owner = format!(
                "{}`{}`",
                if receiver.rank() == 2 { "a row of " } else { "" },
                receiver.source
            );
            let right = self.conform(&right, 0, &[inner], &owner)?.reals(self.graph());
            if text == "dot" {
                let left = receiver.reals(self.graph());
                return Ok(Tensor::real(self.builder.product(&left, &right)));
            }
            let (matrix, _) = self.square(receiver)?;
            let routine = if text == "solve" { Routine::Solve } else { Routine::SolveLower };
            return Ok(Tensor::real(self.builder.solve(routine, &matrix, &right)));
        }
        self.exactly::<0>(name, arguments, "")?;
        if text == "transpose" {
            self.require_rank(receiver, 2..=2)?;
            return Ok(receiver.showing(View {
                axes: vec![receiver.view.axes[1], receiver.view.axes[0]],
                ..receiver.view
            }));
        }
        self.require_numbers(receiver)?;
        let (matrix, size) = self.square(receiver)?;
        Ok(match text.as_str() {
            "cholesky" => Tensor {
                domain: Some(Domain::CholeskyFactor),
                ..Tensor::real(self.builder.cholesky(&matrix))
            },
            "ln_det" => Tensor::real(
                self.builder.call(Routine::LnDet, &[size], &[&matrix], &[Vec::new()]).remove(0),
            ),
            _ => Tensor::real(formula(self.graph(), &[size], |graph, index| {
                graph.at(&matrix, &[index[0]; 2])
            })),
        })
    }

    pub(super) fn matrix_function(
        &mut self,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        let entries = match name.to_string().as_str() {
            "identity" => {
                let [size] = self.exactly(name, arguments, "n")?;
                let size = self.fixed_whole(size, "a length")?;
                formula(self.graph(), &[size], |graph, _| graph.real(1.0))
            }
            "diagonal" => {
                let [vector] = self.exactly(name, arguments, "v")?;
                let vector = self.numbers(vector)?;
                self.require_rank(&vector, 1..=1)?;
                vector.reals(self.graph())
            }
            _ => return self.covariance(name, arguments),
        };
        let size = self.graph().shape(&entries)[0];
        self.require_allocatable(&[size; 2], &name.into())?;
        Ok(Tensor::real(formula(self.graph(), &[size; 2], |graph, index| {
            let (on_diagonal, entry) =
                (graph.equal(index[0], index[1]), graph.at(&entries, &index[1..]));
            graph.masked(on_diagonal, entry)
        })))
    }

    /// `name(points, sd, length)`, or `name(points, other_points, sd, length)`.
    fn covariance(&mut self, name: &Ident, arguments: &'a [Expr]) -> Outcome<Tensor> {
        let (scalars, spelling) = if name == "periodic_covariance" {
            (3, "x, sd, length, period")
        } else {
            (2, "x, sd, length")
        };
        if arguments.len() != scalars + 2 {
            self.require_count(name, arguments.len(), scalars + 1, &format!("{name}({spelling})"))?;
        }
        let (points, scalars) = arguments.split_at(arguments.len() - scalars);
        let (points, scalars) =
            (self.all(points, Self::numbers)?, self.all(scalars, Self::real_scalar)?);
        let (rows, columns) = (&points[0], &points[points.len() - 1]);
        self.require_rank(rows, 1..=2).and(self.require_same_rank(rows, columns, ""))?;
        let inner = self.graph().shape(&rows.view);
        let columns =
            self.conform(columns, 1, &inner[1..], &format!("a row of `{}`", rows.source))?;
        let [rows, columns] = [&rows.tensor, &columns].map(|points| {
            let reals = points.reals(self.graph());
            self.builder.stored("points", &reals)
        });
        let shape = [inner[0], self.graph().shape(&columns)[0]];
        self.require_allocatable(&shape, &name.into())?;
        let scalars: Vec<Traced> = scalars.into_iter().map(Traced).collect();
        Ok(Tensor::real(formula(self.graph(), &shape, |graph, index| {
            let (axes, coordinate) = graph.axes(&inner[1..]);
            let [a, b] = [(&rows, index[0]), (&columns, index[1])].map(|(points, point)| {
                Traced(graph.at(points, &[&[point], coordinate.as_slice()].concat()))
            });
            let (gap, square) = graph.trace(|| (a - b, (a - b).square()));
            let squared = Traced(graph.reduce_all(Reduction::Sum, &axes, square.0));
            let entry = || {
                // A square root has no slope at zero, where a point meets itself.
                let root =
                    || Traced::select(squared.above(0.0), squared.sqrt(), Traced::constant(0.0));
                let distance = if axes.is_empty() { gap.abs() } else { root() };
                scalars[0].square() * correlation(&name.to_string(), distance, squared, &scalars)
            };
            graph.trace(entry).0
        })))
    }
}
