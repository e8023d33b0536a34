//! Saved draws.

use crate::support::*;
use probity_runtime::{Draws, Error, Fit};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const VERSION_1: &str = include_str!("fixtures/draws-1.csv");

fn scratch(name: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

fn open(text: &str) -> Result<Draws, Error> {
    let (_folder, path) = scratch("fit.csv");
    fs::write(&path, text).unwrap();
    Draws::open(path)
}

fn saved(draws: &Draws) -> String {
    let (_folder, path) = scratch("fit.csv");
    draws.save(&path).unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_round_trip_keeps_every_bit_and_label() {
    let labels = ["=1+1", "a,=b", "c;@d", "line\nbreak", "\"q\\\"", "-2", "#é\t+"];
    let mut run =
        noise(vec![array("m", &[2, 0]), array("big", &[]), labelled("g", &[&labels])], 50);
    edit(&mut run, |_, row, statistics| {
        (row[0], row[1], statistics.diverged) = (row[0] + 1e9, row[1] * 1e-310, row[2] > 1.0);
    });
    let text = saved(&draws(run.clone()));
    assert_eq!(open(&text).unwrap().run(), &run);
    // However a spreadsheet divides the lines, no label starts a formula.
    for separator in [b',', b';', b'\t'] {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.delimiter(separator).flexible(true).from_reader(text.as_bytes());
        for record in reader.into_records().take(2).map(Result::unwrap) {
            assert!(
                record.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])),
                "{record:?}"
            );
        }
    }
}

#[test]
fn version_1_is_read_and_written_as_it_always_was() {
    let draws = open(VERSION_1).unwrap();
    assert_eq!(
        (draws.name(), draws.seed(), draws.gradient_evaluations()),
        (Some("Radon"), u64::MAX, 150)
    );
    assert_eq!(draws.variable("alpha[St Louis, MN]").unwrap().values(), [1e-300, f64::INFINITY]);
    let last = draws.run().chains[1].statistics[0];
    assert!(last.diverged && last.reached_max_depth && last.steps == 1023 && last.step_size == 0.5);
    assert_eq!(saved(&draws), VERSION_1);
    assert_fails(
        open(&VERSION_1.replace("version 1", "version 2")),
        &["version 2", "reads version 1"],
    );
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    for length in 0..VERSION_1.len() {
        assert_fails(open(&VERSION_1[..length]), &["fit.csv", "cut short"]);
    }
}

#[test]
fn an_altered_file_is_an_error() {
    assert_fails(open(&VERSION_1.replace("\n1,0,", "\n0,1,")), &["out of its place"]);
    assert_fails(open(&VERSION_1.replace(",\"k\"\n", ",\"j\"\n")), &["header does not match"]);
    assert_fails(open(&VERSION_1.replace("1e-300", "x")), &["line 4", "`x`"]);
    assert_fails(open(VERSION_1.splitn(3, '\n').last().unwrap()), &["first two lines"]);
}

#[test]
fn a_header_without_rows_gives_names_and_no_draws() {
    let own = saved(&draws(noise(vec![array("mu", &[]), array("z", &[2])], 0)));
    for text in [&own, "# num_samples = 1000\nlp__,mu,z.1,z.2\n", "mu,z.1,z.2"] {
        let draws = open(text).unwrap();
        assert!(draws.is_empty() && draws.variable("z[1]").unwrap().values().is_empty());
        assert_says(draws.summary(), &["mu", "z[0]"]);
    }
}

#[test]
fn a_fit_opens_only_with_its_own_model() {
    let (model, (_folder, path)) = (Gaussian::with_rows(10), scratch("fit.csv"));
    let fit = model.fit(100);
    fit.save(&path).unwrap();
    let opened = Fit::open(&path, &model).unwrap();
    assert!(opened.draws().eq(fit.draws()));
    assert_eq!(opened.loo().unwrap().elpd(), fit.loo().unwrap().elpd());
    assert_fails(Fit::open(&path, &Gaussian::with_rows(11)), &["other observations"]);
    let mut renamed = model.clone();
    renamed.name = "Other";
    assert_fails(Fit::open(&path, &renamed), &["`Gaussian`, not of `Other`"]);
    draws(noise(vec![array("mu", &[]), array("sigma", &[2])], 1)).save(&path).unwrap();
    assert_fails(Fit::open(&path, &model), &["`sigma[2]` where the model has `sigma`"]);
}

#[test]
fn saved_predictions_keep_the_fits_warnings() {
    let fit = Gaussian::with_rows(3).fit(20);
    assert!(!fit.warnings().is_empty());
    assert_eq!(
        open(&saved(&fit.posterior_predictive().unwrap())).unwrap().warnings(),
        fit.warnings()
    );
}

