//! `ode(|t, z| rates, z0, t0, times)`.
//!
//! The solver lends the right-hand side one vector of whatever it captures from the parameters, so
//! that it can be differentiated on its own.

use super::Lower;
use super::requirement::Message;
use super::scope::{Meaning, Origin};
use super::value::{Closure, Operand, Tensor, Value};
use crate::check::Outcome;
use crate::syntax::ast::{Expr, ExprKind};
use probity_autodiff::graph::{
    Array, ArrayId, Binder, Block, Graph, Home, IntOp, Map, NodeId, Op, Rewriter, Routine, Rule,
    Set, Stage, Statement, System, Type, View,
};
use proc_macro2::Ident;

/// The relative and absolute tolerances, and the most steps between two output times.
const DEFAULTS: [f64; 3] = [1e-6, 1e-6, 100_000.0];

/// Replaces what depends on outer parameters by loads from the lent vector.
struct Capture {
    lent: ArrayId,
    local: Set<Binder>,
    /// The loops that are open around the solve.
    outer_loops: Vec<probity_autodiff::graph::LoopId>,
    /// What is captured, and where each starts.
    parts: Vec<(View, NodeId)>,
    arrays: Map<ArrayId, NodeId>,
    length: NodeId,
}

impl Capture {
    fn take(&mut self, graph: &mut Graph, view: View) -> NodeId {
        let (start, size) = (self.length, graph.size(&graph.shape(&view)));
        self.length = graph.integer(IntOp::Add, start, size);
        self.parts.push((view, start));
        start
    }
}

impl Rule for Capture {
    fn before(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let is_outer = !graph.depends_on_any(node, &self.local)
            && graph.loops_of(node).all(|over| self.outer_loops.contains(&over));
        if !is_outer {
            return None;
        } else if !graph.is_parametric(node) {
            return Some(node);
        }
        let (real, ty) = (graph.as_real(node), graph.ty(node));
        let start = self.take(graph, real.into());
        let load = graph.load(self.lent, vec![start]);
        Some(graph.as_type(ty, load))
    }

    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let Op::Load(array) = graph.op(node) else { return node };
        if self.local.contains(&Binder::Array(array))
            || graph.array(array).stage != Stage::Parameter
        {
            return node;
        }
        if !self.arrays.contains_key(&array) {
            let whole = graph.view(array);
            let start = self.take(graph, whole);
            self.arrays.insert(array, start);
        }
        let (index, shape) = (graph.operands(node).to_vec(), graph.array(array).shape.clone());
        let offset = graph.flatten(&index, &shape);
        let position = graph.integer(IntOp::Add, self.arrays[&array], offset);
        graph.load(self.lent, vec![position])
    }
}

