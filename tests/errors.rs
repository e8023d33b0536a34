//! What rustc prints for each kind of mistake in a model. `TRYBUILD=overwrite` renews the files.

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/errors/*.rs");
}
