//! Phrases that error messages and warnings share.

/// Makes `{:?}` print what `{}` does, for results whose fields would fill pages.
macro_rules! debug_as_display {
    ($type:ty) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// Says which of `known` was probably meant by `name`, or else what there is.
pub(crate) fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let name = name.to_lowercase();
    let nearest = known
        .iter()
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase()), other))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, other)) if likeness >= 0.6 => format!("did you mean {}?", quoted(other)),
        Some(_) => format!("it has {}", list(known.into_iter().map(quoted), 12)),
        None => "it has none".to_owned(),
    }
}

/// Joins items as in a sentence, counting those beyond the first `most`.
pub(crate) fn list(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// Text from data in backquotes, short and safe to print.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", printable(&shortened(text, 60)))
}

/// At most `most` characters of `text`. The middle goes, since names often differ at the end.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let tail = most / 3;
    let head = text.chars().take(most - tail - 1);
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Escapes control characters, which would break a table or command a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            safe.extend(character.escape_debug());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A number with its noun: `1 draw`, `3 draws`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
