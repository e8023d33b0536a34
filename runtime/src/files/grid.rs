//! What both CSV formats share: comment lines, one header, and rows of numbers.

use crate::text::{counted, quoted};
use crate::{Error, Statistics};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

/// The columns of sampler statistics. All but the last have Stan's names, in Stan's order.
pub(super) const STATISTICS: [&str; 8] = [
    "lp__",
    "accept_stat__",
    "stepsize__",
    "treedepth__",
    "n_leapfrog__",
    "divergent__",
    "energy__",
    "reached_max_depth__",
];

pub(super) fn to_columns(s: &Statistics) -> [f64; 8] {
    let (depth, steps) = (s.tree_depth.into(), s.steps.into());
    let (diverged, cut_off) = (s.diverged.into(), s.reached_max_depth.into());
    [s.log_density, s.acceptance, s.step_size, depth, steps, diverged, s.energy, cut_off]
}

pub(super) fn from_columns(columns: [f64; 8]) -> Statistics {
    let [log_density, acceptance, step_size, depth, steps, diverged, energy, cut_off] = columns;
    Statistics {
        log_density,
        acceptance,
        energy,
        step_size,
        steps: steps as u32,
        tree_depth: depth as u8,
        reached_max_depth: cut_off > 0.0,
        diverged: diverged > 0.0,
    }
}

/// Writes each number with the fewest digits that give back its bits.
pub(super) fn write_row(out: &mut dyn Write, numbers: impl Iterator<Item = f64>) -> io::Result<()> {
    let (mut digits, mut line) = (ryu::Buffer::new(), String::new());
    for number in numbers {
        let text = digits.format(number);
        line.push_str(text.strip_suffix(".0").unwrap_or(text));
        line.push(',');
    }
    line.pop();
    line.push('\n');
    out.write_all(line.as_bytes())
}

const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub(super) struct Grid {
    pub path: PathBuf,
    /// Without the `#`, trimmed.
    pub comments: Vec<String>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<f64>>,
    separator: char,
}

impl Grid {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (comments, header, rows) = Default::default();
        let mut grid = Self { path: path.into(), comments, header, rows, separator: ',' };
        let mut file = BufReader::new(File::open(path).map_err(|cause| grid.fault(cause))?);
        let (mut text, mut number) = (String::new(), 0);
        while file.read_line(&mut text).map_err(|cause| grid.fault(cause))? > 0 {
            for line in text.split_inclusive('\r').filter(|line| *line != "\n" || text.len() == 1) {
                number += 1;
                grid.add(line).map_err(|cause| grid.fault(format!("line {number} {cause}")))?;
            }
            text.clear();
        }
        if grid.header.is_empty() {
            return Err(grid.fault("it ends before its header, so it is empty or was cut short"));
        }
        Ok(grid)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        // A spreadsheet pads short lines with separators.
        let is_padding = |c: char| c.is_whitespace() || SEPARATORS.contains(&c);
        let text = line.trim_start_matches('\u{feff}').trim_end_matches(is_padding).trim_start();
        if text.is_empty() {
        } else if let Some(comment) = self.comment(text) {
            self.comments.push(comment.trim().to_owned());
        } else if self.header.is_empty() {
            self.separator = text.chars().find(|c| SEPARATORS.contains(c)).unwrap_or(',');
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(self.separator as u8)
                .from_reader(text.as_bytes());
            let names = reader.headers().map_err(|cause| cause.to_string())?;
            self.header = names.iter().map(|name| name.trim().to_owned()).collect();
        } else if !line.ends_with(['\n', '\r']) {
            // What is left of the last number may well be a number.
            return Err("has no end, so the file was cut short; if it is whole, add a line break"
                .to_owned());
        } else {
            self.rows.push(self.numbers(text)?);
        }
        Ok(())
    }

    /// Below the header, `#` and a letter start a spreadsheet's error value, such as `#NUM!`.
    fn comment<'a>(&self, text: &'a str) -> Option<&'a str> {
        let rest = text.strip_prefix('#')?;
        let is_row = rest.starts_with(|c: char| c.is_ascii_uppercase())
            && rest.split(self.separator).count() == self.header.len();
        (!is_row).then_some(rest)
    }

    fn numbers(&self, text: &str) -> Result<Vec<f64>, String> {
        let (mut row, mut cells) =
            (Vec::with_capacity(self.header.len()), text.split(self.separator));
        for (name, cell) in self.header.iter().zip(cells.by_ref()) {
            let cell = cell.trim().trim_matches('"');
            row.push(cell.parse().map_err(|_| {
                let found = if cell.is_empty() { "nothing".to_owned() } else { quoted(cell) };
                format!("has {found} in place of a number for {}", quoted(name))
            })?);
        }
        let (found, wanted) = (row.len() + cells.count(), self.header.len());
        if found != wanted {
            return Err(format!("has {}, but the header has {wanted}", counted(found, "value")));
        }
        Ok(row)
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::reading(&self.path, cause)
    }

    /// Checks the number of rows against what the file itself announces.
    pub fn expect_rows(&self, expected: usize) -> Result<(), Error> {
        let found = self.rows.len();
        let cause = if found < expected { "was cut short" } else { "has been altered" };
        let fault = || {
            self.fault(format!("it has {} of {expected}, so it {cause}", counted(found, "draw")))
        };
        if found == expected { Ok(()) } else { Err(fault()) }
    }
}
