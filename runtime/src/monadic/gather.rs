//! Collects what the plain Rust in a block computes, as the arguments of its model.

use super::Address;
use super::model::{Model, Replay, Site, Sites};
use crate::compiled::{Blueprint, Compiled};
use crate::data::Flattened;
use crate::fit::names::spans;
use crate::{Data, Error};
use std::rc::Rc;
use std::sync::Arc;

/// A column, or a part of one.
#[derive(Clone, Default)]
pub enum Entry {
    /// No iteration has reached it, so the model never looks at its value.
    #[default]
    Vacant,
    /// A number of any type.
    Number(f64),
    /// An array, or the iterations of a plate.
    List(Vec<Entry>),
}

impl Entry {
    fn list(&mut self, length: usize) -> &mut [Self] {
        if !matches!(self, Self::List(_)) {
            *self = Self::List(Vec::new());
        }
        let Self::List(items) = self else { unreachable!("it was just made one") };
        items.resize(items.len().max(length), Self::Vacant);
        items
    }

    /// The first value under this many plates.
    fn first(&self, plates: usize) -> Option<&Self> {
        match self {
            Self::Vacant => None,
            Self::List(items) if plates > 0 => items.iter().find_map(|item| item.first(plates - 1)),
            _ => Some(self),
        }
    }

    /// Gives each plate its full length, and each vacancy a value.
    fn pad(&mut self, lengths: &[usize], filler: &Self) {
        match lengths {
            [length, inner @ ..] => {
                self.list(*length).iter_mut().for_each(|item| item.pad(inner, filler))
            }
            [] if matches!(self, Self::Vacant) => *self = filler.clone(),
            [] => {}
        }
    }
}

impl Data<Self> for Entry {
    fn flatten(&self, into: &mut Flattened) {
        match self {
            Self::Vacant => f64::NAN.flatten(into),
            Self::Number(number) => number.flatten(into),
            Self::List(items) => Data::<Vec<Self>>::flatten(items, into),
        }
    }
}

/// What a block can take from the Rust around it.
#[diagnostic::on_unimplemented(
    message = "a model cannot compute with `{Self}`",
    note = "what meets a parameter must be a number, a `bool`, or a `Vec`, array or slice of those"
)]
pub trait Captured {
    /// A copy of its numbers.
    fn captured(&self) -> Entry;
}

macro_rules! captured {
    ($([$($generics:tt)*] $($ty:ty),*: |$value:ident| $entry:expr;)*) => {$(
        captured!(@each [$($generics)*] $value $entry; $($ty),*);
    )*};
    (@each $generics:tt $value:ident $entry:expr; $($ty:ty),*) => {$(
        captured!(@one $generics $value $entry; $ty);
    )*};
    (@one [$($generics:tt)*] $value:ident $entry:expr; $ty:ty) => {
        impl<$($generics)*> Captured for $ty {
            fn captured(&self) -> Entry {
                let $value = self;
                $entry
            }
        }
    };
}

captured! {
    [] f64: |value| Entry::Number(*value);
    [] f32, bool, i8, i16, i32, u8, u16, u32: |value| Entry::Number((*value).into());
    [] i64, isize, u64, usize: |value| Entry::Number(*value as f64);
    [T: Captured + ?Sized] &T, &mut T, Box<T>, Rc<T>, Arc<T>: |value| T::captured(value);
    [T: Captured] [T], Vec<T>: |value| Entry::List(value.iter().map(T::captured).collect());
    [T: Captured, const N: usize] [T; N]: |value| value.as_slice().captured();
}

/// One run of a `sample` statement.
struct Sampled {
    stream: usize,
    variable: &'static str,
    iterations: Vec<usize>,
    address: Address,
}

/// The record of one run through a block's plain Rust.
pub struct Gather {
    /// For each column, the columns that hold the lengths of its plates.
    axes: &'static [&'static [usize]],
    columns: Vec<Entry>,
    samples: Vec<Sampled>,
    streams: Vec<Vec<usize>>,
    fault: Option<Error>,
}

