//! `suite-bench TASK SUITE_FOLDER SEEDS [MODEL..]` prints one line of JSON for each measurement.
//!
//! | Task | Measures |
//! |---|---|
//! | `gradient` | nanoseconds for a gradient, in both spellings, after checking it on all lanes |
//! | `sample` | default NUTS on one thread, for each seed; it fails if a fit misses its reference |

mod gradient;
#[path = "../../../tests/suite/list.rs"]
mod list;
#[path = "../../../tests/suite/reference.rs"]
mod reference;
mod sample;

use list::SUITE;
use probity::Table;
use std::path::Path;
use std::process::ExitCode;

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
