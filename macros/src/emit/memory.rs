//! Where arrays live, and how their elements are read and written.

use super::function::{Function, Style};
use super::staging::slot;
use probity_autodiff::graph::{
    ArrayId, Binder, Graph, Home, IntOp, Layout, Mode, NodeId, Op, Port,
};

/// Arrays of at most this many numbers live on the stack.
const STACK_NUMBERS: i64 = 128;

#[derive(Clone)]
pub struct Storage {
    name: String,
    kind: Kind,
    lanes: Sharing,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Variable,
    /// The workspace's buffer with this number.
    Buffer(usize),
    /// A slice with padding.
    Padded,
    /// A part of a slice with no padding, from this offset on.
    Unpadded(NodeId),
}

/// What an array is to the lanes of a vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Shared,
    /// Each lane has a copy, as each iteration would.
    Own,
    /// Each lane has a partial sum. Outside the loop, an element is their total.
    Partial,
}

enum Address {
    One(String),
    /// Consecutive elements.
    Run(String),
    /// An offset, a column of positions and the row in it.
    Column(String, String, String),
    /// An address in each lane.
    Each(String),
}

/// How many numbers an array needs. Position 0 is there on every axis.
pub fn room(graph: &mut Graph, array: ArrayId) -> NodeId {
    let (described, one) = (graph.array(array).clone(), graph.int(1));
    let mut shape: Vec<NodeId> =
        described.shape.iter().map(|&length| graph.integer(IntOp::Max, length, one)).collect();
    if described.layout == Layout::Tiled {
        shape[0] = graph.shift(shape[0], 7);
    }
    graph.size(&shape)
}