#[test]
fn a_save_that_cannot_succeed_says_why_and_touches_nothing() {
    let (fit, (folder, path)) = (Gaussian::with_rows(3).fit(2), scratch("notes.zarr"));
    assert_fails(fit.save(folder.path().join("fit.txt")), &["`.csv` or `.zarr`"]);
    assert_fails(fit.save(folder.path().join("absent/fit.csv")), &["cannot write", "fit.csv"]);
    fs::create_dir(&path).unwrap();
    assert_fails(fit.save(&path), &["other than a Zarr store"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn stans_files_count_from_one_and_run_down_columns() {
    let text = "# num_samples = 2\n# num_warmup = 1\n# save_warmup = true\n# max_depth = 4 (Default)\n\
                # seed = 9\nlp__,treedepth__,divergent__,m.1.1,m.2.1,m.1.2,m.2.2\n0,1,1,9,9,9,9\n\
                # Adaptation terminated\n-1,4,0,11,21,12,22\n-2,3,1,11,21,12.5,22\n# Elapsed Time: 1 s\n";
    let draws = open(text).unwrap();
    assert_eq!(draws.variable("m[0,1]").unwrap().values(), [12.0, 12.5]);
    assert_eq!((draws.seed(), draws.divergences()), (9, 1));
    assert!(draws.run().chains[0].statistics[0].reached_max_depth);
    assert_fails(open(&text.replace("num_samples = 2", "num_samples = 3")), &["cut short"]);
    assert_fails(open("m.1,m.3\n1,2\n"), &["every element"]);
}

#[test]
fn stans_files_survive_other_programs() {
    let clean = "# num_samples = 2\nlp__,mu\n# Adaptation terminated\n-1.5,0.25\n-2.5,4\n";
    for text in [
        clean.replace('\n', "\r"),
        clean.replace('\n', "\r\n"),
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace('\n', ",\n,,\n"),
        clean.replace("0.25", "\"0.25\""),
    ] {
        assert_eq!(open(&text).unwrap().variable("mu").unwrap().values(), [0.25, 4.0], "{text}");
    }
    // A row is never taken for a comment.
    assert_fails(open("lp__,mu\r\n\r\n#NUM!,1\r\n0,2\r\n"), &["line 3", "`#NUM!`", "`lp__`"]);
    assert_fails(open("lp__,mu\n0,\n"), &["line 2", "1 value"]);
    assert_fails(open("lp__,mu\n0,1,2\n"), &["line 2", "3 values"]);
    assert_fails(open("lp__,mu\n,1\n"), &["line 2", "nothing", "`lp__`"]);
}

#[test]
fn the_formats_for_other_tools_stay_as_they_were() {
    let (draws, (_folder, path)) = (open(VERSION_1).unwrap(), scratch("fit.zarr"));
    draws.save(&path).unwrap();
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    // The root describes every group and array.
    let root = fs::read_to_string(path.join("zarr.json")).unwrap();
    assert_eq!(json(&root), json(include_str!("fixtures/zarr-1.json")));
    let paths = draws.save_stan(path.with_extension("csv")).unwrap();
    assert_eq!(fs::read_to_string(&paths[1]).unwrap(), include_str!("fixtures/stan-1.csv"));
}

#[test]
fn stans_format_is_written_and_read_back() {
    let (run, (_folder, path)) =
        (noise(vec![array("a", &[]), array("m", &[2, 3])], 5), scratch("fit.csv"));
    let paths = draws(run.clone()).save_stan(&path).unwrap();
    assert_eq!(paths[3], path.with_file_name("fit_4.csv"));
    assert_says(fs::read_to_string(&paths[0]).unwrap(), &["energy__,a,m.1.1,m.2.1,m.1.2,"]);
    let opened = Draws::open_stan(&paths).unwrap();
    assert_eq!(opened.variables(), run.variables);
    for (got, want) in opened.run().chains.iter().zip(&run.chains) {
        assert_eq!((&got.values, &got.statistics), (&want.values, &want.statistics));
    }
}

#[test]
fn a_zarr_store_has_arvizs_layout_and_replaces_an_older_one() {
    let (_folder, path) = scratch("fit.zarr");
    Gaussian::with_rows(3).fit(2).save(&path).unwrap();
    for array in
        ["log_likelihood/y/c.0.0.0", "posterior_predictive/y/c.0.0.0", "observed_data/y/c.0"]
    {
        assert!(path.join(array).exists(), "{array}");
    }
    let run = noise(vec![array("a", &[]), labelled("m", &[&["x", "é"], &["x", "é"]])], 3);
    draws(run.clone()).save(&path).unwrap();
    assert!(!path.join("log_likelihood").exists());
    let bytes = |name: &str| fs::read(path.join(name)).unwrap();
    let node: serde_json::Value = serde_json::from_slice(&bytes("posterior/m/zarr.json")).unwrap();
    assert_eq!(node["dimension_names"], serde_json::json!(["chain", "draw", "group", "group_2"]));
    assert_eq!(numbers(&node["shape"]), [4.0, 3.0, 2.0, 2.0]);
    // Chain 1, draw 2, row 1, column 0.
    assert_eq!(
        bytes("posterior/m/c.0.0.0.0")[22 * 8..][..8],
        run.chains[1].values[13].to_le_bytes()
    );
    assert_eq!(bytes("posterior/group/c.0"), b"\x02\0\0\0\x01\0\0\0x\x02\0\0\0\xc3\xa9");
    assert_eq!(bytes("sample_stats/n_steps/c.0.0")[..8], 7_i64.to_le_bytes());
}
