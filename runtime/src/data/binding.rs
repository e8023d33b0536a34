//! Turns a table or Rust values into the arguments of a compiled model.
//!
//! The generated `new` takes these types, and passes each to [`bind_value`]:
//!
//! | In the model | Parameter |
//! |---|---|
//! | `T` | `T` |
//! | `[T; n]`, `[Option<T>; n]` | `&[T]`, `&[Option<T>]` |
//! | `[[T; k]; n]` | `&[impl Data<Vec<T>>]` |
//! | `[[[T; m]; k]; n]` | `&[impl Data<Vec<Vec<T>>>]`, and so on |
//! | `[Index<j>; n]` | `&Factor` |
//!
//! It then calls [`share_labels`]. [`bind_table`] does both steps. Binding checks each element
//! against its type; sizes, index ranges and supports are left to the model.

use super::column::{Cells, Column};
use super::factor::{Groups, look_alike};
use super::{Data, Table, values};
use crate::Error;
use crate::text::quoted;
use std::fmt;
use std::sync::Arc;

/// The type of an argument's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element<'a> {
    /// A finite number.
    F64,
    /// A whole number.
    I64,
    /// A count.
    U64,
    /// A position or a size.
    Usize,
    /// Zero or one.
    Bool,
    /// A group label; holds the name of the size that counts the groups.
    Index(&'a str),
}

/// One argument in a model's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// The name in the model.
    pub name: &'a str,
    /// The type of the elements.
    pub element: Element<'a>,
    /// Whether elements may be missing.
    pub optional: bool,
    /// The depth of nesting: 0 for a scalar.
    pub rank: usize,
}

/// An argument with its data. It keeps its source alive for the sake of
/// [`describe`](Self::describe), so a model should keep only the values.
#[derive(Clone)]
pub struct Bound {
    /// One length for each rank. Those inside an empty array are unknown.
    pub shape: Vec<Option<usize>>,
    /// The elements, last axis fastest: `bool` as 0 or 1, `None` as NaN, a label as its position.
    pub values: Vec<f64>,
    /// For an `Index`, the label at each position.
    pub labels: Option<Arc<[String]>>,
    source: Arc<Column>,
}

impl Bound {
    pub(super) fn new(argument: &Argument<'_>, source: Arc<Column>) -> Result<Self, Error> {
        source.check_usable()?;
        let shape = shape(argument, &source)?;
        let (labels, values) = match argument.element {
            Element::Index(_) => {
                let (labels, positions) = source.labelled(argument.optional)?;
                warn_of_look_alikes(&source, &labels);
                (Some(labels), positions)
            }
            element => (None, source.numbers(element, argument.optional)?),
        };
        let mut bound = Self { shape, values, labels, source };
        if argument.rank == 0 {
            bound.keep_one()?;
        }
        Ok(bound)
    }

    /// An argument that a table of new rows does not give, with its fitted values or with none.
    pub(crate) fn stand_in(name: &str, shape: Vec<Option<usize>>, values: Vec<f64>) -> Self {
        let source = Column {
            name: name.to_owned(),
            file: Some("the fitted data".to_owned()),
            shape: shape.iter().map(|length| length.unwrap_or(1).max(1)).collect(),
            cells: Cells::Values(Vec::new()),
        };
        Self { shape, values, labels: None, source: Arc::new(source) }
    }

    /// A delimited file can give a scalar only by repeating it down a column.
    fn keep_one(&mut self) -> Result<(), Error> {
        let first = self.values[0].to_bits();
        if let Some(odd) = self.values.iter().position(|value| value.to_bits() != first) {
            return Err(Error::Data(format!(
                "{} is {}, but the model takes a single value and the first row has {}",
                self.describe(odd),
                self.source.text(odd),
                self.source.text(0)
            )));
        }
        self.values.truncate(1);
        Ok(())
    }

    /// Names `values[index]` as the subject of a sentence: `` `y` in row 5 of data.csv ``,
    /// `` `x[3][1]` in data.json `` or `` `y[3]` ``.
    pub fn describe(&self, index: usize) -> String {
        self.source.describe(index)
    }

    /// Names the whole argument likewise.
    pub(crate) fn subject(&self) -> String {
        self.source.at(&[])
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with the shape {:?}", self.subject(), self.shape)
    }
}

