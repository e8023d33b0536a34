//! Binding tables and Rust values to a model's arguments.

use crate::support::*;
use probity_runtime::binding::{Element::*, *};
use probity_runtime::{Data, Factor, Table};

fn argument<'a>(name: &'a str, element: Element<'a>, rank: usize) -> Argument<'a> {
    Argument { name, element, optional: false, rank }
}

#[test]
fn any_slice_of_rows_binds() {
    fn matrix(x: &[impl Data<Vec<u64>>]) -> (Vec<Option<usize>>, Vec<f64>) {
        let bound = bind_value(&argument("x", U64, 2), x).unwrap();
        (bound.shape, bound.values)
    }
    let expected = (vec![Some(2), Some(2)], vec![1.0, 2.0, 3.0, 4.0]);
    let owned = vec![vec![1, 2], vec![3, 4]];
    assert_eq!(matrix(&owned), expected);
    assert_eq!(matrix(&[[1, 2], [3, 4]]), expected);
    assert_eq!(matrix(&[&owned[0][..], &owned[1][..]]), expected);
    assert_eq!(matrix(&owned[..0]), (vec![Some(0), None], vec![]));
    let deep = bind_value(&argument("x", Bool, 3), [[vec![true], vec![false]]]).unwrap();
    assert_eq!((deep.describe(1), deep.values), ("`x[0][1][0]`".to_owned(), vec![1.0, 0.0]));
}

#[test]
fn faulty_values_are_named() {
    let y = argument("y", F64, 1);
    assert_fails(bind_value(&y, [0.0, f64::NAN]), &["`y[1]` is NaN"]);
    assert_fails(bind_value(&argument("y", F64, 0), f64::INFINITY), &["`y` is inf"]);
    assert_fails(bind_value(&argument("x", F64, 2), [vec![1.0], vec![]]), &["`x[1]` has length 0"]);
    assert_fails(
        bind_value(&argument("n", U64, 1), [(1_u64 << 53) + 1]),
        &["9007199254740993", "2^53"],
    );
    let optional = Argument { optional: true, ..y };
    assert!(bind_value(&optional, [Some(1.0), None]).unwrap().values[1].is_nan());
    assert_fails(bind_value(&optional, [Some(f64::NAN)]), &["`y[0]` is NaN"]);
}

#[test]
fn cells_are_checked_against_their_type() {
    let bind = |cell: &str, element| {
        let table = read("data.csv", format!("x,y\n0,1\n0,{cell}\n"))?;
        bind_table(&[argument("y", element, 1)], &table).map(|bound| bound[0].values[1])
    };
    assert_fails(bind("2.7", U64), &["`y` in row 3 of", "is 2.7", "whole number"]);
    assert_fails(bind("-1", U64), &["row 3", "is -1", "negative"]);
    assert_fails(bind("2", Bool), &["row 3", "0 or 1"]);
    assert_fails(bind("NA", Index("j")), &["row 3", "missing"]);
    assert_fails(bind("F", F64), &["row 3", "not a number"]);
    assert_eq!(
        [bind("12.0", U64), bind("-1e3", I64), bind("F", Bool)],
        [Ok(12.0), Ok(-1e3), Ok(0.0)]
    );
}

#[test]
fn arguments_of_one_size_share_their_labels() {
    let table = read("data.csv", "home,away,referee\n10,9,b\n2.0,10,a\nother,2,b\n").unwrap();
    let signature = [
        argument("home", Index("teams"), 1),
        argument("referee", Index("r"), 1),
        argument("away", Index("teams"), 1),
    ];
    let [home, referee, away] = &bind_table(&signature, &table).unwrap()[..] else { panic!() };
    assert_eq!(home.labels.as_deref().unwrap(), ["2", "9", "10", "other"]);
    assert_eq!(home.labels, away.labels);
    assert_eq!(
        [&home.values, &away.values, &referee.values],
        [&[2., 0., 3.], &[1., 2., 0.], &[1., 0., 1.]]
    );
}

#[test]
fn a_group_without_rows_keeps_its_place() {
    let (signature, factor) =
        ([argument("g", Index("j"), 1)], Factor::from_indices(&[11, 2], 12).unwrap());
    let mut bound = [bind_value(&signature[0], &factor).unwrap()];
    share_labels(&signature, &mut bound);
    assert_eq!(
        (bound[0].labels.as_ref().unwrap().len(), &bound[0].values[..]),
        (12, &[11.0, 2.0][..])
    );
    assert_fails(Factor::from_indices(&[1, 2], 2), &["`indices[1]` is 2"]);
}

#[test]
fn stan_data_gives_scalars_sizes_and_arrays() {
    let table =
        read("data.json", r#"{"N": 2, "X": [[1, 2], [3, 4.5]], "none": [], "n": [4, 5]}"#).unwrap();
    let bound = bind_table(
        &[argument("N", Usize, 0), argument("X", F64, 2), argument("none", F64, 2)],
        &table,
    )
    .unwrap();
    assert_eq!((&bound[0].shape[..], &bound[0].values[..]), (&[][..], &[2.0][..]));
    assert_says(bound[1].describe(2), &["`X[1][0]` in", "data.json"]);
    assert_eq!(bound[2].shape, [Some(0), None]);
    assert_eq!(
        ["N", "n", "J"].map(|name| stated_size(&table, name).unwrap()),
        [Some(2), None, None]
    );
    assert_fails(
        bind_table(&[argument("X", F64, 1)], &table),
        &["a matrix with the shape [2, 2]", "a list"],
    );
    assert_fails(
        bind_table(&[argument("X", F64, 2), argument("x", F64, 2)], &table),
        &["no column `x`"],
    );
}

#[test]
fn a_column_is_a_scalar_only_if_it_is_constant() {
    let table = read("data.csv", "scale,y\n2,1\n2,3\n").unwrap();
    assert_eq!(bind_table(&[argument("scale", F64, 0)], &table).unwrap()[0].values, [2.0]);
    assert_fails(bind_table(&[argument("y", F64, 0)], &table), &["row 3", "single value"]);
    assert_fails(bind_table(&[argument("y", F64, 2)], &table), &["`Table::matrix`"]);
    assert_fails(
        bind_table(&[argument("y", F64, 1)], &Table::new()),
        &["the table has no column `y`"],
    );
}
