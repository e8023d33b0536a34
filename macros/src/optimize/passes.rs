//! The passes that can be switched off. No choice of them changes a model's meaning.

macro_rules! passes {
    ($($name:ident $doc:literal)*) => {
        /// Which passes run.
        #[derive(Clone, Copy)]
        pub struct Passes {
            $(#[doc = $doc] pub $name: bool,)*
        }

        impl Passes {
            pub const ALL: Self = Self { $($name: true,)* };
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The same passes but the one of this name, if there is one.
            pub fn without(self, name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self { $name: false, ..self }),)*
                    _ => None,
                }
            }
        }
    };
}

passes! {
    unroll "Writes short loops out."
    forward "Replaces reads by the values that were written."
    fuse "Computes an array's elements where they are used."
    simplify "Rewrites by algebra."
    recurrences "Keeps only the serial part of a recurrence in its loop."
    sums "Takes data and invariant factors out of sums, and fuses their loops."
    rows "Sorts, merges and factors the rows of a sum."
    hoist "Tabulates costly values that an outer loop would repeat."
    logarithms "Takes a sum of logarithms as the logarithm of a product."
    vectorise "Runs independent iterations in vector lanes."
}
