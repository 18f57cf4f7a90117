//! Turns tree-sitter's expressions into the evaluator's. Types and the bodies of classes are never
//! entered.

use tree_sitter::{Node, TreeCursor};

use super::literal;
use crate::limits;
use crate::typescript::eval::ast::{Expr, ExprKind, Property, Span};

pub(super) struct Lowering<'t> {
    source: &'t str,
    /// The source before any body was emptied.
    pub(super) original: &'t str,
    cursor: TreeCursor<'t>,
    /// The grammar's name for each kind of node, cached because `Node::kind` measures and validates
    /// a C string on every call.
    kinds: &'static [&'static str],
    /// Whether the file has syntax errors. Most have none, which saves checking each node.
    has_errors: bool,
    /// The bodies that were emptied because they did not parse, in order.
    blanked: &'t [Span],
    /// The names that `var` has declared in the current function.
    pub(super) hoisted: Vec<Box<str>>,
}

const OPERATORS: [&str; 22] = [
    "<<", "+", "-", "*", "/", "%", "**", "!", "??", "||", "&&", "===", "!==", "==", "!=", "<",
    "<=", ">", ">=", "in", "typeof", "void",
];

pub(super) fn span(node: Node<'_>) -> Span {
    (node.start_byte(), node.end_byte())
}

pub(super) fn is_function(kind: &str) -> bool {
    matches!(
        kind,
        "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "method_definition"
            | "generator_function"
            | "generator_function_declaration"
    )
}

pub(super) fn at(node: Node<'_>, kind: ExprKind) -> Expr {
    Expr { span: span(node), kind }
}

pub(super) fn opaque(node: Node<'_>, what: &'static str) -> Expr {
    at(node, ExprKind::Opaque(what, Vec::new()))
}

