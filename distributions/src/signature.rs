//! What is known of a family before it has arguments.

use crate::condition::Domain;

/// The type of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `f64`
    Real,
    /// `u64`
    Count,
    /// `i64`
    Integer,
    /// `bool`
    Bool,
    /// `usize`, from zero
    Category,
}

/// An argument or the outcome of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Its name; `x` for the outcome.
    pub name: &'static str,
    /// 0 for a scalar, 1 for a vector and 2 for a square matrix.
    pub rank: usize,
    /// The type of its numbers.
    pub kind: Kind,
    /// Where it lies whatever the other arguments are.
    pub domain: Domain,
}

impl Slot {
    /// Whether its numbers are whole.
    pub fn is_whole(&self) -> bool {
        self.kind != Kind::Real
    }
}

/// How a family's outcome takes its size from the arguments. All the array arguments of a family
/// have one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// The outcome is one number, and no category.
    Scalar,
    /// The outcome is one category.
    Categories {
        /// The vector argument whose length gives the number of categories.
        argument: usize,
        /// How many more categories there are than that length.
        extra: usize,
    },
    /// The outcome has the size of this array argument.
    SameAs(usize),
    /// The outcome's size is this whole-number argument.
    GivenBy(usize),
    /// The outcome may have any size.
    Free,
}

/// The outcome is `location + scale * z`, where `z` depends on neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocationScale {
    /// The position of the location among the arguments; without one it is zero.
    pub location: Option<usize>,
    /// The position of the scale.
    pub scale: usize,
    /// Whether this holds of the outcome's logarithm instead.
    pub logarithmic: bool,
}

pub(crate) struct Signature {
    pub name: &'static str,
    pub arguments: &'static [Slot],
    pub outcome: Slot,
    pub has_tails: bool,
    pub is_proper: bool,
    pub location_scale: Option<LocationScale>,
}

// The methods that take `self` are the properties that `family!` lists after `with`.
impl Signature {
    pub const fn new(name: &'static str, arguments: &'static [Slot], outcome: Slot) -> Self {
        Self { name, arguments, outcome, has_tails: false, is_proper: false, location_scale: None }
    }

    pub const fn tails(self) -> Self {
        Self { has_tails: true, ..self }
    }

    pub const fn draws(self) -> Self {
        Self { is_proper: true, ..self }
    }

    /// Draws that need to be told their length.
    pub const fn sized_draws(self) -> Self {
        self.draws()
    }

    pub const fn scale(self, scale: usize) -> Self {
        self.placed(None, scale, false)
    }

    pub const fn location_scale(self, location: usize, scale: usize) -> Self {
        self.placed(Some(location), scale, false)
    }

    pub const fn log_location_scale(self, location: usize, scale: usize) -> Self {
        self.placed(Some(location), scale, true)
    }

    const fn placed(self, location: Option<usize>, scale: usize, logarithmic: bool) -> Self {
        Self { location_scale: Some(LocationScale { location, scale, logarithmic }), ..self }
    }

    pub fn size(&self) -> Size {
        match self.arguments.iter().position(|slot| slot.rank > 0) {
            Some(argument) if self.outcome.rank > 0 => Size::SameAs(argument),
            Some(argument) => {
                let are_cutpoints = self.arguments[argument].domain == Domain::Ordered;
                Size::Categories { argument, extra: are_cutpoints.into() }
            }
            None if self.outcome.rank == 0 => Size::Scalar,
            None => {
                self.arguments.iter().position(Slot::is_whole).map_or(Size::Free, Size::GivenBy)
            }
        }
    }
}
