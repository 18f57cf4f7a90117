//! As much of a TypeScript file as the evaluator understands.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Start and end, in bytes.
pub(crate) type Span = (usize, usize);

#[derive(Debug, Default)]
pub(crate) struct Module {
    pub(super) path: String,
    pub(super) bindings: FxHashMap<Box<str>, Expr>,
    pub(super) exports: IndexMap<Box<str>, Expr, FxBuildHasher>,
    /// The specifier of each `export * from`.
    pub(super) stars: Vec<(Box<str>, Span)>,
    pub(super) first_error: Option<Span>,
    pub(super) parse_failure: Option<ParseFailure>,
}

/// Why a file was not parsed.
#[derive(Clone, Copy, Debug)]
pub(super) enum ParseFailure {
    TooLarge,
    TooDeep,
    Deadline,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(super) span: Span,
    pub(super) kind: ExprKind,
}

#[derive(Debug)]
pub(super) enum ExprKind {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(Box<str>),
    /// With its slashes and flags.
    Regex(Box<str>),
    Template(Vec<Expr>),
    List(Vec<Expr>),
    Object(Vec<Property>),
    Spread(Box<Expr>),
    Name(Box<str>),
    /// An imported binding. Without a name, it is the whole module.
    Import {
        specifier: Box<str>,
        name: Option<Box<str>>,
    },
    Member(Box<[Expr; 2]>),
    Call(Box<Expr>, Vec<Expr>),
    /// A unary, binary or ternary operator and its operands.
    Operation(&'static str, Vec<Expr>),
    /// `result` is kept only for a function that takes nothing and does nothing but return.
    Function {
        parameters: usize,
        result: Option<Box<Expr>>,
    },
    /// A function that returns its one parameter, as typing helpers do.
    Identity,
    /// An expression that the evaluator does not support, described for messages, as in "`await`".
    Opaque(&'static str),
    SyntaxError,
    TooDeep,
}

#[derive(Debug)]
pub(super) enum Property {
    Pair(Expr, Expr),
    Getter(Expr, Expr),
    Spread(Expr),
}
