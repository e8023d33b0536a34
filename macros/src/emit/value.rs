//! Nodes as expressions. In lanes, whole numbers are held as reals.

use super::function::{Function, Scope, Vector};
use probity_autodiff::graph::{Binder, IntOp, LoopId, NodeId, Op, Reduction, Set, Type};
use probity_autodiff::{Comparison, Primitive};

impl Function<'_> {
    /// The name of a node's value, which is a vector only if it differs between the lanes.
    pub fn value(&mut self, node: NodeId) -> String {
        match self.shared.graph.op(node) {
            Op::Real(bits) if f64::from_bits(bits).is_finite() => {
                format!("({:?}_f64)", f64::from_bits(bits))
            }
            Op::Real(bits) => format!("f64::from_bits({bits})"),
            Op::Int(value) => format!("({value}_i64)"),
            Op::Bool(value) => value.to_string(),
            Op::Var(var) => format!("_r{}", var.number()),
            Op::Index(over) if !self.is_wide(node) => format!("_i{}", over.number()),
            _ => self.placed((node, false), |this| {
                this.staged(node).unwrap_or_else(|| this.computed(node))
            }),
        }
    }

    /// The name of a node's value as a vector.
    pub fn wide(&mut self, node: NodeId) -> String {
        if self.is_wide(node) {
            return self.value(node);
        }
        self.placed((node, true), |this| match (this.graph().ty(node), this.value(node)) {
            (Type::Bool, value) => format!("_L::splat_mask(_k, {value})"),
            (Type::Int, value) => format!("_L::splat(_k, {value} as f64)"),
            (Type::Real, value) => format!("_L::splat(_k, {value})"),
        })
    }

    pub fn as_width(&mut self, node: NodeId, is_wide: bool) -> String {
        if is_wide { self.wide(node) } else { self.value(node) }
    }

    fn computed(&mut self, node: NodeId) -> String {
        let (is_wide, graph) = (self.is_wide(node), &self.shared.graph);
        let (op, operands) = (graph.op(node), graph.operands(node).to_vec());
        match op {
            Op::Index(over) => {
                return format!("__p::access::counting::<_L>(_k, _i{})", over.number());
            }
            Op::Load(array) => return self.fetch(array, &operands).0,
            Op::Reduce(reduction, over) => return self.reduction(reduction, over, operands[0]),
            Op::ToInt if is_wide && graph.is_whole(operands[0]) => return self.value(operands[0]),
            Op::Apply(primitive @ (Primitive::Add | Primitive::Sub))
                if let Some(fused) = self.fused(primitive, [operands[0], operands[1]], is_wide) =>
            {
                return fused;
            }
            _ => {}
        }
        let arguments: Vec<String> =
            operands.iter().map(|&part| self.as_width(part, is_wide)).collect();
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        either_width(op, &arguments).unwrap_or_else(|| match is_wide {
            true => in_lanes(op, &arguments),
            false => on_numbers(op, &arguments),
        })
    }

    /// The factors of a product that belongs to this scope and has not been computed.
    fn fresh_product(&self, node: NodeId) -> Option<[NodeId; 2]> {
        let (graph, depth) = (&self.shared.graph, self.scopes.len() - 1);
        let factors = match (graph.op(node), graph.operands(node)) {
            (Op::Apply(Primitive::Mul), &[a, b]) => [a, b],
            (Op::Apply(Primitive::Square), &[a]) => [a, a],
            _ => return None,
        };
        let is_fresh =
            self.depth_of(node) == depth && !self.scopes[depth].names.contains_key(&(node, false));
        (self.has_lanes() && graph.is_parametric(node) && is_fresh).then_some(factors)
    }

    fn multiply_add(
        &mut self,
        sign: &str,
        factors: [NodeId; 2],
        term: &str,
        is_wide: bool,
    ) -> String {
        let [a, b] = factors.map(|factor| self.as_width(factor, is_wide));
        format!(
            "_L::{}({sign}{a}, {b}, {term})",
            if is_wide { "mul_add" } else { "scalar_mul_add" }
        )
    }

    /// A sum or a difference as one multiply-add. A product that a loop carries goes first.
    fn fused(&mut self, primitive: Primitive, sides: [NodeId; 2], is_wide: bool) -> Option<String> {
        let is_read = |binder: &Binder| matches!(binder, Binder::Var(_));
        let is_carried = |side: usize| self.shared.graph.binders(sides[side]).iter().any(is_read);
        let order = if is_carried(0) && !is_carried(1) { [0, 1] } else { [1, 0] };
        let (side, factors) =
            order.into_iter().find_map(|side| Some((side, self.fresh_product(sides[side])?)))?;
        let signs = ["", if primitive == Primitive::Sub { "-" } else { "" }];
        let term = format!("{}{}", signs[1 - side], self.as_width(sides[1 - side], is_wide));
        Some(self.multiply_add(signs[side], factors, &term, is_wide))
    }

    /// The expression for `total + node`.
    pub fn plus(&mut self, total: &str, node: NodeId, is_wide: bool) -> String {
        match self.fresh_product(node) {
            Some(factors) => self.multiply_add("", factors, total, is_wide),
            None => format!("{total} + {}", self.as_width(node, is_wide)),
        }
    }

    fn reduction(&mut self, reduction: Reduction, over: LoopId, body: NodeId) -> String {
        let (over, body) = match self.open_loops().contains(&over) {
            true => self.graph().rebound(over, body),
            false => (over, body),
        };
        let in_lanes = self.can_reduce_in_lanes(over, body);
        let is_wide = in_lanes || self.is_wide(body);
        let start =
            self.graph().real(if reduction == Reduction::Sum { 0.0 } else { f64::NEG_INFINITY });
        let start = self.as_width(start, is_wide);
        let total = self.bind(&start);
        self.line(&format!("let mut {total} = {total};"));
        let vector =
            in_lanes.then(|| Vector { over, varying: Set::from_iter([Binder::Loop(over)]) });
        self.repeat(over, false, Scope { vector, ..Scope::default() }, |this| {
            let mut next = match reduction {
                Reduction::Sum => this.plus(&total, body, is_wide),
                Reduction::Ceiling => format!("{total}.max({})", this.as_width(body, is_wide)),
            };
            if in_lanes {
                next = format!("_L::select(_live, {next}, {total})");
            }
            this.line(&format!("{total} = {next};"));
        });
        match (in_lanes, reduction) {
            (true, Reduction::Sum) => format!("_L::sum({total})"),
            (true, Reduction::Ceiling) => format!("_L::greatest({total})"),
            _ => total,
        }
    }
}

