//! The syntax tree.

use super::Source;
use crate::check::{Outcome, Reported};
use proc_macro2::{Ident, TokenStream};
use std::rc::Rc;

/// The contents of a `prob!` block.
#[derive(Default)]
pub struct Items {
    pub models: Vec<Model>,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
}

pub struct Model {
    pub attributes: TokenStream,
    pub visibility: TokenStream,
    pub name: Ident,
    pub arguments: Vec<Argument>,
    pub body: Block,
    /// Whether the arguments parsed. If not, nothing in the body can be judged.
    pub signature: Outcome<()>,
}

pub struct Function {
    pub name: Ident,
    pub arguments: Vec<Argument>,
    pub result: Option<Type>,
    pub body: Block,
    pub signature: Outcome<()>,
}

pub struct Constant {
    pub name: Ident,
    pub ty: Option<Type>,
    pub value: Expr,
}

pub struct Argument {
    /// The text of its doc comments.
    pub docs: String,
    pub name: Ident,
    pub ty: Type,
}

pub struct Type {
    pub kind: TypeKind,
    pub source: Source,
}

pub enum TypeKind {
    Named(Ident),
    Index(Ident),
    Option(Box<Type>),
    Array(Box<Type>, Expr),
    Tuple(Vec<Type>),
}

#[derive(Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
}

pub struct Statement {
    pub kind: StatementKind,
    pub source: Source,
}

pub enum StatementKind {
    Let(Let),
    /// `left ~ distribution;`
    Tilde(Expr, Expr),
    /// `place = value;`, or with an operator `place += value;`
    Assign(Expr, Option<Operator>, Expr),
    For(Pattern, Expr, Block),
    Assert(Expr, Option<String>),
    Expr(Expr),
    /// What did not parse, and every name in it.
    Broken(Vec<Ident>, Reported),
}

pub struct Let {
    pub attributes: TokenStream,
    pub public: bool,
    pub pattern: Pattern,
    pub ty: Option<Type>,
    pub definition: Definition,
}

pub enum Definition {
    /// `= value`
    Value(Expr),
    /// `~ distribution`
    Prior(Expr),
    /// Nothing yet: each element gets a prior later.
    Later,
}

pub enum Pattern {
    Name(Ident),
    /// `mut name`
    Mutable(Ident),
    Tuple(Vec<Pattern>, Source),
}

impl Pattern {
    pub fn names(&self) -> Vec<&Ident> {
        match self {
            Self::Name(name) | Self::Mutable(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub source: Source,
}

pub enum ExprKind {
    /// A whole number, and whether it has a suffix such as `u64`.
    Int(i64, bool),
    Float(f64),
    Bool(bool),
    Name(Ident),
    /// Two or more segments, as text.
    Path(Vec<String>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Ident),
    Call(Box<Expr>, Vec<Expr>),
    Method(Box<Expr>, Ident, Vec<Expr>),
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Range {
        from: Option<Box<Expr>>,
        to: Option<Box<Expr>>,
        inclusive: bool,
    },
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Box<Expr>),
    Tuple(Vec<Expr>),
    Closure(Vec<Pattern>, Rc<Expr>),
    If(Box<Expr>, Block, Option<Box<Expr>>),
    /// `let Some(pattern) = option`, as a condition.
    IsSome(Pattern, Box<Expr>),
    Block(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
