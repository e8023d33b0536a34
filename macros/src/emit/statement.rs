//! Statements and loops.

use super::function::{Function, Scope, Vector};
use super::memory::Sharing;
use super::vectorise::{Choice, Privatised};
use probity_autodiff::graph::{Binder, LoopId, Statement};

impl Function<'_> {
    pub fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let in_lanes = self.vector().is_some();
        match statement {
            Statement::Declare(array) => {
                self.declare(*array, if in_lanes { Sharing::Own } else { Sharing::Shared });
            }
            Statement::Read { var, array, index } => {
                let found = match self.fetch(*array, index) {
                    (found, false) if in_lanes => format!("_L::splat(_k, {found})"),
                    (found, _) => found,
                };
                self.line(&format!("let _r{} = {found};", var.number()));
                self.scope().binders.insert(Binder::Var(*var));
            }
            Statement::Write { array, index, value, mode } => {
                self.write(*array, index, *value, *mode)
            }
            Statement::For { over, backwards, body } => match self.choose(statement) {
                Choice::Serial => self.serial(*over, *backwards, body, None),
                Choice::Lanes => self.in_lanes(statement),
                Choice::LanesIf(condition) => {
                    let condition = self.value(condition);
                    let lanes = self.within(Scope::default(), |this| this.in_lanes(statement));
                    let serial = self.within(Scope::default(), |this| {
                        this.serial(*over, *backwards, body, None)
                    });
                    self.line(&format!("if {condition} {{\n{lanes}}} else {{\n{serial}}}"));
                }
            },
            Statement::Call(call) => self.call(call),
            Statement::Check { holds, .. } => {
                let holds = self.value(*holds);
                self.line(&format!("if !{holds} {{ return ::core::option::Option::None; }}"));
            }
            Statement::Term { .. } => unreachable!("terms have become additions"),
        }
    }

    fn serial(
        &mut self,
        over: LoopId,
        backwards: bool,
        body: &[Statement],
        vector: Option<Vector>,
    ) {
        let binders = body.iter().flat_map(Statement::written).map(Binder::Array).collect();
        self.repeat(over, backwards, Scope { binders, vector, ..Scope::default() }, |this| {
            this.block(body)
        });
    }

    fn in_lanes(&mut self, statement: &Statement) {
        let Privatised { vector, partial_sums, body, totals } = self.privatised(statement);
        for array in partial_sums {
            self.declare(array, Sharing::Partial);
        }
        self.serial(vector.over, false, &body, Some(vector));
        self.totals(&totals);
    }

    /// Adds partial sums up. Their lanes are taken, so these loops have none.
    fn totals(&mut self, block: &[Statement]) {
        let vectorise = std::mem::replace(&mut self.shared.vectorise, false);
        self.block(block);
        self.shared.vectorise = vectorise;
    }

    /// A loop whose body `write` makes in `scope`.
    pub fn repeat(
        &mut self,
        over: LoopId,
        backwards: bool,
        mut scope: Scope,
        write: impl FnOnce(&mut Self),
    ) {
        let (bounds, index) = (self.graph().bounds(over), format!("_i{}", over.number()));
        let (from, to, in_lanes) =
            (self.value(bounds.from), self.value(bounds.to), scope.vector.is_some());
        scope.over = Some(over);
        scope.binders.insert(Binder::Loop(over));
        let body = self.within(scope, write);
        self.line(&if in_lanes {
            format!(
                "let mut {index} = {from}; while {index} < {to} {{
                let _left = ({to} - {index}) as usize; let _live = _L::first(_k, _left);
                {body}{index} += _L::WIDTH as i64; }}"
            )
        } else if backwards {
            format!("let mut {index} = {to}; while {index} > {from} {{ {index} -= 1;\n{body}}}")
        } else {
            format!("let mut {index} = {from}; while {index} < {to} {{\n{body}{index} += 1; }}")
        });
    }
}
