//! Assertions that the tests share.

use probity::{Draws, Error, WarningKind};

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_clean(draws: &Draws) {
    assert!(draws.warnings().is_empty(), "{}", draws.summary());
}

#[track_caller]
pub fn assert_warns(draws: &Draws, kind: WarningKind, words: &str) {
    let says =
        |warning: &probity::Warning| warning.kind == kind && warning.to_string().contains(words);
    assert!(draws.warnings().iter().any(says), "no {kind:?} with {words:?} in {}", draws.summary());
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error:?} lacks {words:?}");
}