impl Function<'_> {
    fn storage(&mut self, array: ArrayId) -> Storage {
        if let Some(known) = self.storage.get(&array) {
            return known.clone();
        }
        let (name, zero) = (format!("_a{}", array.number()), self.graph().int(0));
        let (name, kind) = match self.shared.graph.array(array).home {
            Home::Input(k) if self.style == Style::Preparing => {
                (format!("_inputs[{k}]"), Kind::Unpadded(zero))
            }
            Home::Port(Port::Values, span) => {
                ("_values".into(), Kind::Unpadded(self.shared.variables[span as usize]))
            }
            Home::Port(Port::Anchor, span) => {
                let starts = &self.shared.coordinates;
                let (start, dim) = (starts[span as usize], starts[starts.len() - 1]);
                ("_centring".into(), Kind::Unpadded(self.graph().integer(IntOp::Add, dim, start)))
            }
            Home::Port(port, span) => {
                let start = self.shared.coordinates[span as usize];
                (format!("_{port:?}").to_lowercase(), Kind::Unpadded(start))
            }
            Home::Solver if self.shared.graph.array(array).shape.is_empty() => {
                (name, Kind::Variable)
            }
            Home::Solver => (name, Kind::Unpadded(zero)),
            _ => {
                let slot = slot(&mut self.shared.staging.arrays, array);
                self.opening += &format!("let {name}: &[f64] = &_data.arrays[{slot}];\n");
                (name, Kind::Padded)
            }
        };
        self.storage.entry(array).or_insert(Storage { name, kind, lanes: Sharing::Shared }).clone()
    }

    pub fn declare(&mut self, array: ArrayId, lanes: Sharing) {
        let (name, described) =
            (format!("_a{}", array.number()), self.graph().array(array).clone());
        let copies = self.graph().int(if lanes == Sharing::Shared { 1 } else { 8 });
        let room = room(self.graph(), array);
        let room = self.graph().integer(IntOp::Mul, room, copies);
        let (kind, start) = match (described.layout, self.graph().op(room)) {
            (layout @ (Layout::LnSum | Layout::Ln1pSum), _) => {
                (Kind::Variable, format!("__p::{layout:?}::<_L>::new(_k)"))
            }
            _ if described.shape.is_empty() && lanes == Sharing::Shared => {
                (Kind::Variable, "0.0_f64".into())
            }
            _ if described.shape.is_empty() => (Kind::Variable, "_L::splat(_k, 0.0)".into()),
            (_, Op::Int(room @ ..=STACK_NUMBERS)) if self.style != Style::Preparing => {
                let padding = if lanes == Sharing::Shared && self.has_lanes() { 7 } else { 0 };
                (Kind::Padded, format!("&mut [0.0_f64; {}][..]", room + padding))
            }
            _ => {
                let buffer = self.shared.buffers;
                self.shared.buffers += 1;
                let start = match (described.home, described.zeroed) {
                    (Home::Growing, _) => format!("&mut *_w{buffer}"),
                    (_, true) => format!("__p::access::zeros(_w{buffer}, {})", self.value(room)),
                    (_, false) => format!("__p::access::fit(_w{buffer}, {})", self.value(room)),
                };
                (Kind::Buffer(buffer), start)
            }
        };
        let binding = if kind == Kind::Variable { "let mut" } else { "let" };
        self.line(&format!("{binding} {name} = {start};"));
        self.scope().binders.insert(Binder::Array(array));
        self.storage.insert(array, Storage { name, kind, lanes });
    }

    /// A whole array, as a routine takes it.
    pub fn slice(&mut self, array: ArrayId, is_written: bool) -> String {
        let Storage { name, kind, .. } = self.storage(array);
        let borrow = if is_written { "&mut " } else { "&" };
        match kind {
            Kind::Variable if is_written => format!("::core::slice::from_mut(&mut {name})"),
            Kind::Variable => format!("::core::slice::from_ref(&{name})"),
            Kind::Unpadded(offset) => {
                format!("({borrow}{name}[{} as usize..])", self.value(offset))
            }
            _ => format!("({borrow}{name}[..])"),
        }
    }

    /// A buffer with an array's contents, at the end of the function.
    pub fn export(&mut self, array: ArrayId, room: &str) -> String {
        match self.storage(array).kind {
            Kind::Buffer(buffer) => format!("::core::mem::take(_w{buffer})"),
            _ => format!("__p::access::copied({}, {room})", self.slice(array, false)),
        }
    }

    fn flat(&mut self, array: ArrayId, index: &[NodeId]) -> NodeId {
        let shape = self.graph().array(array).shape.clone();
        let flat = self.graph().flatten(index, &shape);
        match self.storage.get(&array).map(|storage| storage.kind) {
            Some(Kind::Unpadded(offset)) => self.graph().integer(IntOp::Add, offset, flat),
            _ => flat,
        }
    }

    /// The value in the first lane of a position that rises by one with each lane.
    pub fn first_lane(&mut self, position: NodeId) -> Option<String> {
        let offset = self.lane_offset(position)?;
        Some(format!("({} + _i{})", self.value(offset), self.vector()?.over.number()))
    }

    fn lane_offset(&mut self, position: NodeId) -> Option<NodeId> {
        let over = self.vector()?.over;
        self.graph().offset_from(position, over).filter(|&offset| !self.is_wide(offset))
    }

    /// The position that rises with the lanes, if they are at consecutive elements.
    pub fn run(&mut self, array: ArrayId, index: &[NodeId]) -> Option<NodeId> {
        let position = match self.graph().array(array).layout {
            Layout::Tiled => Some(index[0]).filter(|_| !self.is_wide(index[1]))?,
            _ => self.flat(array, index),
        };
        self.lane_offset(position).map(|_| position)
    }

    fn address(&mut self, array: ArrayId, index: &[NodeId]) -> Address {
        let (lanes, flat) = (self.storage(array).lanes, self.flat(array, index));
        let described = self.graph().array(array).clone();
        if described.layout == Layout::Tiled {
            let (width, k) = (self.value(described.shape[1]), self.value(index[1]));
            return match self.first_lane(index[0]) {
                Some(row) => Address::Run(format!("__p::access::tile::<_L>({row}, {width}, {k})")),
                None => Address::One(format!(
                    "__p::access::tiled({}, {width}, {k})",
                    self.value(index[0])
                )),
            };
        }
        match (self.is_wide(flat), lanes) {
            (false, Sharing::Shared) => return Address::One(self.value(flat)),
            (false, _) => return Address::Run(format!("({} * 8)", self.value(flat))),
            (true, Sharing::Shared) => {}
            (true, _) => return Address::Each(self.value(flat)),
        }
        if let Some(start) = self.first_lane(flat) {
            return Address::Run(start);
        }
        let zero = self.graph().int(0);
        let [same, differing] = [false, true].map(|is_wide| {
            let kept = |&position: &NodeId| {
                if self.is_wide(position) == is_wide { position } else { zero }
            };
            index.iter().map(kept).collect::<Vec<_>>()
        });
        let (offset, positions) =
            (self.flat(array, &same), self.graph().flatten(&differing, &described.shape));
        match self.column(positions) {
            Some((column, row)) => Address::Column(self.value(offset), column, row),
            None => Address::Each(self.value(flat)),
        }
    }

    /// The expression for an element, and whether it is a vector.
    pub fn fetch(&mut self, array: ArrayId, index: &[NodeId]) -> (String, bool) {
        let Storage { name, kind, lanes } = self.storage(array);
        let (is_spread, is_padded) = (lanes != Sharing::Shared, !matches!(kind, Kind::Unpadded(_)));
        let vector = match kind {
            Kind::Variable if self.graph().array(array).layout != Layout::Plain => {
                return (format!("{name}.total()"), false);
            }
            Kind::Variable if !is_spread => return (name, false),
            Kind::Variable => name,
            _ => match self.address(array, index) {
                Address::One(at) => return (format!("__p::access::get({name}, {at})"), false),
                Address::Run(at) => load(&name, &at, is_padded),
                Address::Column(offset, column, row) => {
                    let gather =
                        if is_padded { "_L::gather" } else { "__p::access::gather_unpadded::<_L>" };
                    format!("{gather}(_k, {name}, {offset} as usize, {column}, {row} as usize)")
                }
                Address::Each(at) => {
                    format!("__p::access::get_each(_k, {name}, {is_spread}, {at})")
                }
            },
        };
        if lanes == Sharing::Partial {
            (format!("_L::sum({vector})"), false)
        } else {
            (vector, true)
        }
    }

    pub fn write(&mut self, array: ArrayId, index: &[NodeId], value: NodeId, mode: Mode) {
        let Storage { name, kind, lanes } = self.storage(array);
        let (in_lanes, adds) = (self.vector().is_some(), mode == Mode::Add);
        let (is_padded, write) =
            (!matches!(kind, Kind::Unpadded(_)), if adds { "add" } else { "set" });
        let is_masked = in_lanes && lanes != Sharing::Own && !self.ends_in_padding(array, index);
        let updated = |this: &mut Self, old: &str| {
            let new =
                if adds { this.plus(old, value, in_lanes) } else { this.as_width(value, in_lanes) };
            if is_masked { format!("_L::select(_live, {new}, {old})") } else { new }
        };
        let line = match (mode, kind) {
            (Mode::AddLog(weight), _) => self.add_logarithm(&name, value, weight),
            (_, Kind::Variable) => format!("{name} = {};", updated(self, &name)),
            _ => match self.address(array, index) {
                Address::One(at) => {
                    let grows = self.graph().array(array).home == Home::Growing;
                    format!(
                        "__p::access::{}({name}, {at}, {});",
                        if grows { "put" } else { write },
                        self.value(value)
                    )
                }
                Address::Run(at) => {
                    let old = if adds || is_masked {
                        self.bind(&load(&name, &at, is_padded))
                    } else {
                        String::new()
                    };
                    let store = if is_padded { "_L::store" } else { "__p::access::store_unpadded" };
                    format!("{store}({}, {name}, {at} as usize);", updated(self, &old))
                }
                Address::Column(offset, column, row) if adds => format!(
                    "if ({offset} as usize) < {name}.len() {{ _L::select(_live, {}, _L::splat(_k, 0.0)).scatter_add({name}, {offset} as usize, {column}, {row} as usize); }}",
                    self.wide(value)
                ),
                Address::Column(..) | Address::Each(_) => {
                    let flat = self.flat(array, index);
                    let (at, value, is_spread) =
                        (self.wide(flat), self.wide(value), lanes != Sharing::Shared);
                    format!(
                        "__p::access::write_each({name}, {is_spread}, {at}, {value}, _left, __p::access::{write});"
                    )
                }
            },
        };
        self.line(&line);
        if self.graph().array(array).write_once {
            // A load that was guarded may have come before its element.
            let Self { scopes, shared, .. } = self;
            for scope in scopes {
                scope.names.retain(|key, _| !shared.graph.depends(key.0, Binder::Array(array)));
            }
        }
    }

    /// Whether the lanes past the end of the loop fall past the end of the array.
    fn ends_in_padding(&mut self, array: ArrayId, index: &[NodeId]) -> bool {
        let Some(over) = self.vector().map(|vector| vector.over) else { return false };
        let graph = self.graph();
        let (described, end) = (graph.array(array).clone(), graph.bounds(over).to);
        described.home == Home::Local
            && (index == [graph.index(over)] && described.shape == [end]
                || index == [graph.iteration(over)] && described.shape == [graph.trip_count(over)])
    }

    fn add_logarithm(&mut self, product: &str, value: NodeId, weight: NodeId) -> String {
        let live = if self.vector().is_some() { "_live" } else { "_L::first(_k, 1)" };
        match self.graph().is(weight, 1.0) {
            true => format!("{product}.add({}, {live});", self.wide(value)),
            false => format!(
                "{product}.add_weighted({}, {}, {live});",
                self.wide(value),
                self.wide(weight)
            ),
        }
    }
}

fn load(array: &str, at: &str, is_padded: bool) -> String {
    let load = if is_padded { "_L::load" } else { "__p::access::load_unpadded::<_L>" };
    format!("{load}(_k, {array}, {at} as usize)")
}
