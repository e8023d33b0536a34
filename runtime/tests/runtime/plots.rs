//! Plots and the report.

use crate::support::*;
use probity_runtime::{Draws, Error, Plot};

fn every_plot(draws: &Draws) -> [Result<Plot, Error>; 7] {
    [
        draws.plot_trace(&[]),
        draws.plot_rank(&[]),
        draws.plot_posterior(&[], Some(0.0)),
        draws.plot_forest(&[]),
        draws.plot_pairs(&[]),
        draws.plot_autocorrelation(&[]),
        draws.plot_energy(),
    ]
}

/// The text that a reader sees. The picture must be well formed, with finite coordinates.
fn texts(plot: &Plot) -> Vec<String> {
    let document = roxmltree::Document::parse(plot.svg()).unwrap();
    for attribute in document.descendants().flat_map(|node| node.attributes()) {
        assert!(
            !attribute.value().contains("NaN") && !attribute.value().contains("inf"),
            "{attribute:?}"
        );
    }
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(str::to_owned).collect()
}

fn report(draws: &Draws) -> String {
    let folder = tempfile::tempdir().unwrap();
    draws.report(folder.path().join("fit.html")).unwrap();
    std::fs::read_to_string(folder.path().join("fit.html")).unwrap()
}

#[test]
fn labels_stay_text() {
    let fit = draws(noise(vec![labelled("a", &[&["<script>`<b>", "R&D\u{1b}"]])], 20));
    for plot in &every_plot(&fit)[..6] {
        assert_says(texts(plot.as_ref().unwrap()).concat(), &["a[<script>`<b>]", "a[R&D\\u{1b}]"]);
    }
    let page = report(&fit);
    assert!(!page.contains("<script") && !page.contains("<b>") && page.contains("&lt;script&gt;"));
}

#[test]
fn awkward_draws_still_give_pictures() {
    for length in [1, 3, 50] {
        let mut run = noise(vec![array("x", &[7])], length);
        edit(&mut run, |chain, row, statistics| {
            let (z, hole) = (row[0], if row[0] > 1.0 { f64::INFINITY } else { row[1] });
            row.copy_from_slice(&[
                1e9 + z,
                z * 1e307,
                hole,
                f64::NAN,
                z.round(),
                chain as f64 / 3.0,
                z * 1e-310,
            ]);
            statistics.diverged = true;
        });
        let fit = draws(run);
        for plot in &every_plot(&fit)[..6] {
            assert_says(texts(plot.as_ref().unwrap()).concat(), &["x[0]"]);
        }
        assert_says(report(&fit), &["verdict bad"]);
    }
    let empty = draws(noise(vec![array("x", &[2])], 0));
    assert!(every_plot(&empty).iter().all(Result::is_err));
    assert_says(report(&empty), &["fewer than 4 draws"]);
}

#[test]
fn a_posterior_plot_states_the_share_on_each_side_of_the_reference() {
    let mut run = noise(vec![array("x", &[])], 10);
    edit(&mut run, |chain, row, _| row[0] = chain as f64 - 0.5);
    let texts = texts(&draws(run).plot_posterior(&["x"], Some(0.0)).unwrap()).join("|");
    assert_says(texts, &["mean 1.0", "25.0% < 0 < 75.0%", "94% HDI -0.5 to 2.5"]);
}

#[test]
fn a_large_fit_shows_its_scalars_and_its_worst_elements() {
    let mut run = noise(vec![array("z", &[400]), array("tau", &[])], 100);
    edit(&mut run, |chain, row, _| row[321] += chain as f64);
    let fit = draws(run);
    assert_says(
        texts(&fit.plot_trace(&[]).unwrap()).join("|"),
        &["24 of 401", "|tau|", "|z[321]|"],
    );
    assert_says(texts(&fit.plot_forest(&["z"]).unwrap()).join("|"), &["400 elements", "z[321]"]);
    assert!(report(&fit).len() < 1_000_000);
    assert_fails(fit.plot_rank(&["tua"]), &["did you mean `tau`?"]);
}

#[test]
fn a_report_starts_with_its_verdict_and_needs_no_other_file() {
    let page = report(&Gaussian::with_rows(30).fit(500));
    let order = [
        "No sign of trouble",
        "<table>",
        "Posterior predictive check",
        "Trace plot",
        "Energy plot",
        "elpd",
    ];
    assert!(order.map(|part| page.find(part).expect(part)).is_sorted());
    assert!(!page.contains("src=") && !page.contains("href="));
}

#[test]
fn a_plot_is_saved_by_its_extension() {
    let (folder, plot) = (
        tempfile::tempdir().unwrap(),
        Gaussian::with_rows(9).fit(20).plot_predictive(&["y"]).unwrap(),
    );
    let saved = |name| {
        plot.save(folder.path().join(name))
            .map(|()| std::fs::read(folder.path().join(name)).unwrap())
    };
    assert_eq!(saved("check.svg").unwrap(), plot.svg().as_bytes());
    assert_fails(saved("check.pdf"), &["`.svg`"]);
    if cfg!(feature = "png") {
        assert!(saved("check.png").unwrap().starts_with(b"\x89PNG"));
    } else {
        assert_fails(saved("check.png"), &["feature `png`"]);
    }
}

#[test]
fn the_verdict_names_an_observation_that_sways_the_fit() {
    let page = report(&Gaussian::new(&[0.1, -0.3, 0.4, 0.0, -0.2, 0.2, 30.0]).fit(500));
    assert_says(&page[..page.find("<table>").unwrap()], &["verdict bad", "<code>y[6]</code>"]);
}

#[test]
fn a_scale_parameter_is_paired_by_its_logarithm() {
    let mut run = noise(vec![array("tau", &[]), array("z", &[])], 100);
    edit(&mut run, |_, row, _| row[0] = row[0].exp());
    assert_says(texts(&draws(run).plot_pairs(&[]).unwrap()).join("|"), &["ln tau →", "↑ z"]);
}

#[test]
fn an_r_hat_just_above_the_limit_is_never_shown_as_the_limit() {
    let shifted = |step: u32| {
        let mut run = noise(vec![array("mu", &[])], 1000);
        edit(&mut run, |chain, row, _| row[0] += f64::from(step * u32::from(chain == 2)) / 500.0);
        draws(run)
    };
    let fit = (100..).map(shifted).find(|fit| fit.variable("mu").unwrap().r_hat() > 1.01).unwrap();
    assert!(fit.variable("mu").unwrap().r_hat() < 1.0105);
    assert_says(report(&fit), &["(1.011)", "<td class=\"flag\">1.011", "R-hat 1.011,"]);
}
