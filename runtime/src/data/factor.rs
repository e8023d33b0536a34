//! Group labels, and the position that each stands for.

use crate::Error;
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// The group of each row: what an `[Index<j>; n]` argument takes.
///
/// Labels that are numbers come first, in numeric order; the others follow, sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor {
    labels: Arc<[String]>,
    indices: Vec<usize>,
}

impl Factor {
    /// Makes one group for each distinct label. Labels may be text or numbers.
    pub fn from_labels(labels: &[impl Display]) -> Self {
        let mut groups = Groups::default();
        let mut indices: Vec<_> = labels.iter().map(|l| groups.add(&l.to_string())).collect();
        let (labels, positions) = groups.sorted();
        indices.iter_mut().for_each(|index| *index = positions[*index]);
        Self { labels, indices }
    }

    /// Makes `groups` groups labelled 0, 1 and so on. A group need not have any rows.
    pub fn from_indices(indices: &[usize], groups: usize) -> Result<Self, Error> {
        if let Some(row) = indices.iter().position(|&index| index >= groups) {
            return Err(Error::Data(format!(
                "`indices[{row}]` is {}, but must be below the number of groups, {groups}; \
                 indices start at 0, and `Factor::from_labels` takes any numbering",
                indices[row]
            )));
        }
        let labels = (0..groups).map(|group| group.to_string()).collect();
        Ok(Self { labels, indices: indices.to_vec() })
    }

    pub(super) fn from_parts(labels: Arc<[String]>, indices: Vec<usize>) -> Self {
        Self { labels, indices }
    }

    /// The label of each group.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// For each row, the position of its group in [`labels`](Self::labels).
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The position of the group with this label.
    pub fn position(&self, label: &str) -> Option<usize> {
        let label = canonical_label(label);
        self.labels.iter().position(|known| *known == label)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }
}

/// Numbers spellings as they come, and sorts them into groups at the end.
#[derive(Default)]
pub(super) struct Groups {
    spellings: FxHashMap<String, usize>,
}

impl Groups {
    /// Returns the number of this spelling.
    pub fn add(&mut self, spelling: &str) -> usize {
        if let Some(&known) = self.spellings.get(spelling) {
            return known;
        }
        let next = self.spellings.len();
        self.spellings.insert(spelling.to_owned(), next);
        next
    }

    /// Returns the labels in order, and the position among them of each spelling's number.
    pub fn sorted(self) -> (Arc<[String]>, Vec<usize>) {
        let keyed = self.spellings.into_iter().map(|(spelling, number)| {
            let label = canonical_label(&spelling);
            let value = label.parse().ok().filter(|value: &f64| value.is_finite());
            (value.unwrap_or(f64::INFINITY), label, number)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut positions = vec![0; keyed.len()];
        let mut labels: Vec<String> = Vec::new();
        for (_, label, number) in keyed {
            if labels.last() != Some(&label) {
                labels.push(label);
            }
            positions[number] = labels.len() - 1;
        }
        (labels.into(), positions)
    }
}

/// The one spelling of a label: trimmed, with accents composed, and `12` for `12.0`, which is how
/// many programs write whole numbers. `012` and `1.10` stay, since codes look like that.
pub(crate) fn canonical_label(spelling: &str) -> String {
    let label = spelling.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    let whole = label.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    whole.unwrap_or(label).nfc().collect()
}

/// Two labels that differ only in letter case, character width or a final full stop.
pub(super) fn look_alike(labels: &[String]) -> Option<(&str, &str)> {
    let mut seen = FxHashMap::default();
    labels.iter().find_map(|label| {
        let key: String = label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        Some((seen.insert(key, label.as_str())?, label.as_str()))
    })
}
