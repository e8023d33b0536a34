//! Generated code raises no lint, whatever its names are. A warning here fails the build.

#![deny(warnings, unused, unused_qualifications, unused_results, trivial_numeric_casts)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

/// Names that generated code also uses, or that a pattern would take for a constant.
#[expect(dead_code, non_upper_case_globals)]
mod crowded {
    const K: usize = 1;
    const noise: f64 = 1.0;
    struct X;
    struct Vec;
    struct Option;
    struct Result;

    probity::prob! {
        pub model Crowded(X: [[f64; K]; N], r#type: [f64; N], noise: f64, path: [Option<u64>; 2]) {
            let Beta0: [f64; K] ~ Normal(0.0, 1.0);
            let outside ~ Exponential(1.0);
            r#type ~ Normal(X.dot(Beta0), noise);
            path ~ Poisson(outside);
            pub let fields = 2.0 * outside;
        }

        model NeverUsed() {
            let x ~ Normal(0.0, 1.0);
        }
    }
}

#[test]
fn a_model_keeps_clear_of_the_names_around_it() {
    let mut table = probity::Table::new();
    let _ = table.insert("X", [[1.0, 2.0]]).unwrap().insert("type", [0.5]).unwrap();
    let _ = table.insert("noise", 1.0).unwrap().insert("path", [Some(1_u64), None]).unwrap();
    assert_eq!(probity::LogDensity::dim(&crowded::Crowded::from_table(&table).unwrap()), 3);
}
