//! Writes a planned program as Rust.
//!
//! The code is built as text. Its names start with an underscore, which keeps them clear of a
//! user's constants, and it reaches the library through `__p` alone.

mod call;
mod function;
mod memory;
mod staging;
mod statement;
mod value;
mod vectorise;

use crate::optimize::{Passes, Plan, hoist, plan, prune};
use function::{Function, Shared, Style};
use probity_autodiff::graph::{
    ArrayId, Block, Graph, IntOp, NodeId, Program, Stage, Statement, print,
};
use proc_macro2::TokenStream;
use staging::Staging;

const ARGUMENTS: &str =
    "_data: &__p::Prepared, _work: &mut __p::Workspace, _position: &[f64], _centring: &[f64]";

/// An expression of the type `Code`, and the optimised graph as text.
pub fn code(program: &Program, passes: Passes) -> (TokenStream, String) {
    let plan = plan(program, passes);
    let [once, each] = [&plan.prepare, &plan.gradient].map(|block| print(&plan.graph, block));
    let code = text(program, plan, passes).parse().expect("the emitter writes whole tokens");
    let heading = "// For each gradient, apart from values that depend on the data alone";
    (code, format!("// Once, on the data\n{once}\n{heading}\n{each}"))
}

fn text(program: &Program, plan: Plan, passes: Passes) -> String {
    let Plan { mut graph, prepare, gradient, density, target, parts, values, standardise, cost } =
        plan;
    let counts: Vec<NodeId> = program.coordinates.iter().map(|span| span.count).collect();
    let shapes =
        program.variables.iter().map(|variable| &program.graph.array(variable.array).shape);
    let sizes: Vec<NodeId> = shapes.map(|shape| graph.size(shape)).collect();
    let (coordinates, variables) = (starts(&mut graph, &counts), starts(&mut graph, &sizes));
    let (staging, vectorise) = (Staging::after(prepare), passes.vectorise);
    let mut shared = Shared { graph, staging, coordinates, variables, buffers: 0, vectorise };
    let gradient = Function::new(&mut shared, Style::Lanes).body(&gradient);
    let density = Function::new(&mut shared, Style::Lanes).body(&density);
    let values = filling(&mut shared, &values);
    let standardise = Function::new(&mut shared, Style::Plain).body(&standardise);
    let [prior, jacobian] = parts.map(|(block, target)| {
        let body = Function::new(&mut shared, Style::Plain).body(&block);
        format!("_gradient.fill(0.0); {body} _a{}", target.number())
    });
    let prepare = preparation(shared, &program.measures(), cost);
    let (target, lanes) = (target.number(), lanes("_density", &LANES));
    // AVX-512 would gain little here, and cost every model's build a third more.
    let lanes_alone = self::lanes("_alone", &LANES[1..]);
    format!(
        "{{
        fn _prepare(_inputs: &[&[f64]]) -> ::core::option::Option<__p::Prepared> {{
            let _work = &mut <__p::Workspace as ::core::default::Default>::default();
            {prepare}
        }}
        #[inline(always)]
        fn _density<_L: __p::Lanes>(_k: _L::Token, {ARGUMENTS}, _gradient: &mut [f64]) -> f64 {{
            _gradient.fill(0.0);
            {gradient}
            if _a{target}.is_nan() {{ f64::NEG_INFINITY }} else {{ _a{target} }}
        }}
        #[inline(always)]
        fn _alone<_L: __p::Lanes>(_k: _L::Token, {ARGUMENTS}, _gradient: &mut [f64]) -> f64 {{
            {density}
            if _a{target}.is_nan() {{ f64::NEG_INFINITY }} else {{ _a{target} }}
        }}
        fn _prior({ARGUMENTS}, _gradient: &mut [f64]) -> f64 {{ {prior} }}
        fn _jacobian({ARGUMENTS}, _gradient: &mut [f64]) -> f64 {{ {jacobian} }}
        fn _draw({ARGUMENTS}, _rng: &mut dyn __p::rand::Rng, _values: &mut [f64]) {{
            {values}
        }}
        fn _standardise({ARGUMENTS}, _parts: __p::Standardised<'_>) {{
            let (_standard, _location, _lnscale) = (_parts.standard, _parts.location, _parts.ln_scale);
            {standardise}
        }}
        __p::Code {{
            prepare: _prepare, gradient: {{ {lanes} }}, density: {{ {lanes_alone} }},
            prior: _prior, jacobian: _jacobian,
            values: _draw, standardise: _standardise,
        }}
        }}"
    )
}