/// The operations that are spelled alike on numbers and on lanes.
fn either_width(op: Op, arguments: &[&str]) -> Option<String> {
    use Primitive::*;
    Some(match (op, arguments) {
        (Op::Apply(Add), [a, b]) => format!("{a} + {b}"),
        (Op::Apply(Sub), [a, b]) => format!("{a} - {b}"),
        (Op::Apply(Mul), [a, b]) => format!("{a} * {b}"),
        (Op::Apply(Div), [a, b]) => format!("{a} / {b}"),
        (Op::Apply(Neg), [a]) => format!("-{a}"),
        (Op::Apply(Square), [a]) => format!("{a} * {a}"),
        (Op::Apply(Detach), [a]) => (*a).to_owned(),
        (Op::Apply(Min) | Op::Integer(IntOp::Min), [a, b]) => format!("{a}.min({b})"),
        (Op::Apply(Max) | Op::Integer(IntOp::Max), [a, b]) => format!("{a}.max({b})"),
        (Op::Apply(method @ (Sqrt | Abs | Floor | Exp | ExpM1 | Ln | Ln1p | Sin | Cos)), [a]) => {
            format!("{a}.{}()", method.name())
        }
        (Op::Not, [a]) => format!("!{a}"),
        (Op::And, [a, b]) => format!("{a} & {b}"),
        (Op::Or, [a, b]) => format!("{a} | {b}"),
        _ => return None,
    })
}

fn on_numbers(op: Op, arguments: &[&str]) -> String {
    let list = arguments.join(", ");
    match (op, arguments) {
        (Op::Apply(primitive), _) => format!("__p::Primitive::{primitive:?}.value(&[{list}])"),
        (Op::Outside { function, output }, _) => {
            format!("outside({function}, {output}, &[{list}])")
        }
        (Op::Integer(IntOp::Div), [a, b]) => format!("{a}.checked_div({b}).unwrap_or(0)"),
        (Op::Integer(IntOp::Rem), [a, b]) => format!("{a}.checked_rem({b}).unwrap_or(0)"),
        (Op::Integer(op), [a, b]) => {
            format!("{a}.wrapping_{}({b})", format!("{op:?}").to_lowercase())
        }
        (Op::Compare(Comparison::Less), [a, b]) => format!("{a} < {b}"),
        (Op::Compare(Comparison::LessOrEqual), [a, b]) => format!("{a} <= {b}"),
        (Op::Compare(Comparison::Equal), [a, b]) => format!("{a} == {b}"),
        (Op::Select, [mask, a, b]) => format!("if {mask} {{ {a} }} else {{ {b} }}"),
        (Op::ToReal, [a]) => format!("{a} as f64"),
        (Op::ToInt, [a]) => format!("{a} as i64"),
        _ => unreachable!("{op:?} is not computed from its operands"),
    }
}

fn in_lanes(op: Op, arguments: &[&str]) -> String {
    use Primitive::*;
    let list = arguments.join(", ");
    match (op, arguments) {
        (Op::Apply(method @ (LnGamma | Digamma | MulAdd)), _) => {
            format!("_L::{}({list})", method.name())
        }
        (Op::Apply(Pow), _) => format!("__p::powf(_k, {list}, _live)"),
        (Op::Apply(function @ (Tanh | Erfc | LnNormalCdf | NormalHazard)), _) => {
            format!("__p::{}(_k, {list})", function.name())
        }
        (Op::Integer(IntOp::Add), [a, b]) => format!("{a} + {b}"),
        (Op::Integer(IntOp::Sub), [a, b]) => format!("{a} - {b}"),
        (Op::Integer(IntOp::Mul), [a, b]) => format!("{a} * {b}"),
        (Op::Compare(Comparison::Less), _) => format!("_L::less({list})"),
        (Op::Compare(Comparison::LessOrEqual), _) => format!("_L::less_or_equal({list})"),
        (Op::Compare(Comparison::Equal), _) => format!("_L::equal({list})"),
        (Op::Select, _) => format!("_L::select({list})"),
        (Op::ToReal, _) => list,
        _ => {
            let cast = if matches!(op, Op::Integer(_)) { " as i64" } else { "" };
            let lane: Vec<String> =
                (0..arguments.len()).map(|k| format!("(_lane[{k}]{cast})")).collect();
            let each = on_numbers(op, &lane.iter().map(String::as_str).collect::<Vec<_>>());
            format!("_L::each_lane(_live, [{list}], |_lane| ({each}) as f64)")
        }
    }
}
