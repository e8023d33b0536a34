//! The twelve posteriors by name, each with loops and on arrays.

#[path = "arrays.rs"]
mod arrays;
#[path = "models.rs"]
mod loops;

use probity::__private::Compiled;
use probity::{Error, Table};

type Build = fn(&Table) -> Result<Compiled, Error>;

macro_rules! suite {
    ($($name:literal $model:ident $other:ident,)*) => {
        [$(($name, [
            |table| Ok(loops::$model::from_table(table)?.as_ref().clone()),
            |table| Ok($other::$model::from_table(table)?.as_ref().clone()),
        ]),)*]
    };
}

pub const SUITE: [(&str, [Build; 2]); 12] = suite! {
    "eight_schools" EightSchools arrays,
    "kidiq" Kidiq arrays,
    "diamonds" Diamonds arrays,
    "wells" Wells arrays,
    "radon" Radon arrays,
    "irt" Irt arrays,
    "garch" Garch arrays,
    "hmm" Hmm loops,
    "mixture" GaussianMixture arrays,
    "gp" Gp arrays,
    "lotka_volterra" LotkaVolterra arrays,
    "bym2" Bym2 arrays,
};
