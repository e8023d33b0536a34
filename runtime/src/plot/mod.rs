//! Pictures of draws as SVG, and the report that gathers them.
//!
//! `canvas` knows SVG, `scale` and `density` know arithmetic, and the rest know statistics. Every
//! text passes through `canvas::escape`, since labels come from data.

mod canvas;
mod chains;
mod checks;
mod choice;
mod density;
mod estimates;
mod pairs;
#[cfg(feature = "png")]
mod png;
mod report;
mod scale;

use crate::Error;
use crate::files::{extension, write_file};
use std::path::Path;

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a plot does nothing until it is saved"]
pub struct Plot {
    svg: String,
}

impl Plot {
    /// The picture as a self-contained SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// Saves the picture as `.svg` or, with the feature `png`, as `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        match &*extension(path) {
            "svg" => write_file(path, |out| out.write_all(self.svg.as_bytes())),
            #[cfg(feature = "png")]
            "png" => write_file(path, |out| out.write_all(&png::render(&self.svg)?)),
            _ => Err(Error::writing(
                path,
                "the name must end in `.svg`, or in `.png` with probity's feature `png`",
            )),
        }
    }
}
