//! Finds the constants that a file changes while it loads. Their initial value is out of date.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::ast::{Expr, ExprKind, Module, Span};
use super::lower::{Lowering, is_function, span};

const MUTATING_METHODS: [&str; 9] =
    ["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"];

/// The methods that call their callback immediately. Any other function may store its callback for
/// later, as a wrapper around `run` does.
const ITERATING_METHODS: [&str; 8] =
    ["forEach", "map", "flatMap", "filter", "reduce", "some", "every", "find"];

/// The code that runs when a file loads.
#[derive(Default)]
pub(super) struct Loading<'t> {
    pub(super) statements: Vec<Node<'t>>,
    /// The values of top-level variables.
    pub(super) values: Vec<Node<'t>>,
    /// Top-level functions by name. One runs if any of this code calls it.
    pub(super) functions: FxHashMap<&'t str, Node<'t>>,
}

impl<'t> Loading<'t> {
    /// Marks each mutated constant as unknown, along with any constant that it is an alias of.
    pub(super) fn forget_changed(self, lowering: &mut Lowering<'t>, module: &mut Module) {
        for (name, span) in self.changes(lowering) {
            let mut name = Some(Box::from(name));
            while let Some(binding) = name.and_then(|name| module.bindings.get_mut(&name)) {
                let unknown =
                    Expr { span, kind: ExprKind::Opaque("a value that is changed later") };
                name = owner(std::mem::replace(binding, unknown));
            }
        }
    }

    fn changes(mut self, lowering: &mut Lowering<'t>) -> Vec<(&'t str, Span)> {
        // Most values are schemas, which take as long to search as to read.
        self.values.retain(|&value| {
            let text = lowering.source_of(value);
            let is_telling = |word: &str| {
                MUTATING_METHODS.contains(&word)
                    || matches!(word, "function" | "delete" | "assign")
                    || self.functions.contains_key(word)
            };
            text.contains('=') || text.split(|c| !is_in_name(c)).any(is_telling)
        });
        let mut changes = Vec::new();
        let mut units: Vec<_> =
            self.statements.into_iter().chain(self.values).map(|node| (node, false)).collect();
        while let Some(unit) = units.pop() {
            let (mut own_names, mut found) = (FxHashSet::default(), Vec::new());
            // Each node, and whether a function in that place is called.
            let mut pending = vec![unit];
            while let Some((node, is_called)) = pending.pop() {
                let kind = lowering.kind(node);
                if kind == "class_body" || (is_function(kind) && !is_called) {
                    continue;
                }
                let parts = lowering.parts(node);
                found.extend(changed_name(lowering, node, &parts).map(|name| (name, span(node))));
                let declared = declared_pattern(node, kind).map(|names| lowering.source_of(names));
                own_names
                    .extend(declared.into_iter().flat_map(|text| text.split(|c| !is_in_name(c))));
                if is_called && kind == "identifier" {
                    units.extend(
                        self.functions.remove(lowering.source_of(node)).map(|body| (body, true)),
                    );
                }
                let calls_arguments = kind == "call_expression"
                    && parts
                        .first()
                        .and_then(|&callee| lowering.source_of(callee).rsplit_once('.'))
                        .is_some_and(|(_, method)| ITERATING_METHODS.contains(&method));
                pending.extend(parts.into_iter().enumerate().map(|(position, part)| match kind {
                    "call_expression" => (part, position == 0 || calls_arguments),
                    "arguments" | "parenthesized_expression" => (part, is_called),
                    _ => (part, false),
                }));
            }
            changes.extend(found.into_iter().filter(|(name, _)| !own_names.contains(name)));
        }
        changes
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The part of a parameter or a variable that gives its names.
fn declared_pattern<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.child_by_field_name(match kind {
        "required_parameter" | "optional_parameter" => "pattern",
        "arrow_function" => "parameter",
        "variable_declarator" => "name",
        "for_in_statement" => "left",
        _ => return None,
    })
}

/// `a` in `a.b = c`, `a.b++`, `delete a.b`, `a.push(b)` and `Object.assign(a, b)`.
fn changed_name<'t>(
    lowering: &mut Lowering<'t>,
    node: Node<'t>,
    parts: &[Node<'t>],
) -> Option<&'t str> {
    let path = match (lowering.kind(node), parts) {
        (
            "assignment_expression" | "augmented_assignment_expression" | "update_expression",
            &[target, ..],
        ) => lowering.source_of(target),
        ("unary_expression", &[target]) if lowering.has_token(node, "delete") => {
            lowering.source_of(target)
        }
        ("call_expression", &[callee, .., arguments]) => {
            match lowering.source_of(callee).rsplit_once('.')? {
                ("Object", "assign") => lowering.source_of(arguments.named_child(0)?),
                (receiver, method) if MUTATING_METHODS.contains(&method) => receiver,
                _ => return None,
            }
        }
        _ => return None,
    };
    let path = path.trim_start_matches('(');
    // `a.slice().sort()` changes a copy.
    let is_result = path.split('[').next()?.contains('(');
    if is_result {
        return None;
    }
    path.split(|c| !is_in_name(c)).next()
}

/// `a`, for a constant that is `a` or `a.b`.
fn owner(mut value: Expr) -> Option<Box<str>> {
    loop {
        match value.kind {
            ExprKind::Name(name) => return Some(name),
            ExprKind::Member(parts) => [value, _] = *parts,
            _ => return None,
        }
    }
}
