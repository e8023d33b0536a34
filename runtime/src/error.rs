//! The one error type of the library.

use std::fmt;

/// What went wrong, in words that name the cause.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    File(String),
    /// The data does not fit the model.
    Data(String),
    /// A setting or an argument is not valid.
    Settings(String),
    /// Inference could not start or go on.
    Inference(String),
}

impl Error {
    pub(crate) fn reading(path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::File(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::File(format!("cannot write {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::File(text) | Self::Data(text) | Self::Settings(text) | Self::Inference(text)) =
            self;
        f.write_str(text)
    }
}

// `main` and `unwrap` print errors with `Debug`, and that is where most people read them.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<probity_distributions::ArgumentError> for Error {
    fn from(error: probity_distributions::ArgumentError) -> Self {
        Self::Settings(error.to_string())
    }
}