impl<'t> Lowering<'t> {
    pub(super) fn new(
        source: &'t str,
        original: &'t str,
        root: Node<'t>,
        kinds: &'static [&'static str],
        blanked: &'t [Span],
    ) -> Self {
        let (cursor, has_errors) = (root.walk(), root.has_error());
        Self { source, original, cursor, kinds, has_errors, blanked, hoisted: Vec::new() }
    }

    pub(super) fn is_blanked(&self, node: Node<'_>) -> bool {
        !self.blanked.is_empty() && self.blanked.binary_search(&span(node)).is_ok()
    }

    /// The items of an array or of its pattern, with `None` for each hole, as in `[, b]`.
    pub(super) fn items(&mut self, node: Node<'t>) -> Vec<Option<Node<'t>>> {
        let children: Vec<_> = node.children(&mut self.cursor).collect();
        let (mut items, mut has_item) = (Vec::new(), false);
        for child in children.into_iter().filter(|child| !child.is_extra()) {
            if child.is_named() {
                items.push(Some(child));
                has_item = true;
            } else if self.kind(child) == "," && !std::mem::take(&mut has_item) {
                items.push(None);
            }
        }
        items
    }

    pub(super) fn source_of(&self, node: Node<'_>) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn kind(&self, node: Node<'_>) -> &'static str {
        self.kinds.get(usize::from(node.kind_id())).copied().unwrap_or("ERROR")
    }

    /// The named children, without comments.
    pub(super) fn parts(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_code = |part: &Node<'t>| !part.is_extra();
        match node.named_child_count() as u32 {
            // Indexing takes quadratic time, but for a few children half that of a cursor.
            few @ ..=3 => {
                (0..few).filter_map(|index| node.named_child(index)).filter(is_code).collect()
            }
            _ => node.named_children(&mut self.cursor).filter(is_code).collect(),
        }
    }

    /// The first and the last child, which no comment can be.
    pub(super) fn ends(&self, node: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        node.child(0).zip(node.child(node.child_count().checked_sub(1)?))
    }

    pub(super) fn has_token(&mut self, node: Node<'t>, token: &str) -> bool {
        self.source_of(node).contains(token)
            && node
                .children(&mut self.cursor)
                .any(|child| !child.is_named() && child.kind() == token)
    }

    /// A syntax error among the node's own children.
    pub(super) fn own_error(&mut self, node: Node<'t>) -> Option<Expr> {
        if !self.has_errors || !node.has_error() {
            return None;
        }
        let error = node.children(&mut self.cursor).find(|one| one.is_error() || one.is_missing());
        Some(Expr { span: span(error?), kind: ExprKind::SyntaxError })
    }

    /// A name or a quoted name.
    pub(super) fn name(&self, node: Node<'_>) -> Box<str> {
        match self.source_of(node) {
            quoted if quoted.starts_with(['"', '\'']) => {
                literal::text(quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default())
                    .into()
            }
            name => name.into(),
        }
    }

    pub(super) fn expression(&mut self, node: Node<'t>, depth: usize) -> Expr {
        let kind = match self.kind(node) {
            _ if depth > limits::EXPRESSION_DEPTH => ExprKind::TooDeep,
            _ if self.has_errors && (node.is_error() || node.is_missing()) => ExprKind::SyntaxError,
            "identifier"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern"
            | "this" => ExprKind::Name(self.name(node)),
            "undefined" => ExprKind::Undefined,
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "number" => literal::number(self.source_of(node))
                .map_or(ExprKind::Opaque("a bigint", Vec::new()), ExprKind::Number),
            kind if is_function(kind) => self.function(node, depth + 1),
            "class" | "class_body" => return opaque(node, "a class"),
            "type_annotation" | "type_arguments" => ExprKind::Undefined,
            "object" if self.is_blanked(node) => ExprKind::SyntaxError,
            "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "instantiation_expression" => {
                return self.part(node.named_child(0), node, depth + 1);
            }
            // Most of a zod schema is a chain of member accesses and calls. The two operands of
            // each are its first and last child.
            kind @ ("member_expression" | "call_expression" | "new_expression") => {
                return self.own_error(node).unwrap_or_else(|| self.link(kind, node, depth + 1));
            }
            kind => {
                return self
                    .own_error(node)
                    .unwrap_or_else(|| self.compound(kind, node, depth + 1));
            }
        };
        Expr { span: span(node), kind }
    }

    pub(super) fn part(&mut self, part: Option<Node<'t>>, whole: Node<'t>, depth: usize) -> Expr {
        match part {
            Some(part) => self.expression(part, depth),
            None => Expr { span: span(whole), kind: ExprKind::SyntaxError },
        }
    }

    fn each(&mut self, parts: &[Node<'t>], depth: usize) -> Vec<Expr> {
        parts.iter().map(|&part| self.expression(part, depth)).collect()
    }

    fn compound(&mut self, kind: &str, node: Node<'t>, depth: usize) -> Expr {
        let parts = if matches!(kind, "string" | "regex" | "array") {
            Vec::new()
        } else {
            self.parts(node)
        };
        let kind = match (kind, &parts[..]) {
            ("string", _) => ExprKind::Text(self.name(node)),
            ("regex", _) => ExprKind::Regex(self.source_of(node).into()),
            ("template_string", _) => self.template(node, &parts, depth),
            ("array", _) => {
                let items = self.items(node).into_iter().map(|item| match item {
                    Some(item) => self.expression(item, depth),
                    None => opaque(node, "a hole in an array"),
                });
                ExprKind::List(items.collect())
            }
            ("object", _) => {
                ExprKind::Object(parts.iter().map(|&part| self.property(part, depth)).collect())
            }
            ("spread_element", &[inner]) => ExprKind::Spread(self.expression(inner, depth).into()),
            ("parenthesized_expression", &[inner, ..])
            | (
                "type_assertion" | "computed_property_name" | "template_substitution",
                &[.., inner],
            ) => {
                return self.expression(inner, depth);
            }
            ("subscript_expression", &[object, .., key]) => ExprKind::Member {
                parts: [self.expression(object, depth), self.expression(key, depth)].into(),
                is_optional: parts.len() > 2,
            },
            ("ternary_expression", _) => ExprKind::Operation("?", self.each(&parts, depth)),
            ("unary_expression", &[target]) if self.has_token(node, "delete") => {
                ExprKind::Assign([self.expression(target, depth), opaque(node, "`delete`")].into())
            }
            ("unary_expression" | "binary_expression", _) => self.operation(node, &parts, depth),
            ("assignment_expression", &[target, .., value]) => {
                ExprKind::Assign(self.pair(target, value, depth))
            }
            ("augmented_assignment_expression" | "update_expression", &[target, ..]) => {
                // Only a name is read twice, since reading any target twice could take exponential
                // time.
                let value = match (self.kind(target), parts.len()) {
                    ("identifier", 2) => self.operation(node, &parts, depth),
                    _ => ExprKind::Opaque("this operator", self.each(&parts[1..], depth)),
                };
                ExprKind::Assign([self.expression(target, depth), at(node, value)].into())
            }
            ("await_expression", _) => ExprKind::Opaque("`await`", self.each(&parts, depth)),
            _ => self.statement_kind(kind, node, &parts, depth),
        };
        Expr { span: span(node), kind }
    }

    fn pair(&mut self, first: Node<'t>, second: Node<'t>, depth: usize) -> Box<[Expr; 2]> {
        [self.expression(first, depth), self.expression(second, depth)].into()
    }

    /// For `a += b`, this gives `a + b`.
    fn operation(&mut self, node: Node<'t>, parts: &[Node<'t>], depth: usize) -> ExprKind {
        let mut typed = node.child_by_field_name("operator").map_or("", |one| self.kind(one));
        if self.kind(node) == "augmented_assignment_expression" {
            typed = typed.trim_end_matches('=');
        }
        match OPERATORS.into_iter().find(|&known| known == typed) {
            Some(operator) => ExprKind::Operation(operator, self.each(parts, depth)),
            None => ExprKind::Opaque("this operator", self.each(parts, depth)),
        }
    }

    fn link(&mut self, kind: &str, node: Node<'t>, depth: usize) -> Expr {
        let last = node.child(node.child_count().saturating_sub(1)).unwrap_or(node);
        let kind = match (kind, self.kind(last)) {
            ("member_expression", _) => {
                let object = self.part(node.child(0), node, depth);
                let between = self.source.get(object.span.1..last.start_byte()).unwrap_or_default();
                let is_optional = between.trim_end().ends_with("?.");
                ExprKind::Member { parts: [object, self.key(last, depth)].into(), is_optional }
            }
            (_, "arguments") => {
                if let Some(error) = self.own_error(last) {
                    return error;
                }
                let arguments = if last.byte_range().len() == "()".len() {
                    Vec::new()
                } else {
                    self.parts(last)
                };
                ExprKind::Call(
                    self.part(node.named_child(0), node, depth).into(),
                    self.each(&arguments, depth),
                )
            }
            _ => ExprKind::Opaque("this call", Vec::new()),
        };
        Expr { span: span(node), kind }
    }

    fn template(&mut self, node: Node<'t>, parts: &[Node<'t>], depth: usize) -> ExprKind {
        let source = self.source;
        let text = |start: usize, end: usize| {
            let text = literal::text(source.get(start..end).unwrap_or_default());
            Expr { span: (start, end), kind: ExprKind::Text(text.into()) }
        };
        let (mut pieces, mut start) = (Vec::new(), node.start_byte() + 1);
        for &hole in parts.iter().filter(|part| part.kind() == "template_substitution") {
            pieces.extend([text(start, hole.start_byte()), self.expression(hole, depth)]);
            start = hole.end_byte();
        }
        pieces.push(text(start, node.end_byte().saturating_sub(1)));
        ExprKind::Template(pieces)
    }

    pub(super) fn key(&mut self, node: Node<'t>, depth: usize) -> Expr {
        match self.kind(node) {
            "computed_property_name" | "number" => self.expression(node, depth),
            _ => Expr { span: span(node), kind: ExprKind::Text(self.name(node)) },
        }
    }

    fn property(&mut self, node: Node<'t>, depth: usize) -> Property {
        match self.kind(node) {
            "pair" => match (self.own_error(node), self.ends(node)) {
                (None, Some((key, value))) => {
                    let key = self.key(key, depth);
                    let value = self.value_of(&key, value, depth);
                    Property::Pair(key, value)
                }
                (error, _) => {
                    Property::Spread(error.unwrap_or_else(|| self.part(None, node, depth)))
                }
            },
            "shorthand_property_identifier" => {
                Property::Pair(self.key(node, depth), self.expression(node, depth))
            }
            "method_definition" => {
                let key = self.key(node.child_by_field_name("name").unwrap_or(node), depth);
                let function = self.value_of(&key, node, depth);
                let make =
                    if self.has_token(node, "get") { Property::Getter } else { Property::Pair };
                make(key, function)
            }
            _ => Property::Spread(self.part(node.named_child(0), node, depth)),
        }
    }

    /// A skill's `run` is most of its file, and nothing calls it while the file loads.
    fn value_of(&mut self, key: &Expr, value: Node<'t>, depth: usize) -> Expr {
        if key.as_text() == Some("run") && is_function(self.kind(value)) {
            return at(value, self.signature(value));
        }
        self.expression(value, depth)
    }
}
