//! Twelve posteriors against posteriordb's references, whose data is not in this repository.

mod list;
mod reference;

use probity::{Nuts, Table};
use reference::Errors;
use std::path::PathBuf;

#[test]
#[ignore = "needs the suite's folder in PROBITY_SUITE"]
fn default_fits_match_their_references() {
    let folder = PathBuf::from(std::env::var_os("PROBITY_SUITE").unwrap());
    for (name, spellings) in list::SUITE {
        let table = Table::read(folder.join(format!("data/{name}.json"))).unwrap();
        let expected = reference::read(&folder.join(format!("reference/{name}.json"))).unwrap();
        for (seed, build) in (1..).zip(spellings) {
            let model = build(&table).unwrap();
            let errors = |seed| {
                Errors::of(&Nuts::new().seed(seed).sample(&model).unwrap(), &expected).unwrap()
            };
            // One run in thirty misses some mean among thousands by chance. A fault shows again.
            let first = errors(seed);
            assert!(first.are_small() || errors(seed + 2).are_small(), "{name}: {first:?}");
        }
    }
}