/// The body of the function that writes a draw. It takes lanes only for costly work, and only the
/// narrow ones, since each kind costs time to compile.
fn filling(shared: &mut Shared, block: &[Statement]) -> String {
    let graph = &shared.graph;
    let is_work = |node| graph.is_parametric(node) && graph.loops_of(node).next().is_some();
    let mut nodes = graph.reachable(&graph.all_roots(block), &is_work).into_iter();
    if !nodes.any(|node| is_work(node) && graph.is_costly(node)) {
        return Function::new(shared, Style::Plain).body(block);
    }
    let body = Function::new(shared, Style::Lanes).body(block);
    let given = "_k, _data, _work, _position, _centring, _rng, _values";
    format!(
        "#[inline(always)]
        fn _fill<_L: __p::Lanes>(_k: _L::Token, {ARGUMENTS}, _rng: &mut dyn __p::rand::Rng, _values: &mut [f64]) {{
            {body}
        }}
        #[cfg(not(debug_assertions))]
        if let ::core::option::Option::Some(_k) = <__p::Narrow as __p::Lanes>::token() {{
            return <__p::Narrow as __p::Lanes>::vectorize(_k, #[inline(always)] || _fill::<__p::Narrow>({given}));
        }}
        let _k = ();
        _fill::<f64>({given});"
    )
}

/// Where each span of a port starts, and where the last ends.
fn starts(graph: &mut Graph, lengths: &[NodeId]) -> Vec<NodeId> {
    let mut starts = vec![graph.int(0)];
    for (span, &length) in lengths.iter().enumerate() {
        starts.push(graph.integer(IntOp::Add, starts[span], length));
    }
    starts
}

/// Each kind of lanes, its type, and when it is compiled. Unoptimised vectors are slower than plain
/// numbers, and are left out.
const LANES: [(&str, &str, &str); 3] = [
    ("Wide", "__p::Wide", "#[cfg(all(target_arch = \"x86_64\", not(debug_assertions)))]"),
    ("Narrow", "__p::Narrow", "#[cfg(not(debug_assertions))]"),
    ("Scalar", "f64", ""),
];

/// The contents of a block that gives `function` on these kinds of lanes. Each belongs to a module
/// of its own, so that rustc can compile them side by side.
fn lanes(function: &str, kinds: &[(&str, &str, &str)]) -> String {
    let (mut items, mut arms) = (String::new(), String::new());
    for (kind, lanes, condition) in kinds {
        let (module, token) =
            (format!("_{}", kind.to_lowercase()), format!("<{lanes} as __p::Lanes>::token()"));
        items += &format!(
            "{condition} mod {module} {{ pub struct Unit; }}
            {condition} impl {module}::Unit {{
                fn run({ARGUMENTS}, _gradient: &mut [f64]) -> f64 {{
                    let ::core::option::Option::Some(_k) = {token} else {{ return f64::NEG_INFINITY }};
                    <{lanes} as __p::Lanes>::vectorize(_k, #[inline(always)] || {{
                        {function}::<{lanes}>(_k, _data, _work, _position, _centring, _gradient)
                    }})
                }}
            }}"
        );
        arms += &format!(
            "{condition} __p::LaneKind::{kind} => {token}.map(|_| {module}::Unit::run as __p::Gradient),"
        );
    }
    format!(
        "{items}
        fn _on_lanes(_kind: __p::LaneKind) -> ::core::option::Option<__p::Gradient> {{
            match _kind {{ {arms} _ => ::core::option::Option::None }}
        }}
        _on_lanes"
    )
}

/// The body of the function that makes everything that the others asked for.
fn preparation(mut shared: Shared, measures: &[NodeId], cost: NodeId) -> String {
    let Staging { mut block, numbers, arrays, columns, .. } = std::mem::take(&mut shared.staging);
    let graph = &mut shared.graph;
    let lengths = columns.iter().map(|&(_, length)| length);
    let sizes = arrays.iter().map(|&array| memory::room(graph, array));
    let lengths: Vec<NodeId> = lengths.chain(sizes).collect();
    let lists = [numbers.as_slice(), measures, &[cost], &lengths];
    let lists = lists.map(|nodes| staging::list(graph, nodes, &mut block));
    let exported: Vec<ArrayId> = [&lists, arrays.as_slice()]
        .concat()
        .into_iter()
        .chain(columns.iter().map(|column| column.0))
        .collect();
    let block = prune(graph, block, &|statement| match statement {
        Statement::Declare(array) => exported.contains(array),
        _ => matches!(statement, Statement::Check { .. }),
    });
    let block = hoist(graph, block, Stage::Data, &mut Block::new());
    shared.buffers = 0;
    let mut function = Function::new(&mut shared, Style::Preparing);
    function.block(&block);
    let [all_numbers, all_measures, cost, lengths] = lists.map(|list| function.slice(list, false));
    let positions = columns.iter().enumerate().map(|(k, &(array, _))| {
        format!(
            "__p::Positions::new(&{}[..{lengths}[{k}] as usize]),",
            function.slice(array, false)
        )
    });
    let positions: String = positions.collect();
    let arrays = arrays.iter().enumerate().map(|(k, &array)| {
        function.export(array, &format!("{lengths}[{}] as i64", columns.len() + k)) + ","
    });
    let arrays: String = arrays.collect();
    format!(
        "{}
        ::core::option::Option::Some(__p::Prepared {{
            numbers: {all_numbers}[..{}].to_vec(),
            measures: {all_measures}[..{}].to_vec(),
            cost: {cost}[0],
            positions: ::std::vec![{positions}],
            arrays: ::std::vec![{arrays}],
        }})",
        function.finish(),
        numbers.len(),
        measures.len(),
    )
}
