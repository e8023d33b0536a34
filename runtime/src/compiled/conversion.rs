//! From the reals that a model computes with to the Rust types of its user.

use crate::{Axis, VariableInfo};
use probity_autodiff::Dual;

/// A type that a model's number can be handed over as.
#[diagnostic::on_unimplemented(message = "a model cannot pass a number as `{Self}`")]
pub trait FromNumber {
    /// The number in this type.
    fn from_number(number: f64) -> Self;
}

macro_rules! by_cast {
    ($($ty:ty)*) => {$(
        impl FromNumber for $ty {
            #[inline(always)]
            fn from_number(number: f64) -> Self {
                number as $ty
            }
        }
    )*};
}

by_cast!(f64 i32 u32 i64 u64 usize);

impl FromNumber for bool {
    #[inline(always)]
    fn from_number(number: f64) -> Self {
        number == 1.0
    }
}

impl FromNumber for Dual {
    #[inline(always)]
    fn from_number(number: f64) -> Self {
        Self::constant(number)
    }
}

/// Argument `k` of an outside function, which moves if `output` is the partial by it.
#[inline(always)]
pub fn seeded(arguments: &[f64], k: usize, output: u32) -> Dual {
    Dual { primal: arguments[k], tangents: [f64::from(output as usize == k + 1)] }
}

/// An outside function that can be differentiated. It is a trait for the sake of its message.
#[diagnostic::on_unimplemented(
    message = "a function that is given a parameter must be generic over `probity::Real`",
    label = "this cannot be differentiated",
    note = "write `fn name<T: Real>(x: T) -> T`, or move the function into the `prob!` block"
)]
pub trait GenericOverReal<Arguments> {
    /// The derivative along the tangents of the arguments.
    fn slope(self, arguments: Arguments) -> f64;
}

macro_rules! by_arity {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Function, $first, $($rest),*> GenericOverReal<($first, $($rest),*)> for Function
        where
            Function: Fn($first, $($rest),*) -> Dual,
        {
            #[inline(always)]
            #[allow(non_snake_case)]
            fn slope(self, ($first, $($rest),*): ($first, $($rest),*)) -> f64 {
                self($first, $($rest),*).tangents[0]
            }
        }

        by_arity!($($rest)*);
    };
}

by_arity!(A B C D E F G H I J K L M N O P);

/// The type of a field in a draw.
pub trait Field {
    /// The field with these axes and elements.
    fn read(axes: &[Axis], values: &[f64]) -> Self;
}

impl<T: FromNumber> Field for T {
    fn read(_: &[Axis], values: &[f64]) -> Self {
        T::from_number(values[0])
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(axes: &[Axis], values: &[f64]) -> Self {
        let (rows, inner) = (axes[0].length, &axes[1..]);
        let width: usize = inner.iter().map(|axis| axis.length).product();
        (0..rows).map(|row| T::read(inner, &values[row * width..])).collect()
    }
}

/// The variables of a draw that have not been read yet, and their elements.
pub struct Fields<'a>(pub &'a [VariableInfo], pub &'a [f64]);

impl Fields<'_> {
    /// Reads the next variable.
    pub fn take<T: Field>(&mut self) -> T {
        let (variable, values) = (&self.0[0], self.1);
        (self.0, self.1) = (&self.0[1..], &values[variable.size()..]);
        T::read(&variable.axes, values)
    }
}
