//! A model before it has data.

use super::inputs::Inputs;
use super::reference::Tangent;
use super::{Code, Compiled};
use crate::binding::{self, Argument, Bound, Element};
use crate::{Data, Error, Table};
use probity_autodiff::graph::{self, Description};
use std::sync::OnceLock;

/// Gives one output of a function or a constant from outside the model; see `Op::Outside`.
pub type Outside = fn(function: u32, output: u32, arguments: &[f64]) -> f64;

/// All that `prob!` emits for one model. It lives in a `static`.
pub struct Blueprint {
    bytes: &'static [u8],
    pub(super) code: Code,
    pub(super) outside: Outside,
    description: OnceLock<Description>,
    tangent: OnceLock<Tangent>,
}

impl Blueprint {
    /// `bytes` are those of the model's `Description`.
    pub const fn new(bytes: &'static [u8], code: Code, outside: Outside) -> Self {
        Self { bytes, code, outside, description: OnceLock::new(), tangent: OnceLock::new() }
    }

    /// Everything about the model that is not its code.
    pub fn description(&self) -> &Description {
        self.description.get_or_init(|| Description::from_bytes(self.bytes))
    }

    pub(super) fn tangent(&self) -> &Tangent {
        self.tangent.get_or_init(|| Tangent::of(&self.description().density))
    }

    /// The arguments as binding needs them.
    pub(super) fn signature(&self) -> Vec<Argument<'_>> {
        let Description { arguments, sizes, .. } = self.description();
        let element = |element| match element {
            graph::Element::F64 => Element::F64,
            graph::Element::I64 => Element::I64,
            graph::Element::U64 => Element::U64,
            graph::Element::Usize => Element::Usize,
            graph::Element::Bool => Element::Bool,
            graph::Element::Index(size) => Element::Index(&sizes[size as usize].name),
        };
        let mut signature = Vec::new();
        for graph::Argument { name, element: own, optional, axes, .. } in arguments {
            let (element, optional, rank) = (element(*own), *optional, axes.len());
            signature.push(Argument { name, element, optional, rank });
        }
        signature
    }

    /// Binds the argument with this number to a Rust value.
    pub fn bind<Like>(&self, number: usize, data: impl Data<Like>) -> Result<Bound, Error> {
        binding::bind_value(&self.signature()[number], data)
    }

    /// The model on what [`bind`](Self::bind) gave for each argument.
    pub fn with_values(&'static self, mut bound: Vec<Bound>) -> Result<Compiled, Error> {
        binding::share_labels(&self.signature(), &mut bound);
        Compiled::new(Inputs::new(self, &mut bound, &[])?, &bound)
    }

    /// The model on the columns that have its arguments' names.
    pub fn with_table(&'static self, table: &Table) -> Result<Compiled, Error> {
        let mut bound = binding::bind_table(&self.signature(), table)?;
        let sizes = self.description().sizes.iter();
        let stated = sizes.map(|size| binding::stated_size(table, &size.name));
        let stated = stated.collect::<Result<Vec<_>, _>>()?;
        Compiled::new(Inputs::new(self, &mut bound, &stated)?, &bound)
    }
}