impl<'a> Lower<'a> {
    /// The solution, if an expression is `ode(..)` followed by nothing but its options.
    pub(super) fn ode_with_options(&mut self, mut expr: &'a Expr) -> Option<Outcome<Value<'a>>> {
        let mut options = Vec::new();
        loop {
            match &expr.kind {
                ExprKind::Method(inner, name, arguments)
                    if ["tolerance", "max_steps", "stiff"].iter().any(|option| name == option) =>
                {
                    options.insert(0, (name, arguments.as_slice()));
                    expr = inner;
                }
                ExprKind::Call(callee, arguments) => match &callee.kind {
                    ExprKind::Name(name) if name == "ode" => {
                        return Some(self.ode(name, arguments, &options));
                    }
                    _ => return None,
                },
                _ => return None,
            }
        }
    }

    fn ode_setting(&mut self, expr: &'a Expr) -> Outcome<NodeId> {
        let (value, zero, source) = (self.real_scalar(expr)?, self.graph().real(0.0), &expr.source);
        if self.graph().is_parametric(value) {
            bail!(
                self,
                source,
                "a setting of the solver must be fixed by the data, but `{source}` depends on a parameter"
            );
        }
        let positive = self.graph().less(zero, value);
        self.require(positive, source, |this| {
            Message::new("a setting of the solver must be positive, but ")
                .and(this.stating(source, value))
        })?;
        Ok(value)
    }

    pub(super) fn ode(
        &mut self,
        name: &Ident,
        arguments: &'a [Expr],
        options: &[(&Ident, &'a [Expr])],
    ) -> Outcome<Value<'a>> {
        let [rates, start, t0, times] =
            self.exactly(name, arguments, "|t, z| [..], z0, t0, times")?;
        if self.fault.is_some() {
            bail!(
                self,
                name,
                "a right-hand side cannot solve an `ode` of its own; make its states part of the outer system"
            );
        }
        let (rates, start, first, times) = (
            self.closure(rates, "|t, z| [..]"),
            self.numbers(start),
            self.real_scalar(t0),
            self.numbers(times),
        );
        let (rates, start, first, times) = (rates?, start?, first?, times?);
        self.require_rank(&start, 1..=1).and(self.require_rank(&times, 1..=1))?;
        if self.graph().is_parametric(first) || self.graph().is_parametric(times.node()) {
            let source = if self.graph().is_parametric(first) { &t0.source } else { &times.source };
            bail!(
                self,
                source,
                "the times of an `ode` must be fixed by the data; rescale time, and multiply the rates by the parameter"
            );
        }
        let (mut settings, mut stiff) = (DEFAULTS.map(|value| self.graph().real(value)), false);
        for &(option, arguments) in options {
            if option == "tolerance" {
                let [relative, absolute] = self.exactly(option, arguments, "relative, absolute")?;
                (settings[0], settings[1]) =
                    (self.ode_setting(relative)?, self.ode_setting(absolute)?);
            } else if option == "max_steps" {
                let [steps] = self.exactly(option, arguments, "n")?;
                settings[2] = self.ode_setting(steps)?;
            } else if cfg!(feature = "stiff") {
                stiff = self.exactly::<0>(option, arguments, "").map(|[]| true)?;
            } else {
                bail!(
                    self,
                    option,
                    "the stiff solver is not built; give probity `features = [\"stiff\"]` in Cargo.toml"
                );
            }
        }
        self.require_rising(&times, first)?;
        let (states, count) =
            (self.graph().shape(&start.view)[0], self.graph().shape(&times.view)[0]);
        let (system, captured) = self.system(&rates, &start, states)?;
        let held = self.graph().shape(&captured)[0];
        let (routine, scalars) = (
            Routine::Ode { record: self.solves, stiff },
            [[states, count, held, first].as_slice(), &settings].concat(),
        );
        self.solves += 1;
        let inputs = [&start.reals(self.graph()), &captured, &times.reals(self.graph())];
        let (mut call, mut results) = self.builder.prepare_call(
            routine,
            &scalars,
            &inputs,
            &[vec![count, states]],
            Stage::Parameter,
        );
        call.system = Some(system);
        self.builder.push(Statement::Call(Box::new(call)));
        Ok(Tensor::real(results.remove(0)).into())
    }

    fn require_rising(&mut self, times: &Operand, first: NodeId) -> Outcome<()> {
        let (view, shape) = (times.reals(self.graph()), self.graph().shape(&times.view));
        self.each(&shape, &mut |this, index| {
            let graph = this.graph();
            let previous = graph.shift(index[0], -1);
            let (has_previous, previous) =
                (graph.in_range(previous, shape[0]), graph.clamped(previous, shape[0]));
            let (now, previous) = (graph.at(&view, index), graph.at(&view, &[previous]));
            let before = graph.select(has_previous, previous, first);
            let rises = graph.at_most(before, now);
            this.require(rises, &times.source, |this| {
                let start = Message::new("the times of an `ode` must not go back, but ")
                    .and(this.stating(&times.source, now));
                start.text(", after ").number(before)
            })
        })
    }

    /// The closure with each mutable value that it names fixed as it is now.
    fn frozen(&mut self, closure: &Closure<'a>) -> Outcome<Closure<'a>> {
        self.in_scope(closure.scope.clone(), |this| {
            for name in closure.source.names() {
                let Some(binding) = this.scope.find(&name) else { continue };
                if let Meaning::Memory(memory) = &binding.meaning {
                    let whole = Operand { tensor: memory.tensor.clone(), source: (&name).into() };
                    let value = this.fetch(memory, &whole)?;
                    this.bind(
                        &name,
                        Meaning::Value(value.into(), Origin::Local),
                        binding.parents.borrow().clone(),
                    );
                }
            }
            Ok(Closure { scope: this.scope.clone(), ..closure.clone() })
        })
    }

    /// The right-hand side, and the vector of what it captures.
    fn system(
        &mut self,
        closure: &Closure<'a>,
        start: &Operand,
        states: NodeId,
    ) -> Outcome<(System, View)> {
        let closure = self.frozen(closure)?;
        let shapes = [
            ("time", Vec::new()),
            ("state", vec![states]),
            ("captured", vec![states]),
            ("rate", vec![states]),
        ];
        let lent = shapes.map(|(name, shape)| {
            self.graph().new_array(Array::new(name, shape, Stage::Parameter).at(Home::Solver))
        });
        let outer_loops = self.builder.loops_below(0);
        self.builder.open(None, &lent);
        let fault =
            self.builder.declare(Array::new("fault", Vec::new(), Stage::Parameter).zeroed());
        self.fault = Some(fault);
        let lowered = self.sealing("a right-hand side", |this| {
            let given = lent[..2]
                .iter()
                .map(|&array| Tensor::real(this.graph().view(array)).into())
                .collect();
            let rates = this.apply(&closure, given)?;
            let rates = this.as_operand(rates, &closure.body.source)?;
            this.require_numbers(&rates).and(this.require_rank(&rates, 1..=1))?;
            let mut rates = this
                .conform(&rates, 0, &[states], &format!("the state `{}`", start.source))?
                .reals(this.graph());
            let spoiled = this.builder.read(fault, Vec::new());
            rates.element = this.graph().add(rates.element, spoiled);
            let copy = this.builder.copying(lent[3], &[], &rates);
            this.builder.push(copy);
            Ok(())
        });
        self.fault = None;
        let mut body = self.builder.close();
        lowered?;
        let mut local: Set<Binder> =
            body.iter().flat_map(Statement::binders).chain(lent.map(Binder::Array)).collect();
        self.localise_operands(&mut body, &mut local);
        let length = self.graph().int(0);
        let mut rewriter = Rewriter::new(Capture {
            lent: lent[2],
            local,
            outer_loops,
            parts: Vec::new(),
            arrays: Map::default(),
            length,
        });
        let body = rewriter.block(self.graph(), &body);
        let Capture { parts, length, .. } = rewriter.rule;
        self.graph().array_mut(lent[2]).shape = vec![length];
        let captured = self.builder.declare(Array::new("captured", vec![length], Stage::Parameter));
        for (view, start) in parts {
            let graph = self.graph();
            let (shape, index) = (
                graph.shape(&view),
                view.axes.iter().map(|&axis| graph.index(axis)).collect::<Vec<_>>(),
            );
            let offset = graph.flatten(&index, &shape);
            let write = Statement::set(
                captured,
                vec![graph.integer(IntOp::Add, start, offset)],
                view.element,
            )
            .inside(&view.axes);
            self.builder.push(write);
        }
        Ok((System { lent: lent.to_vec(), body }, self.builder.typed_view(captured, Type::Real)))
    }

    /// Gives each call in a right-hand side its own copy of the outer arrays that it takes.
    fn localise_operands(&mut self, block: &mut Block, local: &mut Set<Binder>) {
        for mut statement in std::mem::take(block) {
            if let Statement::Call(call) = &mut statement {
                for input in call.inputs.iter_mut() {
                    let described = self.graph().array(*input).clone();
                    if described.stage == Stage::Parameter
                        && !local.contains(&Binder::Array(*input))
                    {
                        let whole = self.graph().view(*input);
                        *input = self.graph().new_array(described.at(Home::Local));
                        local.insert(Binder::Array(*input));
                        block.extend([
                            Statement::Declare(*input),
                            self.builder.copying(*input, &[], &whole),
                        ]);
                    }
                }
            } else if let Some(body) = statement.body_mut() {
                self.localise_operands(body, local);
            }
            block.push(statement);
        }
    }
}
