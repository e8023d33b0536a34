//! Saves draws and opens them again.

mod atomic;
mod grid;
mod native;
mod stan;
mod zarr;

pub(crate) use atomic::write_file;

use crate::text::{list, quoted};
use crate::{Draws, Error, Fit, LogDensity, Structure, VariableInfo};
use grid::Grid;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A path's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Draws {
    /// Saves the draws: as `.csv`, which [`open`](Self::open) reads back exactly, or as `.zarr`,
    /// for ArviZ. If the save fails, whatever was at `path` is kept.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_to(path.as_ref())
    }

    fn save_to(&self, path: &Path) -> Result<(), Error> {
        match &*extension(path) {
            "csv" => write_file(path, |out| native::write(self, out)),
            "zarr" => zarr::save(self, path),
            _ => Err(Error::writing(path, "the name must end in `.csv` or `.zarr`")),
        }
    }

    /// Saves one file in Stan's CSV format for each chain, and returns their paths: `fit.csv`
    /// gives `fit_1.csv`, `fit_2.csv` and so on. Indices start at 1 there, and labels are lost.
    pub fn save_stan(&self, path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        stan::save(self, path.as_ref())
    }

    /// Opens a `.csv` file made by [`save`](Self::save), or one chain in Stan's CSV format.
    pub fn open(path: impl AsRef<Path>) -> Result<Draws, Error> {
        open(path.as_ref())
    }

    /// Opens files in Stan's CSV format, one for each chain. Stan's `theta.1` becomes `theta[0]`.
    pub fn open_stan(paths: &[impl AsRef<Path>]) -> Result<Draws, Error> {
        stan::read(paths.iter().map(|path| Grid::read(path.as_ref())).collect::<Result<_, _>>()?)
    }
}

impl<M: LogDensity> Fit<M> {
    /// Opens a `.csv` file made by [`save`](Draws::save). It is an error if the draws are those of
    /// another model, or of this one with other observations.
    pub fn open(path: impl AsRef<Path>, model: &M) -> Result<Self, Error> {
        open_for(path.as_ref(), model.structure(), model.dim()).map(Self::from_draws)
    }
}

fn open(path: &Path) -> Result<Draws, Error> {
    if extension(path) == "zarr" {
        return Err(Error::reading(
            path,
            "`.zarr` is written for ArviZ; save as `.csv` to open it here",
        ));
    }
    let grid = Grid::read(path)?;
    if native::recognises(&grid) { native::read(grid) } else { stan::read(vec![grid]) }
}

fn open_for(path: &Path, model: Option<Arc<dyn Structure>>, dim: usize) -> Result<Draws, Error> {
    let saved = open(path)?;
    let mismatch = match &model {
        Some(model) => mismatch(&saved, &**model),
        None => (saved.width() != dim || saved.name().is_some()).then(|| {
            format!("it holds {}, not {dim} plain coordinates", outline(saved.variables()))
        }),
    };
    match mismatch {
        Some(cause) => {
            Err(Error::File(format!("{} does not belong to this model: {cause}", path.display())))
        }
        None => Ok(saved.with_model(model)),
    }
}

fn mismatch(saved: &Draws, model: &dyn Structure) -> Option<String> {
    if let Some(name) = saved.name().filter(|name| *name != model.name()) {
        return Some(format!("it holds draws of {}, not of `{}`", quoted(name), model.name()));
    }
    let (found, wanted) = (saved.variables(), model.variables());
    let same_shape = |a: &VariableInfo, b: &VariableInfo| shape(a) == shape(b);
    let shared = found.iter().zip(wanted).take_while(|(a, b)| same_shape(a, b)).count();
    if shared < found.len().max(wanted.len()) {
        let (found, wanted) = (outline(&found[shared..]), outline(&wanted[shared..]));
        return Some(format!("it holds {found} where the model has {wanted}"));
    }
    let relabelled = |(a, b): &(&VariableInfo, &VariableInfo)| {
        a.axes.iter().zip(&b.axes).any(|(a, b)| a.labels != b.labels)
    };
    if let Some((variable, _)) = found.iter().zip(wanted).find(relabelled) {
        return Some(format!("its `{}` has other group labels", variable.name));
    }
    let fingerprints = saved.fingerprint().zip(crate::fit::fingerprint(model));
    fingerprints.filter(|(a, b)| a != b).map(|_| "it was fitted to other observations".to_owned())
}

fn shape(variable: &VariableInfo) -> String {
    let lengths: String = variable.axes.iter().map(|axis| format!("[{}]", axis.length)).collect();
    format!("{}{lengths}", variable.name)
}

fn outline(variables: &[VariableInfo]) -> String {
    let shapes = variables.iter().map(|variable| quoted(&shape(variable)));
    if variables.is_empty() { "nothing more".to_owned() } else { list(shapes, 3) }
}
