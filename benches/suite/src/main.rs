//! `suite-bench TASK SUITE_FOLDER SEEDS [MODEL..]` prints one line of JSON for each measurement.
//!
//! | Task | Measures |
//! |---|---|
//! | `gradient` | nanoseconds for a gradient, in both spellings, after checking it on all lanes |
//! | `sample` | default NUTS on one thread, for each seed; it fails if a fit misses its reference |

#[path = "../../../tests/suite/arrays.rs"]
mod arrays;
mod gradient;
#[path = "../../../tests/suite/models.rs"]
mod loops;
mod reference;
mod sample;

use probity::__private::Compiled;
use probity::{Error, Table};
use std::path::Path;
use std::process::ExitCode;

type Build = fn(&Table) -> Result<Compiled, Error>;

macro_rules! suite {
    ($($name:literal $model:ident $other:ident,)*) => {
        [$(($name, [
            |table| Ok(loops::$model::from_table(table)?.as_ref().clone()),
            |table| Ok($other::$model::from_table(table)?.as_ref().clone()),
        ]),)*]
    };
}

const SUITE: [(&str, [Build; 2]); 12] = suite! {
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

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, folder, seeds, chosen @ ..] = arguments.as_slice() else {
        return Err("usage: suite-bench gradient|sample SUITE_FOLDER SEEDS [MODEL..]".into());
    };
    let (folder, seeds, mut passed) = (Path::new(folder), seeds.parse::<u64>()?, true);
    for (name, spellings) in SUITE {
        if !chosen.is_empty() && !chosen.iter().any(|model| model == name) {
            continue;
        }
        let table = Table::read(folder.join(format!("data/{name}.json")))?;
        if task == "gradient" {
            println!(
                "{}",
                gradient::measure(name, &[spellings[0](&table)?, spellings[1](&table)?])?
            );
            continue;
        }
        let expected = reference::read(&folder.join(format!("reference/{name}.json")))?;
        for seed in 1..=seeds {
            let record = sample::measure(name, || spellings[0](&table), seed, &expected)?;
            passed &= record["matches"] == true;
            println!("{record}");
        }
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
