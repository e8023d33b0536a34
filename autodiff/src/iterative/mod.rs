//! The primitives that are computed by iteration.
//!
//! No closed form gives their derivatives by a shape, so each algorithm is generic over [`Real`]
//! and is run on dual numbers. Such a primitive's last argument says which derivative is wanted,
//! so that its derivative is the same primitive again.

mod bessel;
mod incomplete;
mod skew_normal;

use crate::{Dual, Primitive, Real, Scalar};
use std::array;

/// The last argument lists the arguments to differentiate by, as digits from 1 in this base.
const BASE: usize = Primitive::MAX_ARITY;

type Arguments<T> = [T; Primitive::MAX_ARITY - 1];

fn run<T: Real>(primitive: Primitive, [a, b, c]: Arguments<T>) -> T {
    match primitive {
        Primitive::LnGammaLower => incomplete::gamma_tails(a, b).lower(),
        Primitive::LnGammaUpper => incomplete::gamma_tails(a, b).mirrored().lower(),
        Primitive::LnBetaLower => incomplete::beta_tails(a, b, c).lower(),
        Primitive::LnSkewNormalCdf => skew_normal::ln_cdf(a, b),
        Primitive::LnScaledBesselI0 => bessel::ln_scaled_i0(a),
        _ => unreachable!("{primitive:?} does not iterate"),
    }
}

fn seeded<T: Real>(arguments: Arguments<T>, digit: usize) -> Arguments<Dual<1, T>> {
    array::from_fn(|i| {
        if i + 1 == digit { Dual::variable(arguments[i], 0) } else { Dual::constant(arguments[i]) }
    })
}

/// The function, or the derivative that the last argument names; NaN beyond the second order.
pub(crate) fn value(primitive: Primitive, arguments: &[f64]) -> f64 {
    let last = primitive.arity() - 1;
    let derivative = arguments[last] as usize;
    let point = array::from_fn(|i| if i < last { arguments[i] } else { 0.0 });
    match (derivative / BASE, derivative % BASE) {
        _ if point.iter().any(|x| x.is_nan()) => f64::NAN,
        (0, 0) => run(primitive, point),
        (0, only) => run(primitive, seeded(point, only)).tangents[0],
        (first @ ..BASE, second) => {
            run(primitive, seeded(seeded(point, first), second)).tangents[0].tangents[0]
        }
        _ => f64::NAN,
    }
}

pub(crate) fn partial<T: Scalar>(primitive: Primitive, argument: usize, arguments: &[T]) -> T {
    let last = primitive.arity() - 1;
    if argument == last {
        return T::constant(0.0);
    }
    let derivative = arguments[last] * BASE as f64 + (argument + 1) as f64;
    let arguments: [T; Primitive::MAX_ARITY] =
        array::from_fn(|i| if i < last { arguments[i] } else { derivative });
    T::apply(primitive, &arguments[..=last])
}
