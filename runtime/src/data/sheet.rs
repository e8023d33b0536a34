//! The cells of a delimited file, as text.

use super::layout::{Layout, Rows};
use super::number::Mark;
use crate::Error;
use crate::text::{counted, quoted};
use csv::StringRecord;
use std::sync::OnceLock;

/// The rows below a file's header.
pub(super) struct Sheet {
    pub file: String,
    pub names: Vec<String>,
    /// The line of the file on which each row starts.
    pub lines: Vec<usize>,
    header_line: usize,
    separator: u8,
    /// Every cell, row by row; cell `i` is `text[bounds[i]..bounds[i + 1]]`.
    text: String,
    bounds: Vec<usize>,
    /// For each column, whether each [`Mark`] occurs where it can only be a decimal one.
    marks: OnceLock<Vec<[bool; 2]>>,
}

impl Sheet {
    /// Reads `text`, whose lines end in `\n`.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let Layout { separator, header_line } =
            Layout::of(text).ok_or_else(|| Error::Data(format!("{file} has no header")))?;
        let (mut rows, mut record) = (Rows::new(text, separator), StringRecord::new());
        while rows.next(&mut record).is_some_and(|(line, _)| line < header_line) {}
        let mut names: Vec<String> = record.iter().map(|name| tidy(name).to_owned()).collect();
        let fields = names.len();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1));
        let mut sheet = Self {
            file: file.to_owned(),
            names,
            lines: Vec::new(),
            header_line,
            separator,
            text: String::with_capacity(text.len()),
            bounds: vec![0],
            marks: OnceLock::new(),
        };
        while let Some((line, own)) = rows.next(&mut record) {
            let fault = |cause: String| Error::Data(format!("{file}, row {line}: {cause}"));
            if own.contains('\n') && own.matches('"').count() % 2 == 1 {
                return Err(fault("a quote opens here and never closes".to_owned()));
            }
            sheet.check_width(&record, fields).map_err(fault)?;
            sheet.lines.push(line);
            for cell in record.iter().take(sheet.names.len()) {
                sheet.text.push_str(cell);
                sheet.bounds.push(sheet.text.len());
            }
        }
        sheet.refuse_totals()?;
        Ok(sheet)
    }

    fn check_width(&self, record: &StringRecord, fields: usize) -> Result<(), String> {
        let advice = if record.len() < self.names.len() {
            "fill the row, or remove it if it is not data"
        } else if record.len() > fields && record.iter().skip(fields).any(|c| !tidy(c).is_empty()) {
            "name every column, and put quotes round a value that holds the separator"
        } else {
            return Ok(());
        };
        Err(format!(
            "{} where the header in row {} has {}; {advice}",
            counted(record.len(), "field"),
            self.header_line,
            self.names.len()
        ))
    }

    /// A row of totals would pass for one more observation, and a large one.
    fn refuse_totals(&self) -> Result<(), Error> {
        let Some(last) = self.lines.len().checked_sub(1) else { return Ok(()) };
        for column in 0..self.names.len().min(2) {
            let cell = self.cell(last, column);
            let word = cell.trim_end_matches(':').to_lowercase();
            if matches!(&*word, "total" | "totals" | "grand total" | "sum")
                && last > 1
                && (0..last).all(|row| self.cell(row, column) != cell)
            {
                return Err(Error::Data(format!(
                    "{}, row {}: {} looks like a row of totals; remove the row, or rename it if it \
                     is an observation",
                    self.file,
                    self.lines[last],
                    quoted(cell)
                )));
            }
        }
        Ok(())
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        let at = row * self.names.len() + column;
        tidy(&self.text[self.bounds[at]..self.bounds[at + 1]])
    }

    /// In a file with one column, the first empty line that may stand for a missing value.
    pub fn doubtful_line(&self) -> Option<usize> {
        let expected = (self.header_line + 1..).zip(&self.lines);
        let mut gaps = expected.filter(|(expected, line)| expected != *line);
        (self.names.len() == 1).then(|| gaps.next().map(|(line, _)| line))?
    }

    /// Whether the rest of the file settles that `mark` in `column` comes before decimals.
    pub fn is_decimal(&self, mark: Mark, column: usize) -> bool {
        let marks = self.marks.get_or_init(|| self.find_marks());
        let anywhere = |mark: Mark| marks.iter().any(|column| column[mark as usize]);
        let other = if mark == Mark::Point { Mark::Comma } else { Mark::Point };
        let customary = if self.separator == b';' { Mark::Comma } else { Mark::Point };
        marks[column][mark as usize] || (!anywhere(other) && (mark == customary || anywhere(mark)))
    }

    fn find_marks(&self) -> Vec<[bool; 2]> {
        let mut marks = vec![[false; 2]; self.names.len()];
        for row in 0..self.lines.len() {
            for (column, seen) in marks.iter_mut().enumerate().filter(|(_, s)| **s == [false; 2]) {
                let cell = self.cell(row, column);
                let written = cell.contains(['.', ',']).then(|| super::number::number(cell));
                if let Some(mark) = written.flatten().filter(|w| !w.ambiguous).and_then(|w| w.mark)
                {
                    seen[mark as usize] = true;
                }
            }
        }
        marks
    }
}

/// Trims a field. The parser leaves quotes on one that had a space before them.
fn tidy(field: &str) -> &str {
    let trimmed = field.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| field.starts_with(' ')).unwrap_or(trimmed)
}
