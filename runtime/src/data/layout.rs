//! Finds the separator and the header of a delimited file from its first rows.
//!
//! A wrong guess cannot pass unnoticed: the model's arguments then match no column.

use super::number;
use csv::StringRecord;

/// Enough rows to get past any title.
const SAMPLE: usize = 200;

/// The rows of a text whose lines end in `\n`, without the empty ones.
pub(super) struct Rows<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        Self { text, reader: builder.from_reader(text.as_bytes()) }
    }

    /// Reads a row into `record`. Returns its line, counted from 1, and its own text.
    pub fn next(&mut self, record: &mut StringRecord) -> Option<(usize, &'a str)> {
        loop {
            let start = self.reader.position().clone();
            // Valid text in memory, with rows of any length, leaves the reader no way to fail.
            self.reader.read_record(record).ok().filter(|&found| found)?;
            let span = &self.text[start.byte() as usize..self.reader.position().byte() as usize];
            let own = span.trim_start_matches('\n');
            let line = start.line() as usize + span.len() - own.len();
            let own = own.trim_end();
            // A lone pair of quotes is how a file with one column spells an empty cell.
            let filled = own == "\"\"" || !record.as_slice().trim_start().is_empty();
            if filled && !own.starts_with("```") {
                return Some((line, own));
            }
        }
    }
}

/// Where the table lies in a file.
pub(super) struct Layout {
    pub separator: u8,
    pub header_line: usize,
}

impl Layout {
    /// Returns `None` for a file without rows.
    pub fn of(text: &str) -> Option<Self> {
        let first_line = text.lines().next()?.trim_matches('"');
        let (separator, rows) = match first_line.strip_prefix("sep=").map(str::as_bytes) {
            Some(&[separator]) => (separator, sample(text, separator).split_off(1)),
            // The last of equals wins: commas turn up inside other files, as decimal marks.
            _ => [b',', b'|', b';', b'\t']
                .map(|separator| (separator, sample(text, separator)))
                .into_iter()
                .max_by_key(|(separator, rows)| {
                    (agreement(rows), *separator == b',' && !splits(rows))
                })?,
        };
        Some(Self { separator, header_line: header(&rows)?.line })
    }
}

struct Row {
    line: usize,
    fields: usize,
    filled: usize,
    values: usize,
}

fn sample(text: &str, separator: u8) -> Vec<Row> {
    let (mut rows, mut record) = (Rows::new(text, separator), StringRecord::new());
    let is_value = |cell: &str| {
        number::number(cell).is_some()
            || cell == "NA"
            || (cell.len() > 1 && number::boolean(cell).is_some())
    };
    let summarise = || {
        let (line, _) = rows.next(&mut record)?;
        let cells: Vec<&str> = record.iter().map(str::trim).collect();
        // R and pandas leave the column of row names without a name.
        let row_names = matches!(cells[..], ["", second, ..] if !second.is_empty());
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count() + usize::from(row_names);
        let values = cells.iter().filter(|cell| is_value(cell)).count();
        Some(Row { line, fields: cells.len(), filled, values })
    };
    std::iter::from_fn(summarise).take(SAMPLE).collect()
}

fn splits(rows: &[Row]) -> bool {
    agreement(rows) > 0
}

/// The greatest number of rows that split into the same number of fields, at least two.
fn agreement(rows: &[Row]) -> usize {
    let alike = |row: &Row| rows.iter().filter(|other| other.fields == row.fields).count();
    rows.iter().filter(|row| row.fields > 1).map(alike).max().unwrap_or(0)
}

/// The fullest row of words above the first row of values.
fn header(rows: &[Row]) -> Option<&Row> {
    let mut filled: Vec<usize> = rows.iter().map(|row| row.filled).collect();
    filled.sort_unstable();
    let usual = *filled.get(filled.len() / 2)?;
    let is_wide = |row: &&Row| 2 * row.filled > usual;
    let first_values = rows.iter().position(|row| row.filled >= usual && row.values > 0);
    let above = &rows[..first_values.unwrap_or(rows.len())];
    let is_header = |row: &&Row| is_wide(row) && row.values == 0;
    let Some(fullest) = above.iter().filter(is_header).map(|row| row.filled).max() else {
        // Some columns may be named by numbers, but hardly all of them.
        let named =
            rows.iter().find(|row| row.filled >= usual).filter(|row| row.values < row.filled);
        return named.or(above.last()).or(rows.first());
    };
    // An empty line sets a title apart from a header that is no wider.
    let gap = above.windows(2).rposition(|pair| pair[1].line > pair[0].line + 1);
    let below_gap = gap.filter(|_| first_values.is_some()).map_or(above, |gap| &above[gap + 1..]);
    below_gap.iter().chain(above).filter(is_header).find(|row| row.filled == fullest)
}
