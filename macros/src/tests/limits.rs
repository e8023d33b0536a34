//! A model within the limits of docs/errors.md is accepted, and one past them gets one clear error.

use super::{body_messages, messages};

#[track_caller]
fn limited(body: impl Fn(usize) -> String, [within, past]: [usize; 2], words: &str) {
    let observed = |size| body_messages(&format!("{} y ~ Normal(b, 1.0);", body(size)));
    assert_eq!(observed(within), [""; 0]);
    let found = observed(past);
    assert!(found.len() == 1 && found[0].contains(words), "{found:?}");
}

#[test]
fn brackets_operators_and_blocks_nest_256_deep() {
    let nested = |open: &'static str, close: &'static str| {
        move |depth| format!("let b = {}a{};", open.repeat(depth), close.repeat(depth))
    };
    let words = "nested more than 256 deep";
    limited(nested("(", ")"), [250, 1_000], words);
    limited(nested("-", ""), [250, 100_000], words);
    limited(nested("", " + a"), [250, 100_000], words);
    limited(nested("", ".sin()"), [250, 100_000], words);
    limited(nested("{", "}"), [120, 1_000], words);
}

#[test]
fn a_block_holds_5000_statements() {
    limited(|count| "let b = a;".repeat(count), [4_990, 5_010], "more than 5000 statements");
}

#[test]
fn a_value_is_a_chain_of_5000_operations() {
    let chain = |count| format!("let b = a; {}", "let b = b.sin().cos();".repeat(count));
    limited(chain, [2_400, 2_600], "a chain of more than 5000 operations");
}

#[test]
fn closures_that_double_stop_at_200_000_operations() {
    let doubling = |count| {
        format!("let f = |v| v + 1.0; {} let b = f(a);", "let f = |v| f(v) * f(v);".repeat(count))
    };
    limited(doubling, [10, 60], "passes 200000 operations");
}

#[test]
fn a_closure_that_is_given_itself_is_stopped() {
    let found = body_messages("let f = |g| g(g); y ~ Normal(f(f), 1.0);");
    assert!(found.len() == 1 && found[0].contains("nested more than 1000 deep"), "{found:?}");
}

#[test]
fn functions_call_each_other_32_deep() {
    let calls = |depth: usize| {
        let function = |k| format!("fn f{}(v: f64) -> f64 {{ f{k}(v) }}", k + 1);
        let functions: String = (1..depth).map(function).collect();
        let model = format!("model M() {{ let a ~ Normal(f{depth}(0.0), 1.0); }}");
        messages(format!("fn f1(v: f64) -> f64 {{ v }} {functions} {model}").parse().unwrap())
    };
    assert_eq!(calls(32), [""; 0]);
    assert_eq!(calls(33), ["calls nest more than 32 deep here"]);
}

#[test]
fn an_array_holds_2_000_000_000_elements() {
    let array = |rows| format!("let b = [[a; 50_000]; {rows}][0][0];");
    limited(array, [40_000, 40_001], "the limit is 2000000000");
}
