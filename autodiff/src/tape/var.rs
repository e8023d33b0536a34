//! The number that a tape differentiates.

use super::recording::{Edge, Recording, chain};
use crate::{Primitive, Real, float::impl_float};
use std::{fmt, marker::PhantomData};

/// A number whose derivatives a [`Tape`](crate::Tape) finds. Comparisons look at the value alone.
///
/// It carries its slope by one node of the tape. A function of one variable only changes that
/// slope, so nothing is recorded until two variables meet.
#[derive(Clone, Copy)]
pub struct Var<'t, T = f64> {
    primal: T,
    slope: T,
    /// A constant has none, and its slope and node mean nothing.
    recording: Option<&'t Recording<'t, T>>,
    node: u32,
    /// Keeps `'t` from shrinking to a lifetime that two calls share.
    call: PhantomData<fn(&'t ()) -> &'t ()>,
}

impl<'t, T: Real> Var<'t, T> {
    /// A number that depends on no input.
    #[inline(always)]
    pub fn constant(primal: T) -> Self {
        Self { primal, slope: T::zero(), recording: None, node: 0, call: PhantomData }
    }

    /// The number itself.
    #[inline(always)]
    pub fn primal(self) -> T {
        self.primal
    }

    pub(super) fn inputs(recording: &'t Recording<'t, T>, x: &[T]) -> impl Iterator<Item = Self> {
        let input =
            move |(node, &x)| Self::on(recording, x, Edge { node: node as u32, slope: T::one() });
        x.iter().enumerate().map(input)
    }

    #[inline(always)]
    pub(super) fn edge(self) -> Option<Edge<T>> {
        self.recording.map(|_| Edge { node: self.node, slope: self.slope })
    }

    #[inline(always)]
    fn on(recording: &'t Recording<'t, T>, primal: T, Edge { node, slope }: Edge<T>) -> Self {
        Self { primal, slope, recording: Some(recording), node, call: PhantomData }
    }

    /// Adds to the result of a primitive its dependence on one of the arguments.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn depending_on(
        self,
        primitive: Primitive,
        arguments: &[Self],
        primals: &[T],
        position: usize,
    ) -> Self {
        let Self { recording: Some(recording), node, slope, .. } = arguments[position] else {
            return self;
        };
        let partial = primitive.partial(position, primals, self.primal);
        let slope = match primitive {
            // These partials are neither zero nor infinite.
            Primitive::Add | Primitive::Sub | Primitive::Neg => partial * slope,
            _ => chain(partial, slope),
        };
        let edge = match self.edge() {
            Some(earlier) if earlier.node == node => Edge { node, slope: earlier.slope + slope },
            Some(earlier) => recording.join(earlier, Edge { node, slope }),
            None => Edge { node, slope },
        };
        Self::on(recording, self.primal, edge)
    }
}

impl<T: Real> Real for Var<'_, T> {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::constant(T::from_f64(value))
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.primal.value()
    }

    #[inline]
    fn is_constant(&self) -> bool {
        self.recording.is_none() && self.primal.is_constant()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn primitive(primitive: Primitive, arguments: &[Self]) -> Self {
        let mut primals = [T::zero(); Primitive::MAX_ARITY];
        for (primal, argument) in primals.iter_mut().zip(arguments) {
            *primal = argument.primal;
        }
        let primals = &primals[..arguments.len()];
        let mut result = Self::constant(T::primitive(primitive, primals));
        // The optimiser leaves a loop rolled, so the first two arguments are written out.
        result = result.depending_on(primitive, arguments, primals, 0);
        if arguments.len() > 1 {
            result = result.depending_on(primitive, arguments, primals, 1);
        }
        for position in 2..arguments.len() {
            result = result.depending_on(primitive, arguments, primals, position);
        }
        result
    }
}

impl<T: Real> fmt::Debug for Var<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Var").field(&self.primal).finish()
    }
}

impl_float!(['t, T: Real] Var<'t, T>);
