//! Named columns, from a file or built in memory.

use super::binding::{Argument, Bound, Element};
use super::column::{Cells, Column};
use super::sheet::Sheet;
use super::{Data, Factor, json, values};
use crate::Error;
use crate::text::{list, quoted, suggest};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Named columns of data. As in Stan's JSON format, an entry may also be a single value or an
/// array of any depth, and lengths may differ.
///
/// A name matches exactly if it can, and otherwise without regard to letter case, spaces and
/// punctuation: `log_radon` finds `Log Radon`. Clones share their columns.
#[derive(Clone, Default)]
pub struct Table {
    file: Option<String>,
    columns: Vec<Arc<Column>>,
}

impl Table {
    /// A table without columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a JSON object, or a file whose fields are separated by commas, semicolons or tabs.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_path(path.as_ref())
    }

    fn read_path(path: &Path) -> Result<Self, Error> {
        let file = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|error| Error::reading(path, error))?;
        let (mut text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.chars().take(16).any(|character| character < '\t') {
            return Err(Error::Data(format!("{file} is not a text file; save it as CSV in UTF-8")));
        }
        if text.trim().is_empty() {
            return Err(Error::Data(format!("{file} is empty")));
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let named_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let columns = if named_json || text.trim_start().starts_with('{') {
            json::parse(&file, &text)?
        } else {
            let sheet = Arc::new(Sheet::parse(&file, &text)?);
            if sheet.lines.is_empty() {
                // A model without rows is valid, and would quietly give its prior.
                eprintln!("warning: {file} has a header but no rows");
            }
            let named = sheet.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
            let column = |(at, name): (usize, &String)| Column {
                name: name.clone(),
                file: Some(file.clone()),
                shape: vec![sheet.lines.len()],
                cells: Cells::Sheet(sheet.clone(), at),
            };
            named.map(column).collect()
        };
        Ok(Self { file: Some(file), columns: columns.into_iter().map(Arc::new).collect() })
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Whether a column goes by this name.
    pub fn contains(&self, name: &str) -> bool {
        !self.matches(name, &[]).is_empty()
    }

    /// A column of finite numbers. A matrix comes row by row.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, Error> {
        self.column(name, &[])?.numbers(Element::F64, false)
    }

    /// A column of numbers, some of which may be missing.
    pub fn optional_numbers(&self, name: &str) -> Result<Vec<Option<f64>>, Error> {
        let values = self.column(name, &[])?.numbers(Element::F64, true)?;
        Ok(values.into_iter().map(|value| (!value.is_nan()).then_some(value)).collect())
    }

    /// A column as it was written, less the spaces round each cell.
    pub fn text(&self, name: &str) -> Result<Vec<String>, Error> {
        let column = self.column(name, &[])?;
        Ok((0..column.size()).map(|index| column.text(index).into_owned()).collect())
    }

    /// A column of group labels.
    pub fn factor(&self, name: &str) -> Result<Factor, Error> {
        let argument = Argument { name, element: Element::Index(name), optional: false, rank: 1 };
        let bound = Bound::new(&argument, self.column(name, &[])?.clone())?;
        let indices = bound.values.iter().map(|&position| position as usize).collect();
        Ok(Factor::from_parts(bound.labels.unwrap_or_default(), indices))
    }

    /// Adds a single value, a column, an array of rows or a [`Factor`], in place of any column with
    /// exactly this name.
    pub fn insert<Like>(&mut self, name: &str, data: impl Data<Like>) -> Result<&mut Self, Error> {
        self.add(values::column_of(name, data))
    }

    /// Adds a matrix whose columns are the named ones, for an argument `[[f64; k]; n]`.
    pub fn matrix(&mut self, name: &str, columns: &[&str]) -> Result<&mut Self, Error> {
        let columns = columns.iter().map(|name| self.column(name, &[]).cloned());
        let columns = columns.collect::<Result<Vec<_>, Error>>()?;
        let Some(first) = columns.first() else {
            return Err(Error::Data(format!("the matrix `{name}` needs at least one column")));
        };
        let rows = first.size();
        if let Some(odd) = columns.iter().find(|column| column.shape != [rows]) {
            return Err(Error::Data(format!(
                "the matrix `{name}` needs columns of length {rows}, but {} has the shape {:?}",
                odd.at(&[]),
                odd.shape
            )));
        }
        let shape = vec![rows, columns.len()];
        self.add(Column { name: name.to_owned(), file: None, shape, cells: Cells::Matrix(columns) })
    }

    /// Gives a column the name that a model knows it by, in place of any column with that name.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<&mut Self, Error> {
        let column = self.column(from, &[])?.clone();
        self.columns.retain(|other| !Arc::ptr_eq(other, &column));
        let cells = Cells::Matrix(vec![column.clone()]);
        self.add(Column { name: to.to_owned(), file: None, shape: column.shape.clone(), cells })
    }

    fn add(&mut self, column: Column) -> Result<&mut Self, Error> {
        column.check_usable()?;
        self.columns.retain(|other| other.name != column.name);
        self.columns.push(Arc::new(column));
        Ok(self)
    }

    /// The column with exactly this name.
    pub(super) fn exactly(&self, name: &str) -> Option<&Arc<Column>> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Columns named exactly as one of `taken` are not matched loosely: `X` is not `x`.
    pub(super) fn matches(&self, name: &str, taken: &[&str]) -> Vec<&Arc<Column>> {
        let key = |name: &str| -> String {
            name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
        };
        let exact: Vec<_> = self.columns.iter().filter(|column| column.name == name).collect();
        if !exact.is_empty() {
            return exact;
        }
        let wanted = key(name);
        let free = self.columns.iter().filter(|column| !taken.contains(&column.name.as_str()));
        free.filter(|column| key(&column.name) == wanted).collect()
    }

    pub(super) fn column(&self, name: &str, taken: &[&str]) -> Result<&Arc<Column>, Error> {
        let place = self.file.as_deref().unwrap_or("the table");
        match &self.matches(name, taken)[..] {
            [column] => column.check_usable().map(|()| *column),
            [] => {
                // A column that another argument takes is not what was meant.
                let others = self.names().filter(|name| !taken.contains(name));
                let advice = match others.clone().next() {
                    Some(_) => suggest(name, others),
                    None => suggest("", self.names()),
                };
                Err(Error::Data(format!("{place} has no column `{name}`; {advice}")))
            }
            several => Err(Error::Data(format!(
                "{place} has more than one column that could be `{name}`: {}; rename all but one",
                list(several.iter().map(|column| quoted(&column.name)), 5)
            ))),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.columns.iter().map(|c| (&c.name, &c.shape))).finish()
    }
}
