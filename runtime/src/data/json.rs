//! Reads Stan's data format: one JSON object of numbers and nested arrays.

use super::column::Column;
use super::number::is_missing;
use super::values::{Flattened, Value};
use crate::Error;
use crate::text::quoted;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use std::fmt;

pub(super) fn parse(file: &str, text: &str) -> Result<Vec<Column>, Error> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let columns = reader.deserialize_map(Columns { file });
    columns.and_then(|columns| reader.end().map(|()| columns)).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let start = line.floor_char_boundary(error.column().saturating_sub(12));
        let near: String = line[start..].chars().take(30).collect();
        // Python and R write these, although JSON has no such words.
        let advice = if near.contains("NaN") || near.contains("Inf") {
            "; numbers must be finite, and a missing one is `null`"
        } else {
            ""
        };
        let near = quoted(near.trim());
        Error::Data(format!("{file} is not valid JSON data: {error}, near {near}{advice}"))
    })
}

/// Takes the entries one by one, since a map would silently drop all but one of a repeated key.
struct Columns<'a> {
    file: &'a str,
}

impl<'de> Visitor<'de> for Columns<'_> {
    type Value = Vec<Column>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a key for each argument")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut columns = Vec::new();
        while let Some((name, json)) = map.next_entry::<String, Json>()? {
            let mut flattened = Flattened::default();
            flatten(&json, &mut flattened);
            columns.push(flattened.into_column(&name, Some(self.file)));
        }
        Ok(columns)
    }
}

fn flatten(json: &Json, into: &mut Flattened) {
    match json {
        Json::Null => into.value(Value::Missing),
        Json::Bool(value) => into.value(Value::Text(value.to_string().into())),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => into.whole(whole),
            None => into.value(number.as_f64().map_or(Value::Missing, Value::Number)),
        },
        Json::String(text) if is_missing(text.trim()) => into.value(Value::Missing),
        Json::String(text) => into.value(Value::Text(text.trim().into())),
        Json::Array(items) => into.array(items, flatten),
        Json::Object(_) => into.refuse("is an object, not a value or an array".to_owned()),
    }
}