fn shape(argument: &Argument<'_>, source: &Column) -> Result<Vec<Option<usize>>, Error> {
    let (rank, found) = (argument.rank, source.shape.len());
    let is_field = matches!(source.cells, Cells::Sheet(..));
    let is_empty = source.shape.last() == Some(&0);
    if found == rank || (found < rank && is_empty) || (rank == 0 && is_field && !is_empty) {
        return Ok((0..rank).map(|axis| source.shape.get(axis).copied()).collect());
    }
    let form = |rank| match rank {
        0 => "a single value".to_owned(),
        1 => "a list of values".to_owned(),
        2 => "a matrix".to_owned(),
        _ => format!("an array of {rank} dimensions"),
    };
    let advice = if is_field && rank == 2 { "; build it with `Table::matrix`" } else { "" };
    Err(Error::Data(format!(
        "{} is {} with the shape {:?}, but the model takes {}{advice}",
        source.at(&[]),
        form(found),
        source.shape,
        form(rank)
    )))
}

/// Such labels are usually a slip in typing, but `Aa` and `aa` are different genotypes.
fn warn_of_look_alikes(source: &Column, labels: &[String]) {
    if let Some((one, other)) = source.file.as_ref().and_then(|_| look_alike(labels)) {
        eprintln!(
            "warning: {} has the labels {} and {}, which count as different groups",
            source.at(&[]),
            quoted(one),
            quoted(other)
        );
    }
}

/// Binds one argument to a Rust value.
pub fn bind_value<Like>(argument: &Argument<'_>, data: impl Data<Like>) -> Result<Bound, Error> {
    Bound::new(argument, Arc::new(values::column_of(argument.name, data)))
}

fn names<'a>(signature: &[Argument<'a>]) -> Vec<&'a str> {
    signature.iter().map(|argument| argument.name).collect()
}

/// Whether the table has a column for one argument of a signature.
pub(crate) fn has_column(
    argument: &Argument<'_>,
    signature: &[Argument<'_>],
    table: &Table,
) -> bool {
    !table.matches(argument.name, &names(signature)).is_empty()
}

/// Binds one argument of a signature to the column of its name.
pub(crate) fn bind_column(
    argument: &Argument<'_>,
    signature: &[Argument<'_>],
    table: &Table,
) -> Result<Bound, Error> {
    Bound::new(argument, table.column(argument.name, &names(signature))?.clone())
}

/// Binds every argument to the column of its name, and shares their labels.
pub fn bind_table(signature: &[Argument<'_>], table: &Table) -> Result<Vec<Bound>, Error> {
    let bind = |argument: &Argument<'_>| bind_column(argument, signature, table);
    let mut bound = signature.iter().map(bind).collect::<Result<Vec<_>, _>>()?;
    share_labels(signature, &mut bound);
    Ok(bound)
}

/// Gives the arguments that share an `Index` size the union of their labels.
pub fn share_labels(signature: &[Argument<'_>], bound: &mut [Bound]) {
    for (first, argument) in signature.iter().enumerate() {
        let shares = |other: &Argument<'_>| other.element == argument.element;
        if !matches!(argument.element, Element::Index(_)) || signature[..first].iter().any(shares) {
            continue;
        }
        let mut groups = Groups::default();
        let mut members = Vec::new();
        for (_, member) in signature.iter().zip(&mut *bound).filter(|(other, _)| shares(other)) {
            let labels = member.labels.as_deref().unwrap_or_default();
            members
                .push((labels.iter().map(|label| groups.add(label)).collect::<Vec<_>>(), member));
        }
        let (labels, positions) = groups.sorted();
        for (numbers, member) in members {
            for value in member.values.iter_mut().filter(|value| !value.is_nan()) {
                *value = positions[numbers[*value as usize]] as f64;
            }
            member.labels = Some(labels.clone());
        }
    }
}

/// The size that the table states under exactly this name, as Stan's data files do. A column of
/// that name is something else, such as a number of trials, and is left alone.
pub fn stated_size(table: &Table, name: &str) -> Result<Option<usize>, Error> {
    let Some(column) = table.exactly(name).filter(|column| column.shape.is_empty()) else {
        return Ok(None);
    };
    let argument = Argument { name, element: Element::Usize, optional: false, rank: 0 };
    Ok(Some(Bound::new(&argument, column.clone())?.values[0] as usize))
}
