//! The graph as text.

use super::{
    ArrayId, Graph, IntOp, Layout, LoopId, Map, Mode, NodeId, Op, Reduction, Set, Statement,
};
use crate::{Comparison, Primitive};
use std::fmt::Write;

/// The statements as readable text. A value that is used twice gets a name, `%1`; names and
/// numbers follow the order of the text, so equal programs print alike.
pub fn print(graph: &Graph, block: &[Statement]) -> String {
    let mut roots = graph.all_roots(block);
    roots.extend(
        graph.reachable(&roots, &|_| true).into_iter().flat_map(|node| graph.operands(node)),
    );
    let mut seen = Set::default();
    let shared = roots.into_iter().filter(|&node| !seen.insert(node)).collect();
    let mut printer = Printer { graph, shared, ..Printer::new(graph) };
    printer.block(block);
    printer.text
}

struct Printer<'a> {
    graph: &'a Graph,
    shared: Set<NodeId>,
    /// The values that have a name in each open block.
    named: Vec<Map<NodeId, usize>>,
    labels: Map<(String, usize), usize>,
    counts: Map<String, usize>,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (shared, labels, counts, text) = Default::default();
        Self { graph, shared, named: vec![Map::default()], labels, counts, text }
    }

    fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "{}{line}", "    ".repeat(self.named.len() - 1));
    }

    /// Counts the things that share a stem, in order of appearance.
    fn ordinal(&mut self, stem: &str, number: usize) -> usize {
        let count = self.counts.entry(stem.to_owned()).or_default();
        *self.labels.entry((stem.to_owned(), number)).or_insert_with(|| {
            *count += 1;
            *count
        })
    }

    fn array(&mut self, array: ArrayId) -> String {
        let name = &self.graph.array(array).name;
        match self.ordinal(name, array.number()) {
            1 => name.clone(),
            ordinal => format!("{name}'{ordinal}"),
        }
    }

    fn arrays(&mut self, arrays: &[ArrayId]) -> String {
        arrays.iter().map(|&array| self.array(array)).collect::<Vec<_>>().join(", ")
    }

    fn element(&mut self, array: ArrayId, index: &[NodeId]) -> String {
        let name = self.array(array);
        if index.is_empty() { name } else { format!("{name}[{}]", self.list(index)) }
    }

    fn list(&mut self, nodes: &[NodeId]) -> String {
        nodes.iter().map(|&node| self.node(node)).collect::<Vec<_>>().join(", ")
    }

    fn header(&mut self, over: LoopId) -> String {
        let bounds = self.graph.bounds(over);
        let (from, to) = (self.node(bounds.from), self.node(bounds.to));
        format!("i{} in {from}..{to}", self.ordinal("#i", over.number()))
    }

    fn node(&mut self, id: NodeId) -> String {
        if let Some(name) = self.named.iter().find_map(|names| names.get(&id)) {
            return format!("%{name}");
        }
        let (op, operands) = (self.graph.op(id), self.graph.operands(id));
        let mut infix = |symbol: &str| {
            format!("({} {symbol} {})", self.node(operands[0]), self.node(operands[1]))
        };
        let text = match op {
            Op::Real(bits) => return format!("{:?}", f64::from_bits(bits)),
            Op::Int(value) => return value.to_string(),
            Op::Bool(value) => return value.to_string(),
            Op::Index(over) => return format!("i{}", self.ordinal("#i", over.number())),
            Op::Var(var) => return format!("v{}", self.ordinal("#v", var.number())),
            Op::Load(array) => return self.element(array, operands),
            Op::ToReal | Op::ToInt => return self.node(operands[0]),
            Op::Apply(Primitive::Add) | Op::Integer(IntOp::Add) => infix("+"),
            Op::Apply(Primitive::Sub) | Op::Integer(IntOp::Sub) => infix("-"),
            Op::Apply(Primitive::Mul) | Op::Integer(IntOp::Mul) => infix("*"),
            Op::Apply(Primitive::Div) => infix("/"),
            Op::Compare(Comparison::Less) => infix("<"),
            Op::Compare(Comparison::LessOrEqual) => infix("<="),
            Op::Compare(Comparison::Equal) => infix("=="),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Not => format!("!{}", self.node(operands[0])),
            Op::Apply(primitive) => format!("{}({})", primitive.name(), self.list(operands)),
            Op::Integer(op) => {
                format!("whole_{}({})", format!("{op:?}").to_lowercase(), self.list(operands))
            }
            Op::Select => format!("select({})", self.list(operands)),
            Op::Outside { function, output } => {
                format!("outside{function}.{output}({})", self.list(operands))
            }
            Op::Reduce(reduction, over) => {
                let name = if reduction == Reduction::Sum { "sum" } else { "ceiling" };
                let (header, number) = (self.header(over), self.ordinal("%", id.number()));
                self.nested(&format!("%{number} = {name} {header}"), |this| {
                    let body = this.node(operands[0]);
                    this.line(&body);
                });
                return self.remember(id, number);
            }
        };
        if !self.shared.contains(&id) || self.graph.ty(id) == super::Type::Int && text.len() < 24 {
            return text;
        }
        let number = self.ordinal("%", id.number());
        self.line(&format!("%{number} = {text}"));
        self.remember(id, number)
    }

    fn remember(&mut self, id: NodeId, number: usize) -> String {
        self.named.last_mut().map(|names| names.insert(id, number));
        format!("%{number}")
    }

    fn nested(&mut self, header: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&format!("{header} {{"));
        self.named.push(Map::default());
        inside(self);
        self.named.pop();
        self.line("}");
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            let line = match statement {
                Statement::Declare(array) => {
                    let described = self.graph.array(*array);
                    let start = if described.zeroed { " = 0" } else { "" };
                    format!("declare {}{start}", self.element(*array, &described.shape))
                }
                Statement::Read { var, array, index } => {
                    format!(
                        "v{} = read {}",
                        self.ordinal("#v", var.number()),
                        self.element(*array, index)
                    )
                }
                Statement::Write { array, index, value, mode } => {
                    let (place, value) = (self.element(*array, index), self.node(*value));
                    match *mode {
                        Mode::Set => format!("{place} = {value}"),
                        Mode::Add => format!("{place} += {value}"),
                        Mode::AddLog(weight) => {
                            let name = if self.graph.array(*array).layout == Layout::LnSum {
                                "ln"
                            } else {
                                "ln_1p"
                            };
                            format!(
                                "{place} += {} * {name}({value}), as a product",
                                self.node(weight)
                            )
                        }
                    }
                }
                Statement::For { over, backwards, body } => {
                    let header = format!(
                        "for {}{}",
                        self.header(*over),
                        if *backwards { " backwards" } else { "" }
                    );
                    self.nested(&header, |this| this.block(body));
                    continue;
                }
                Statement::Call(call) => {
                    let direction = if call.reverse.is_some() { "reverse " } else { "" };
                    let (scalars, inputs) = (self.list(&call.scalars), self.arrays(&call.inputs));
                    let line = format!(
                        "{} = {direction}{:?}({scalars}; {inputs})",
                        self.arrays(&call.outputs),
                        call.routine
                    );
                    if let Some(system) = &call.system {
                        let header = format!("{line} with |{}|", self.arrays(&system.lent));
                        self.nested(&header, |this| this.block(&system.body));
                        continue;
                    }
                    line
                }
                Statement::Term { value, .. } => format!("term {}", self.node(*value)),
                Statement::Check { holds, .. } => format!("check {}", self.node(*holds)),
            };
            self.line(&line);
        }
    }
}
