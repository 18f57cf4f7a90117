//! As much of a TypeScript file as the evaluator understands. Statements are expressions here, and
//! destructuring has been rewritten as one declaration for each name.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Start and end, in bytes.
pub(crate) type Span = (usize, usize);

#[derive(Debug, Default)]
pub(crate) struct Module {
    pub(super) path: String,
    /// The value of `export default` is bound to `default`, which no variable can be called.
    pub(super) bindings: FxHashMap<Box<str>, Expr>,
    pub(super) exports: IndexMap<Box<str>, Expr, FxBuildHasher>,
    /// The specifier of each `export * from`.
    pub(super) stars: Vec<(Box<str>, Span)>,
    /// The specifier of every module that loads with this one.
    pub(super) imports: Vec<Box<str>>,
    /// The top-level code that may change an object, in order. A binding stands here as its name.
    pub(super) effects: Vec<Expr>,
    pub(super) first_error: Option<Span>,
    pub(super) parse_failure: Option<ParseFailure>,
}

/// Why a file was not parsed.
#[derive(Clone, Copy, Debug)]
pub(super) enum ParseFailure {
    TooLarge,
    TooDeep,
    Deadline,
    UnclosedComment(Span),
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
    /// An object and a key. The access is optional in `a?.b`.
    Member {
        parts: Box<[Expr; 2]>,
        is_optional: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    /// An operator and its operands. Destructuring adds [`DEFAULT`], [`OTHER_KEYS`] and
    /// [`OTHER_ITEMS`].
    Operation(&'static str, Vec<Expr>),
    Function(Box<FunctionCode>),
    Block(Vec<Expr>),
    Declare(Box<str>, Box<Expr>),
    /// A target and its new value. `delete` assigns too.
    Assign(Box<[Expr; 2]>),
    /// A condition and one or two branches.
    If(Vec<Expr>),
    Return(Box<Expr>),
    Throw,
    /// Code that is not evaluated, described for messages, as in "`await`". Its parts may still
    /// change objects.
    Opaque(&'static str, Vec<Expr>),
    /// In place of a body that does not parse, every name in it.
    Unread(Vec<Expr>),
    SyntaxError,
    TooDeep,
}

/// The first operand, or the second if the first is `undefined`.
pub(super) const DEFAULT: &str = "default";
/// An object without the keys that the other operands give.
pub(super) const OTHER_KEYS: &str = "other keys";
/// A list from the index in the second operand on.
pub(super) const OTHER_ITEMS: &str = "other items";

#[derive(Debug)]
pub(super) enum Property {
    Pair(Expr, Expr),
    Getter(Expr, Expr),
    Spread(Expr),
}

#[derive(Debug, Default)]
pub(crate) struct FunctionCode {
    pub(super) parameters: Vec<Box<str>>,
    pub(super) rest: Option<Box<str>>,
    /// Whether the first parameter is taken apart, or its name occurs in the body.
    pub(super) uses_first_parameter: bool,
    pub(super) body: Vec<Expr>,
    /// False for a function that is async, a generator, or whose body was not read.
    pub(super) is_callable: bool,
    /// Whether any variable is assigned in it.
    pub(super) assigns: bool,
    /// The variables that are assigned where the evaluator does not look, such as in a loop.
    pub(super) unstable: Vec<Box<str>>,
}

impl Expr {
    /// Whether `test` holds for one of the expressions directly inside this one. The body of a
    /// function is not among them.
    pub(super) fn any_part<'e>(&'e self, mut test: impl FnMut(&'e Self) -> bool) -> bool {
        match &self.kind {
            ExprKind::Template(parts)
            | ExprKind::List(parts)
            | ExprKind::Operation(_, parts)
            | ExprKind::Block(parts)
            | ExprKind::If(parts)
            | ExprKind::Unread(parts)
            | ExprKind::Opaque(_, parts) => parts.iter().any(test),
            ExprKind::Member { parts, .. } | ExprKind::Assign(parts) => parts.iter().any(test),
            ExprKind::Spread(part) | ExprKind::Declare(_, part) | ExprKind::Return(part) => {
                test(part)
            }
            ExprKind::Call(callee, arguments) => test(callee) || arguments.iter().any(test),
            ExprKind::Object(properties) => properties.iter().any(|property| match property {
                Property::Pair(key, value) | Property::Getter(key, value) => {
                    test(key) || test(value)
                }
                Property::Spread(source) => test(source),
            }),
            _ => false,
        }
    }

    pub(super) fn each_part<'e>(&'e self, mut visit: impl FnMut(&'e Self)) {
        self.any_part(|part| {
            visit(part);
            false
        });
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        if let ExprKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub(super) fn as_name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// `a` and `b`, for `a.b`.
    pub(super) fn as_method(&self) -> Option<(&Self, &str)> {
        let ExprKind::Member { parts, .. } = &self.kind else { return None };
        Some((&parts[0], parts[1].as_text()?))
    }
}
