//! The names of elements, such as `m[1,2]` and `alpha[Hennepin]`.
//!
//! The name that is printed for an element always finds that element.

use crate::data::canonical_label;
use crate::text::{quoted, suggest};
use crate::variable::unravel;
use crate::{Axis, Error, VariableInfo};
use std::ops::Range;

/// Each variable, with the columns that it takes up in a row.
pub(crate) fn spans(
    variables: &[VariableInfo],
) -> impl Iterator<Item = (&VariableInfo, Range<usize>)> {
    variables.iter().scan(0, |next, variable| {
        let start = std::mem::replace(next, *next + variable.size());
        Some((variable, start..*next))
    })
}

/// The name of element `index` of a variable.
pub(crate) fn element(variable: &VariableInfo, index: usize) -> String {
    let axes = &variable.axes;
    if axes.is_empty() {
        return variable.name.clone();
    }
    let part = |(axis, position): (&Axis, usize)| match &axis.labels {
        Some(labels) if axes.len() > 1 && labels[position].contains(',') => {
            format!("\"{}\"", labels[position])
        }
        Some(labels) => labels[position].clone(),
        None => position.to_string(),
    };
    let path = unravel(index, axes.iter().map(|axis| axis.length));
    format!("{}[{}]", variable.name, axes.iter().zip(path).map(part).collect::<Vec<_>>().join(","))
}

/// The name of one column.
pub(crate) fn of_column(variables: &[VariableInfo], column: usize) -> Option<String> {
    let (variable, span) = spans(variables).find(|(_, span)| span.contains(&column))?;
    Some(element(variable, column - span.start))
}

/// The name of every column.
pub(crate) fn all(variables: &[VariableInfo]) -> impl Iterator<Item = String> {
    variables.iter().flat_map(|v| (0..v.size()).map(move |index| element(v, index)))
}

/// The variable of this name, and its columns.
pub(crate) fn whole<'a>(
    variables: &'a [VariableInfo],
    name: &str,
) -> Result<(&'a VariableInfo, Range<usize>), Error> {
    spans(variables).find(|(variable, _)| variable.name == name).ok_or_else(|| {
        let stem = name.split('[').next().unwrap_or(name);
        let advice = suggest(stem, variables.iter().map(|variable| variable.name.as_str()));
        Error::Settings(format!("the result has no variable {}; {advice}", quoted(stem)))
    })
}

/// The columns of a whole variable, or the column of one element.
pub(crate) fn columns(variables: &[VariableInfo], name: &str) -> Result<Range<usize>, Error> {
    let name = name.trim();
    let indexed = spans(variables).find_map(|(variable, span)| {
        let indices = name.strip_prefix(&variable.name)?.strip_prefix('[')?;
        Some((variable, span, indices.strip_suffix(']').unwrap_or(indices)))
    });
    match (whole(variables, name), indexed) {
        (Err(_), Some((variable, span, indices))) => match offset(&variable.axes, indices) {
            Ok(offset) => Ok(span.start + offset..span.start + offset + 1),
            Err(cause) => Err(Error::Settings(format!("there is no {}: {cause}", quoted(name)))),
        },
        (found, _) => found.map(|(_, span)| span),
    }
}

/// The column of one element.
pub(crate) fn column(variables: &[VariableInfo], name: &str) -> Result<usize, Error> {
    let columns = columns(variables, name)?;
    match whole(variables, name.trim()) {
        Ok((variable, _)) if columns.is_empty() => {
            Err(Error::Settings(format!("`{}` has no elements", variable.name)))
        }
        Ok((variable, _)) if !variable.axes.is_empty() => Err(Error::Settings(format!(
            "`{}` is an array; name one element, such as {}",
            variable.name,
            quoted(&element(variable, 0))
        ))),
        _ => Ok(columns.start),
    }
}

/// Labels may hold commas, so every way to divide `indices` among the axes is tried.
fn offset(axes: &[Axis], indices: &str) -> Result<usize, String> {
    match axes {
        [] => Err("the variable is a scalar".to_owned()),
        [axis] => position(axis, indices),
        [axis, inner @ ..] => {
            let stride: usize = inner.iter().map(|axis| axis.length).product();
            let attempts = indices.match_indices(',').map(|(at, _)| {
                Ok(position(axis, &indices[..at])? * stride + offset(inner, &indices[at + 1..])?)
            });
            let too_few =
                || Err("give an index for every dimension, with commas between".to_owned());
            attempts
                .reduce(|first, next| first.or_else(|e| next.or(Err(e))))
                .unwrap_or_else(too_few)
        }
    }
}

fn position(axis: &Axis, index: &str) -> Result<usize, String> {
    let trimmed = index.trim();
    if let Some(labels) = &axis.labels {
        let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let find = |label: &str| labels.iter().position(|known| known == label);
        if let Some(at) = find(index).or_else(|| find(&canonical_label(unquoted.unwrap_or(index))))
        {
            return Ok(at);
        }
        // Where labels are numbers, a number must never mean a position as well.
        let is_number = |text: &str| text.parse::<usize>().is_ok();
        if !is_number(trimmed) || labels.iter().any(|label| is_number(label)) {
            let advice = suggest(trimmed, labels.iter().map(String::as_str));
            return Err(format!("the dimension has no label {}; {advice}", quoted(trimmed)));
        }
    }
    trimmed.parse().ok().filter(|&at| at < axis.length).ok_or_else(|| {
        format!("{} is not one index, from 0 and below {}", quoted(trimmed), axis.length)
    })
}
