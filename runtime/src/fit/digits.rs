//! Prints estimates to the precision that their spread deserves, and lays out tables.

use crate::text::printable;
use std::fmt;

/// Prints `value` down to the place of the last of `digits` significant digits of `spread`.
pub(crate) fn rounded(value: f64, spread: f64, digits: i32) -> String {
    if !value.is_finite() {
        return fixed(value, 0);
    }
    let exponent = |number: f64| number.abs().log10().floor() as i32;
    if !spread.is_normal() {
        // A constant: as it is, short of its rounding errors.
        let short: f64 = format!("{value:.11e}").parse().unwrap_or(value);
        let plain = short == 0.0 || (-4..12).contains(&exponent(short));
        return if plain { format!("{short}") } else { format!("{short:e}") };
    }
    let last_place = exponent(spread) + 1 - digits;
    if (-8..=6).contains(&last_place) && value.abs() < 1e15 {
        return fixed(value, (-last_place).max(0) as usize);
    }
    let decimals = exponent(value).saturating_sub(last_place).clamp(0, 16) as usize;
    format!("{value:.decimals$e}")
}

/// Prints so many decimals, and a dash for what is undefined.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.strip_prefix('-') {
        _ if value.is_nan() => "-".to_owned(),
        Some(zero) if zero.bytes().all(|byte| matches!(byte, b'0' | b'.')) => zero.to_owned(),
        _ => text,
    }
}

/// Writes rows in columns: the first to the left, the others to the right. A row with one cell is a
/// note, and does not widen its column.
pub(crate) fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let mut widths = vec![0; rows.first().map_or(0, Vec::len)];
    for row in rows.iter().filter(|row| row.len() > 1) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = printable(cell).chars().count().max(*width);
        }
    }
    for (at, row) in rows.iter().enumerate() {
        let width = if row.len() > 1 { widths[0] } else { 0 };
        write!(f, "{}{:width$}", if at == 0 { "" } else { "\n" }, printable(&row[0]))?;
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            write!(f, "  {cell:>width$}")?;
        }
    }
    Ok(())
}
