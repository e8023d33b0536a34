//! What the text of one cell means.

/// Whether the text is one of the usual ways to say that there is no value.
pub(super) fn is_missing(text: &str) -> bool {
    matches!(text, "" | "." | "NA" | "<NA>" | "NaN" | "nan" | "NULL" | "null" | "#N/A")
        || text.eq_ignore_ascii_case("n/a")
}

/// Reads yes or no.
pub(super) fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_any(["true", "yes", "t", "y"]) {
        Some(true)
    } else {
        is_any(["false", "no", "f", "n"]).then_some(false)
    }
}

/// The character before a number's decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A number as it was written.
pub(super) struct Written {
    /// The value, if the mark is a decimal one.
    pub value: f64,
    pub mark: Option<Mark>,
    /// Whether the mark could as well separate thousands, as in `1,234`.
    pub ambiguous: bool,
}

/// Reads a number with either decimal mark.
pub(super) fn number(text: &str) -> Option<Written> {
    let respelled = || text.replacen(',', ".", 1).replace('\u{2212}', "-").parse().ok();
    let value = text.parse().ok().or_else(respelled)?;
    let Some(at) = text.bytes().position(|byte| matches!(byte, b'.' | b',')) else {
        return Some(Written { value, mark: None, ambiguous: false });
    };
    let mark = if text.as_bytes()[at] == b'.' { Mark::Point } else { Mark::Comma };
    let ambiguous = text.len() - at == 4 && {
        let whole = text[..at].trim_start_matches(['-', '+', '\u{2212}']);
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && text[at + 1..].bytes().all(|byte| byte.is_ascii_digit())
    };
    Some(Written { value, mark: Some(mark), ambiguous })
}

/// Says why `text` is not a number.
pub(super) fn complaint(text: &str) -> &'static str {
    let grouped = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'".contains(c);
    if text.trim_start_matches('-').chars().all(grouped) {
        "which is not a number; write numbers without thousands separators"
    } else {
        "which is not a number"
    }
}
