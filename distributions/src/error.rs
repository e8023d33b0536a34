//! The error of a family that is given an invalid argument.

use crate::signature::Signature;
use crate::value::Value;
use probity_autodiff::Real;
use std::fmt;

/// A longer array is cut short in the message.
const SHOWN: usize = 9;

/// An argument outside its family's domain.
#[derive(Clone, Debug, PartialEq)]
pub struct ArgumentError {
    /// The family's name.
    pub family: &'static str,
    /// The argument's name.
    pub argument: &'static str,
    /// What it fails to meet, such as "must be positive".
    pub requirement: &'static str,
    /// Its value, as text.
    pub value: String,
}

impl ArgumentError {
    pub(crate) fn new<T: Real>(
        signature: &Signature,
        position: usize,
        requirement: &'static str,
        value: &Value<T>,
    ) -> Self {
        let slot = &signature.arguments[position];
        let numbers: Vec<f64> = value.numbers().iter().map(|number| number.value()).collect();
        let value = match value {
            Value::Scalar(_) if slot.is_whole() => numbers[0].to_string(),
            Value::Scalar(_) => format!("{:?}", numbers[0]),
            Value::Vector(_) if numbers.len() <= SHOWN => format!("{numbers:?}"),
            Value::Vector(_) => {
                format!("a vector of {} that starts {:?}", numbers.len(), &numbers[..SHOWN])
            }
            Value::Matrix(matrix) if (1..=SHOWN).contains(&numbers.len()) => {
                format!("{:?}", numbers.chunks(matrix.columns()).collect::<Vec<_>>())
            }
            Value::Matrix(matrix) => format!("a {} x {} matrix", matrix.rows(), matrix.columns()),
        };
        Self { family: signature.name, argument: slot.name, requirement, value }
    }
}

impl fmt::Display for ArgumentError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { family, argument, requirement, value } = self;
        write!(formatter, "`{argument}` of {family} {requirement}, but it is {value}")
    }
}

impl std::error::Error for ArgumentError {}
