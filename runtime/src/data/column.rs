//! A named array of cells, and the checks that turn cells into numbers or labels.

use super::Factor;
use super::binding::Element;
use super::factor::Groups;
use super::number::{self, Mark};
use super::sheet::Sheet;
use super::values::Value;
use crate::Error;
use crate::text::quoted;
use crate::variable::unravel;
use std::borrow::Cow;
use std::sync::Arc;

/// Above this, different whole numbers share one `f64`.
pub(super) const LARGEST_WHOLE: f64 = ((1_u64 << 53) - 1) as f64;

pub(super) struct Column {
    pub name: String,
    pub file: Option<String>,
    /// Stops at the first length that is zero.
    pub shape: Vec<usize>,
    pub cells: Cells,
}

pub(super) enum Cells {
    /// One column of a delimited file.
    Sheet(Arc<Sheet>, usize),
    Values(Vec<Value>),
    Factor(Factor),
    /// A matrix, by its columns; or one column under another name.
    Matrix(Vec<Arc<Column>>),
    /// Not an array: the position at fault and the cause. It is an error only if it is read.
    Unusable(Vec<usize>, String),
}

#[derive(Clone, Copy)]
enum Cell<'a> {
    Missing(&'a str),
    Number(f64),
    Text(&'a str),
}

impl Column {
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn check_usable(&self) -> Result<(), Error> {
        match &self.cells {
            Cells::Unusable(path, cause) => Err(Error::Data(format!("{} {cause}", self.at(path)))),
            _ => Ok(()),
        }
    }

    /// The column and element that really hold element `index`.
    fn source(&self, index: usize) -> (&Self, usize) {
        match &self.cells {
            Cells::Matrix(columns) => columns[index % columns.len()].source(index / columns.len()),
            _ => (self, index),
        }
    }

    /// Names an array, or a part of it.
    pub fn at(&self, path: &[usize]) -> String {
        let indices: String = path.iter().map(|index| format!("[{index}]")).collect();
        let name = quoted(&format!("{}{indices}", self.name));
        match &self.file {
            Some(file) => format!("{name} in {file}"),
            None => name,
        }
    }

    /// Names an element as the user would look for it.
    pub fn describe(&self, index: usize) -> String {
        let (column, index) = self.source(index);
        match &column.cells {
            Cells::Sheet(sheet, _) => {
                format!("{} in row {} of {}", quoted(&column.name), sheet.lines[index], sheet.file)
            }
            _ => column.at(&unravel(index, column.shape.iter().copied())),
        }
    }

    fn cell(&self, index: usize) -> Cell<'_> {
        let (column, index) = self.source(index);
        match &column.cells {
            Cells::Sheet(sheet, at) => match sheet.cell(index, *at) {
                text if number::is_missing(text) => Cell::Missing(text),
                text => Cell::Text(text),
            },
            Cells::Values(values) => match &values[index] {
                Value::Missing => Cell::Missing(""),
                Value::Number(value) => Cell::Number(*value),
                Value::Text(text) => Cell::Text(text),
            },
            Cells::Factor(factor) => Cell::Text(&factor.labels()[factor.indices()[index]]),
            Cells::Matrix(_) | Cells::Unusable(..) => Cell::Missing(""),
        }
    }

    /// The element as it was written.
    pub fn text(&self, index: usize) -> Cow<'_, str> {
        match self.cell(index) {
            Cell::Missing(text) | Cell::Text(text) => text.into(),
            Cell::Number(value) => value.to_string().into(),
        }
    }

    fn fault(&self, index: usize, cause: &str) -> Error {
        let value = match self.cell(index) {
            Cell::Missing("") => "missing".to_owned(),
            Cell::Missing(text) => format!("missing ({})", quoted(text)),
            Cell::Number(value) if value.abs() > 1e20 => format!("{value:e}"),
            Cell::Number(value) => value.to_string(),
            Cell::Text(text) if number::number(text).is_some() => text.to_owned(),
            Cell::Text(text) => quoted(text),
        };
        Error::Data(format!("{} is {value}, {cause}", self.describe(index)))
    }

    fn missing(&self, index: usize, optional: bool) -> Result<f64, Error> {
        let cause = "but a value is needed; fill it in, remove the row, or declare an `Option`";
        if optional { Ok(f64::NAN) } else { Err(self.fault(index, cause)) }
    }

    /// Every element as a number of the given type, with NaN for a missing one.
    pub fn numbers(&self, element: Element<'_>, optional: bool) -> Result<Vec<f64>, Error> {
        if let (Cells::Sheet(sheet, _), true) = (&self.cells, optional)
            && let Some(line) = sheet.doubtful_line()
        {
            return Err(Error::Data(format!(
                "{}, row {line}: an empty line may or may not be a missing value of {}; write `NA` \
                 or remove the line",
                sheet.file,
                quoted(&self.name)
            )));
        }
        let convert = |index| {
            let value = match self.cell(index) {
                Cell::Missing(_) => return self.missing(index, optional),
                Cell::Number(value) => Ok(value),
                Cell::Text(text) => self.parse(index, text, element),
            };
            value.and_then(|value| check(value, element)).map_err(|cause| self.fault(index, cause))
        };
        (0..self.size()).map(convert).collect()
    }

    fn parse(&self, index: usize, text: &str, element: Element<'_>) -> Result<f64, &'static str> {
        let Some(written) = number::number(text) else {
            // In a column of numbers a lone letter is more likely a code, such as F for female.
            let spelled_out = element == Element::Bool || text.len() > 1;
            return match number::boolean(text).filter(|_| spelled_out) {
                Some(value) => Ok(f64::from(value)),
                None if element == Element::Bool => Err(NOT_BOOLEAN),
                None => Err(number::complaint(text)),
            };
        };
        let settled = |mark| match &self.source(index).0.cells {
            Cells::Sheet(sheet, column) => sheet.is_decimal(mark, *column),
            _ => mark == Mark::Point,
        };
        if written.ambiguous && !written.mark.is_some_and(settled) {
            return Err("which could have decimals or a thousands separator; write numbers \
                        without thousands separators, or with other than three decimals");
        }
        Ok(written.value)
    }

    /// The labels in order, and every element's position among them, with NaN for a missing one.
    pub fn labelled(&self, optional: bool) -> Result<(Arc<[String]>, Vec<f64>), Error> {
        if let Cells::Factor(factor) = &self.cells {
            let positions = factor.indices().iter().map(|&index| index as f64);
            return Ok((factor.labels().into(), positions.collect()));
        }
        let mut groups = Groups::default();
        let number = |index| match self.cell(index) {
            Cell::Missing(_) => self.missing(index, optional),
            Cell::Number(value) if !value.is_finite() => Err(self.fault(index, "not a label")),
            Cell::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.fault(index, "which is not valid text; save the file as UTF-8"))
            }
            _ => Ok(groups.add(&self.text(index)) as f64),
        };
        let mut values = (0..self.size()).map(number).collect::<Result<Vec<f64>, Error>>()?;
        let (labels, positions) = groups.sorted();
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = positions[*value as usize] as f64;
        }
        Ok((labels, values))
    }
}

const NOT_BOOLEAN: &str = "but must be 0 or 1, true or false, or yes or no";

fn check(value: f64, element: Element<'_>) -> Result<f64, &'static str> {
    match element {
        _ if !value.is_finite() => Err("but must be a finite number"),
        Element::F64 => Ok(value),
        Element::Bool if value != 0.0 && value != 1.0 => Err(NOT_BOOLEAN),
        _ if value.fract() != 0.0 => Err("but must be a whole number"),
        Element::U64 | Element::Usize if value < 0.0 => Err("but must not be negative"),
        _ if value.abs() > LARGEST_WHOLE => Err("but a whole number must be below 2^53 in size"),
        _ => Ok(value),
    }
}