impl Gather {
    /// An empty record.
    pub fn new(axes: &'static [&'static [usize]], streams: usize) -> Self {
        let (columns, streams) = (vec![Entry::Vacant; axes.len()], vec![Vec::new(); streams]);
        Self { axes, columns, samples: Vec::new(), streams, fault: None }
    }

    /// A column's entry for these iterations of its plates, unless it has been filled.
    pub fn vacancy(&mut self, column: usize, iterations: &[usize]) -> Option<&mut Entry> {
        let entry = iterations
            .iter()
            .fold(&mut self.columns[column], |entry, &k| &mut entry.list(k + 1)[k]);
        matches!(entry, Entry::Vacant).then_some(entry)
    }

    /// Notes one run of the plate whose greatest length this column holds.
    pub fn plate(&mut self, column: usize, length: usize, is_ragged: bool) {
        let (entry, mut length) = (&mut self.columns[column], length as f64);
        if let Entry::Number(earlier) = *entry {
            if earlier != length && !is_ragged {
                self.fault = Some(Error::Data(format!(
                    "a plate runs {earlier} times and then {length} times, though it names nothing that changes; compute its length from the index of the plate around it"
                )));
            }
            length = length.max(earlier);
        }
        *entry = Entry::Number(length);
    }

    /// Notes how often a plate repeats, for [`Replay::count`].
    pub fn count(&mut self, stream: usize, count: usize) {
        self.streams[stream].push(count);
    }

    /// Notes the address of a variable's element at these iterations of the open plates.
    pub fn sample(
        &mut self,
        stream: usize,
        variable: &'static str,
        iterations: &[usize],
        address: &Address,
    ) {
        let (iterations, address) = (iterations.to_vec(), address.clone());
        self.samples.push(Sampled { stream, variable, iterations, address });
    }

    /// The model on what was gathered. `result` makes the block's value from a draw.
    pub fn finish<A>(
        self,
        blueprint: &'static Blueprint,
        result: impl Fn(Replay<'_>) -> A + Send + Sync + 'static,
    ) -> Model<A> {
        Model::new(self.bind(blueprint), Arc::new(result))
    }

    fn bind(mut self, blueprint: &'static Blueprint) -> Result<(Compiled, Arc<Sites>), Error> {
        self.fault.take().map_or(Ok(()), Err)?;
        let length = |entry: &Entry| if let Entry::Number(n) = *entry { n as usize } else { 0 };
        let lengths: Vec<usize> = self.columns.iter().map(length).collect();
        let mut bound = Vec::new();
        for (number, (column, axes)) in self.columns.iter_mut().zip(self.axes).enumerate() {
            let is_array = blueprint.description().arguments[number].axes.len() > axes.len();
            let blank = if is_array { Entry::List(Vec::new()) } else { Entry::Number(0.0) };
            let filler = column.first(axes.len()).cloned().unwrap_or(blank);
            column.pad(&Vec::from_iter(axes.iter().map(|&axis| lengths[axis])), &filler);
            bound.push(blueprint.bind::<Entry>(number, &*column)?);
        }
        let compiled = blueprint.with_values(bound)?;
        let sites = self.sites(&compiled)?;
        Ok((compiled, Arc::new(sites)))
    }

    fn sites(self, compiled: &Compiled) -> Result<Sites, Error> {
        let variables = compiled.variables();
        let mut sites =
            Sites { variables: variables.to_vec(), streams: self.streams, ..Sites::default() };
        for Sampled { stream, variable, iterations, address } in self.samples {
            let found = spans(variables).enumerate().find(|(_, (own, _))| own.name == variable);
            let (number, (own, columns)) = found.expect("each `sample` declares its variable");
            let indices = iterations.iter().chain(std::iter::repeat(&0));
            let offset = own.axes.iter().zip(indices).fold(0, |at, (axis, k)| at * axis.length + k);
            if sites.numbers.insert(address.clone(), sites.all.len()).is_some() {
                return Err(Error::Data(format!(
                    "two samples have the address `{address}`; inside a plate, add its index, as in `addr!(\"{address}\", i)`"
                )));
            }
            sites.streams[stream].push(sites.all.len());
            let (column, plates) = (columns.start + offset, iterations.len());
            sites.all.push(Site { address, variable: number, plates, column });
        }
        Ok(sites)
    }
}
