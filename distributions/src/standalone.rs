//! The macro that declares a family, and gives it its face as a plain Rust type.

use crate::definition::{self, Formulas};
use crate::value::Value;
use probity_autodiff::{DenseMatrix, Real};

/// The log density of whatever a caller passes: NaN stays NaN.
pub(crate) fn ln_pdf<T: Real>(family: &impl Formulas<T>, x: &Value<T>) -> T {
    if x.numbers().iter().any(|number| number.is_nan()) {
        T::nan()
    } else if x.is_misshapen() {
        T::neg_infinity()
    } else {
        definition::ln_pdf(family, x)
    }
}

/// Rows of unequal length give a matrix with no columns, which is refused as not square.
pub(crate) fn matrix_of<T: Real>(rows: &[impl AsRef<[T]>]) -> DenseMatrix<T> {
    let width = rows.first().map_or(0, |row| row.as_ref().len());
    let is_ragged = rows.iter().any(|row| row.as_ref().len() != width);
    DenseMatrix::from_fn(rows.len(), if is_ragged { 0 } else { width }, |i, j| rows[i].as_ref()[j])
}

/// Declares a family: `Name<T>(argument: form in Domain, ..) -> form in Domain, with property(), ..`.
///
/// The forms are those of `form!`, and the properties are methods of `Signature`. A family with no
/// real argument leaves out `<T>`, since nothing could infer it. The file then implements
/// `Formulas`, and for the property `draws` a method `draw` on `f64`.
macro_rules! family {
    (
        $(#[$doc:meta])*
        $name:ident $(<$number:ident>)? ($($argument:ident: $form:ident in $domain:ident),*)
            -> $outcome:ident in $support:ident $(, with $($property:ident $details:tt),+)?
    ) => {
        $(#[$doc])*
        pub struct $name<T: Arrays = f64> {
            $($argument: form!(held $form),)*
            number: std::marker::PhantomData<T>,
        }

        impl<T: Arrays> Declaration<T> for $name<T> {
            const SIGNATURE: Signature = Signature::new(
                stringify!($name),
                &[$(form!(slot $form, stringify!($argument), $domain)),*],
                form!(slot $outcome, "x", $support),
            )$($(.$property $details)+)?;
            type Outcome = form!(held $outcome);

            fn from_arguments(arguments: &[Value<T>]) -> Self {
                let [$($argument),*] = arguments else {
                    panic!("wrong number of arguments for {}", stringify!($name))
                };
                Self { $($argument: form!(unwrap $form, $argument),)* number: std::marker::PhantomData }
            }

            fn argument(&self, position: usize) -> Value<T> {
                let arguments: &[Value<T>] = &[$(form!(wrap $form, Clone::clone(&self.$argument))),*];
                arguments[position].clone()
            }

            fn outcome(x: &Value<T>) -> Self::Outcome {
                form!(unwrap $outcome, x)
            }
        }

        impl<T: Arrays> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self { $($argument: Clone::clone(&self.$argument),)* number: self.number }
            }
        }

        impl<T: probity_autodiff::Real> std::fmt::Debug for $name<T> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($name))
                    $(.field(stringify!($argument), &self.$argument))*
                    .finish()
            }
        }

        const _: () = {
            #[allow(dead_code, reason = "a generic family's own `T` shadows it")]
            type T = f64;

            impl<$($number: probity_autodiff::Real)?> $name<T> {
                /// The distribution with these arguments.
                ///
                /// # Errors
                /// If an argument is outside its domain.
                pub fn new($($argument: form!(given $form)),*) -> Result<Self, $crate::ArgumentError> {
                    let family = Self::from_arguments(&[$(form!(value $form, $argument)),*]);
                    $crate::definition::check(&family).map(|()| family)
                }

                /// The log density or log probability of `x`; minus infinity outside the support.
                pub fn ln_pdf(&self, x: form!(given $outcome)) -> T {
                    $crate::standalone::ln_pdf(self, &form!(value $outcome, x))
                }
            }

            family!(@properties [$($($property)+)?] $name [$($number)?] $outcome);
        };
    };
    (@properties [$($property:ident)*] $name:ident $number:tt $outcome:ident) => {
        $(family!(@$property $name $number $outcome);)*
    };
    (@tails $name:ident [$($number:ident)?] $outcome:ident) => {
        impl<$($number: probity_autodiff::Real)?> $name<T> {
            /// `ln P(X <= x)`
            pub fn ln_cdf(&self, x: form!(given $outcome)) -> T {
                $crate::definition::ln_tail(self, form!(value $outcome, x).scalar(), Tail::Lower)
            }

            /// `ln P(X > x)`
            pub fn ln_survival(&self, x: form!(given $outcome)) -> T {
                $crate::definition::ln_tail(self, form!(value $outcome, x).scalar(), Tail::Upper)
            }
        }
    };
    (@draws $name:ident $number:tt $outcome:ident) => {
        impl Simulate for $name {
            fn simulate(&self, _length: usize, rng: &mut dyn Rng) -> Value<f64> {
                form!(wrap $outcome, self.draw(rng))
            }
        }

        impl rand_distr::Distribution<form!(drawn $outcome)> for $name {
            fn sample<R: Rng + ?Sized>(&self, mut rng: &mut R) -> form!(drawn $outcome) {
                form!(convert $outcome, self.draw(&mut rng))
            }
        }
    };
    (@$other:ident $name:ident $number:tt $outcome:ident) => {};
}

