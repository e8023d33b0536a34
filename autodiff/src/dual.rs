//! Forward-mode differentiation.

use crate::{Primitive, Real, float::impl_float};
use std::array;

/// A number with its derivatives in `N` directions. `T` may be a `Dual` itself, for derivatives of
/// higher order. Comparisons look at the value alone.
///
/// ```
/// use probity_autodiff::Dual;
///
/// let [x, y] = Dual::variables([2.0, 5.0]);
/// assert_eq!((x * x * y).tangents, [20.0, 4.0]);
///
/// let x = Dual::<1, Dual>::variable(Dual::variable(2.0, 0), 0);
/// assert_eq!((x * x * x).tangents[0].tangents[0], 12.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Dual<const N: usize = 1, T = f64> {
    /// The number itself.
    pub primal: T,
    /// Its derivative in each direction.
    pub tangents: [T; N],
}

impl<const N: usize, T: Real> Dual<N, T> {
    /// A number that changes in no direction.
    #[inline]
    pub fn constant(primal: T) -> Self {
        Self { primal, tangents: [T::zero(); N] }
    }

    /// A number with slope one in `direction` and zero in every other.
    #[inline]
    pub fn variable(primal: T, direction: usize) -> Self {
        let tangents = array::from_fn(|i| if i == direction { T::one() } else { T::zero() });
        Self { primal, tangents }
    }

    /// Independent variables, each with a direction of its own.
    #[inline]
    pub fn variables(primals: [T; N]) -> [Self; N] {
        array::from_fn(|i| Self::variable(primals[i], i))
    }
}

/// Whether a number is zero, and its derivatives too.
#[inline]
fn vanishes<T: Real>(number: T) -> bool {
    number.is_zero() && number.is_constant()
}

impl<const N: usize, T: Real> Real for Dual<N, T> {
    #[inline]
    fn from_f64(value: f64) -> Self {
        Self::constant(T::from_f64(value))
    }

    #[inline]
    fn value(self) -> f64 {
        self.primal.value()
    }

    #[inline]
    fn is_constant(&self) -> bool {
        self.primal.is_constant() && self.tangents.into_iter().all(vanishes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn primitive(primitive: Primitive, arguments: &[Self]) -> Self {
        let mut primals = [T::zero(); Primitive::MAX_ARITY];
        for (primal, argument) in primals.iter_mut().zip(arguments) {
            *primal = argument.primal;
        }
        let primals = &primals[..arguments.len()];
        let mut result = Self::constant(T::primitive(primitive, primals));
        for (position, argument) in arguments.iter().enumerate() {
            if argument.tangents.into_iter().all(vanishes) {
                continue;
            }
            let partial = primitive.partial(position, primals, result.primal);
            for (total, tangent) in result.tangents.iter_mut().zip(argument.tangents) {
                // What does not move contributes nothing, even against an infinite slope.
                if !vanishes(tangent) && !vanishes(partial) {
                    *total += partial * tangent;
                }
            }
        }
        result
    }
}

impl_float!([const N: usize, T: Real] Dual<N, T>);
