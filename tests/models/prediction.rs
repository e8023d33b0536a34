//! Predictions for new rows and new groups.

use crate::support::{assert_moments, assert_refused, fixed_at, shapes};
use probity::prelude::*;

prob! {
    model Centred(N: usize, x: [f64; N], X: [[f64; K]; N], noise: f64, y: [f64; N]) {
        let mut total = 0.0;
        for i in 0..N {
            total += X[i][1];
        }
        let z = (x - x.mean()) / x.sd();
        let log_y = y.ln();
        let beta: [f64; K] ~ Flat;
        for i in 0..N {
            let first = (0..K).map(|k| (X[i][k] - X.column(k).mean()) * beta[k]).sum();
            log_y[i] ~ Normal(z[i] + first + total / N as f64, noise);
        }
    }

    model Groups(group: [Index<groups>; n], at: [usize; n], y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        let alpha: [f64; groups] ~ Normal(mu, 4.0);
        let shift = [0.0, 1000.0];
        y ~ Normal(alpha[group] + shift[at], 3.0);
    }

    model Balanced(group: [Index<groups>; n], y: [f64; n]) {
        let alpha: [f64; groups] ~ ZeroSumNormal(1.0);
        y ~ Normal(alpha[group], 1.0);
    }

    model Unpooled(group: [Index<groups>; n], y: [f64; n]) {
        let alpha: [f64; groups] ~ Flat;
        y ~ Normal(alpha[group], 1.0);
    }

    model Recentred(group: [Index<groups>; n], y: [f64; n]) {
        let alpha: [f64; groups] ~ Normal(0.0, 1.0);
        y ~ Normal(alpha[group] - alpha.mean(), 1.0);
    }

    model Covariate(group: [Index<groups>; n], soil: [f64; groups], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * soil[group], 1.0);
    }

    model Schools(sigma: [f64; J], y: [f64; J]) {
        let mu ~ Normal(0.0, 1.0);
        let theta: [f64; J] ~ Normal(mu, 4.0);
        y ~ Normal(theta, sigma);
    }

    model Walk(y: [f64; n]) {
        let drift ~ Normal(0.0, 1.0);
        for t in 1..n {
            y[t] ~ Normal(y[t - 1] + drift, 1.0);
        }
    }

    model Ranked(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(slope * (x < x[i]).mean(), 1.0);
        }
    }
}

fn table(text: &str) -> Table {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(if text.starts_with('{') { "new.json" } else { "new.csv" });
    std::fs::write(&path, text).unwrap();
    Table::read(path).unwrap()
}

fn abc() -> Factor {
    Factor::from_labels(&["b", "c", "d"])
}

#[test]
fn sums_over_the_rows_keep_their_fitted_values() {
    let rows = [[1.0, 10.0], [2.0, 20.0], [3.0, 30.0]];
    let model = Centred::new(3, &[2.0, 4.0, 6.0], &rows, 0.01, &[1.0; 3]).unwrap();
    let fit = fixed_at(&model, &[1.0, 2.0]);
    let predicted = fit.predict(&table(r#"{"x": [10, 4], "X": [[5, 21], [2, 20]]}"#)).unwrap();
    assert_eq!(shapes(&predicted), [("log_y", vec![2])]);
    assert_moments(&predicted, "log_y[0]", 3.0 + (3.0 + 2.0) + 20.0, 0.01);
    assert_moments(&predicted, "log_y[1]", 20.0, 0.01);
    let noisier = fit.predict(&table(r#"{"x": [4], "X": [[2, 20]], "noise": 5}"#)).unwrap();
    assert_moments(&noisier, "log_y[0]", 20.0, 5.0);
    assert_refused(fit.predict(&table(r#"{"X": [[2, 20]]}"#)), &["no column `x`"]);
    let wider = table(r#"{"x": [4], "X": [[2, 20, 1]]}"#);
    assert_refused(fit.predict(&wider), &["`beta` was fitted with the length 2", "3"]);
}

#[test]
fn groups_go_by_label_and_a_new_one_is_drawn_from_its_prior() {
    let fit =
        fixed_at(&Groups::new(&abc(), &[0; 3], &[0.0; 3]).unwrap(), &[-50.0, 10.0, 20.0, 30.0]);
    let predicted = fit.predict(&table("group,at,y\nd,0,NA\na,0,\nb,1,3\na,1,\nd,0,\n")).unwrap();
    assert_eq!(shapes(&predicted), [("y", vec![5])]);
    assert_moments(&predicted, "y[0]", 30.0, 3.0);
    assert_moments(&predicted, "y[1]", -50.0, 5.0);
    assert_moments(&predicted, "y[2]", 1010.0, 3.0);
    let [first, second] = ["y[1]", "y[3]"].map(|name| crate::support::column(&predicted, name));
    let squares = first.iter().zip(second).map(|(a, b)| (b - a - 1000.0).powi(2));
    let variance = squares.sum::<f64>() / 4000.0;
    assert!((variance - 18.0).abs() < 2.0, "rows of one new group must share its draw: {variance}");
    assert_refused(fit.predict(&table("group,at\nb,0\nb,2\n")), &["`at` in row 3", "is 2"]);
}

#[test]
fn a_new_group_that_would_take_a_guess_is_refused() {
    let (known, unseen) = (table("group\nd\nb\n"), table("group\na\nb\n"));
    let fits: [(Draws, &str); 4] = [
        (
            fixed_at(&Balanced::new(&abc(), &[0.0; 3]).unwrap(), &[-1.0, -2.0, 3.0]).into(),
            "drawn together",
        ),
        (fixed_at(&Unpooled::new(&abc(), &[0.0; 3]).unwrap(), &[0.0, 0.0, 3.0]).into(), "~ Flat`"),
        (
            fixed_at(&Recentred::new(&abc(), &[0.0; 3]).unwrap(), &[0.0, 3.0, 6.0]).into(),
            "change that sum",
        ),
        (
            fixed_at(&Covariate::new(&abc(), &[0.0, 0.0, 2.0], &[0.0; 3]).unwrap(), &[1.5]).into(),
            "`soil` has no value for the new group `a`",
        ),
    ];
    for (fit, phrase) in fits {
        assert_moments(&fit.predict(&known).unwrap(), "y[0]", 3.0, 1.0);
        assert_refused(fit.predict(&unseen), &[phrase]);
    }
}

#[test]
fn a_parameter_for_each_row_is_drawn_anew_even_for_as_many_rows() {
    let fit = fixed_at(&Schools::new(&[1.0; 2], &[0.0; 2]).unwrap(), &[7.0, 100.0, 200.0]);
    assert_moments(&fit.predict(&table("sigma\n3\n3\n")).unwrap(), "y[1]", 7.0, 5.0);
}

#[test]
fn a_series_goes_on_from_the_values_that_are_given() {
    let fit = fixed_at(&Walk::new(&[0.0; 2]).unwrap(), &[2.0]);
    let forecast = fit.predict(&table(r#"{"y": [10, null, null, null, null]}"#)).unwrap();
    assert_moments(&forecast, "y[4]", 18.0, 2.0);
    assert_refused(fit.predict(&table(r#"{"n": 3}"#)), &["reads an element of `y`"]);
    assert_refused(fit.predict(&table("x\n1\n")), &["how many rows", "`n`"]);
}

#[test]
fn a_sum_over_the_rows_for_each_row_is_refused() {
    let fit = fixed_at(&Ranked::new(&[1.0, 2.0], &[0.0; 2]).unwrap(), &[1.0]);
    assert_refused(fit.predict(&table("x\n1\n2\n")), &["no fitted sum"]);
}