/// How each form of argument or outcome is described, taken from a caller and handed back.
#[rustfmt::skip]
macro_rules! form {
    (rank vector) => { 1 };
    (rank counts) => { 1 };
    (rank matrix) => { 2 };
    (rank $scalar:ident) => { 0 };

    (held vector) => { T::Vector };
    (held counts) => { T::Vector };
    (held matrix) => { T::Matrix };
    (held $scalar:ident) => { T };

    (wrap vector, $x:expr) => { Value::Vector($x) };
    (wrap counts, $x:expr) => { Value::Vector($x) };
    (wrap matrix, $x:expr) => { Value::Matrix($x) };
    (wrap $scalar:ident, $x:expr) => { Value::Scalar($x) };

    (unwrap vector, $x:expr) => { $x.vector() };
    (unwrap counts, $x:expr) => { $x.vector() };
    (unwrap matrix, $x:expr) => { $x.matrix() };
    (unwrap $scalar:ident, $x:expr) => { $x.scalar() };

    (slot $form:ident, $name:expr, $domain:ident) => {
        Slot {
            name: $name,
            rank: form!(rank $form),
            kind: form!(kind $form),
            domain: Domain::$domain,
        }
    };

    (kind count) => { Kind::Count };
    (kind counts) => { Kind::Count };
    (kind integer) => { Kind::Integer };
    (kind bool) => { Kind::Bool };
    (kind category) => { Kind::Category };
    (kind $real:ident) => { Kind::Real };

    (given real) => { T };
    (given vector) => { &[T] };
    (given counts) => { &[u64] };
    (given matrix) => { &[impl AsRef<[T]>] };
    (given $whole:ident) => { form!(drawn $whole) };

    (value real, $x:expr) => { Value::<T>::Scalar($x) };
    (value vector, $x:expr) => { Value::<T>::Vector($x.into()) };
    (value counts, $x:expr) => { Value::<T>::Vector($x.iter().map(|&k| <T as Scalar>::constant(k as f64)).collect()) };
    (value matrix, $x:expr) => { Value::<T>::Matrix($crate::standalone::matrix_of($x)) };
    (value bool, $x:expr) => { Value::Scalar(<T as Scalar>::constant($x.into())) };
    (value $whole:ident, $x:expr) => { Value::Scalar(<T as Scalar>::constant($x as f64)) };

    (drawn real) => { f64 };
    (drawn count) => { u64 };
    (drawn integer) => { i64 };
    (drawn bool) => { bool };
    (drawn category) => { usize };
    (drawn vector) => { Vec<f64> };
    (drawn counts) => { Vec<u64> };
    (drawn matrix) => { Vec<Vec<f64>> };

    (convert real, $x:expr) => { $x };
    (convert bool, $x:expr) => { $x == 1.0 };
    (convert vector, $x:expr) => { $x.to_vec() };
    (convert counts, $x:expr) => { $x.iter().map(|&k| k as u64).collect() };
    (convert matrix, $x:expr) => { $x.to_rows() };
    (convert $whole:ident, $x:expr) => { $x as form!(drawn $whole) };
}

pub(crate) use {family, form};
