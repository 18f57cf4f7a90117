//! Rewrites destructuring. `const { a = 1 } = b` becomes a temporary that holds `b`, and a
//! declaration of `a` from that.

use tree_sitter::Node;

use super::expressions::{Lowering, at};
use crate::limits;
use crate::typescript::eval::ast::{DEFAULT, Expr, ExprKind, OTHER_ITEMS, OTHER_KEYS};

/// A name for a node's value, which no identifier can clash with.
pub(super) fn temporary(node: Node<'_>) -> Box<str> {
    format!("({} {})", node.start_byte(), node.kind_id()).into()
}

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with('(')
}

impl<'t> Lowering<'t> {
    /// Adds to `block` a declaration of each name in `pattern`.
    pub(super) fn declare(
        &mut self,
        pattern: Node<'t>,
        value: Expr,
        depth: usize,
        block: &mut Vec<Expr>,
    ) {
        let kind = self.kind(pattern);
        if depth > limits::EXPRESSION_DEPTH {
            return block.push(at(pattern, ExprKind::TooDeep));
        }
        match (kind, self.ends(pattern)) {
            ("assignment_pattern" | "object_assignment_pattern", Some((inner, default))) => {
                let operands = vec![value, self.expression(default, depth + 1)];
                let value = at(pattern, ExprKind::Operation(DEFAULT, operands));
                self.declare(inner, value, depth + 1, block);
            }
            ("object_pattern" | "array_pattern", _) => {
                block.push(at(pattern, ExprKind::Declare(temporary(pattern), value.into())));
                if kind == "object_pattern" {
                    self.declare_keys(pattern, depth + 1, block);
                } else {
                    self.declare_items(pattern, depth + 1, block);
                }
            }
            _ => block.push(at(pattern, ExprKind::Declare(self.name(pattern), value.into()))),
        }
    }

    fn declare_keys(&mut self, pattern: Node<'t>, depth: usize, block: &mut Vec<Expr>) {
        let whole = || at(pattern, ExprKind::Name(temporary(pattern)));
        let mut taken = Vec::new();
        for part in self.parts(pattern) {
            let (key, target) = match (self.kind(part), self.ends(part)) {
                ("rest_pattern", Some((_, target))) => {
                    let mut operands = vec![whole()];
                    operands.extend(taken.drain(..).map(|key| self.key(key, depth)));
                    let others = at(part, ExprKind::Operation(OTHER_KEYS, operands));
                    self.declare(target, others, depth, block);
                    continue;
                }
                ("pair_pattern", Some((key, target))) => (key, target),
                ("object_assignment_pattern", Some((key, _))) => (key, part),
                _ => (part, part),
            };
            taken.push(key);
            let parts = [whole(), self.key(key, depth)].into();
            self.declare(
                target,
                at(part, ExprKind::Member { parts, is_optional: false }),
                depth,
                block,
            );
        }
    }

    fn declare_items(&mut self, pattern: Node<'t>, depth: usize, block: &mut Vec<Expr>) {
        for (position, item) in self.items(pattern).into_iter().enumerate() {
            let Some(item) = item else { continue };
            let whole = at(pattern, ExprKind::Name(temporary(pattern)));
            let index = at(item, ExprKind::Number(position as f64));
            let (target, value) = match (self.kind(item), self.ends(item)) {
                ("rest_pattern", Some((_, target))) => {
                    (target, ExprKind::Operation(OTHER_ITEMS, vec![whole, index]))
                }
                _ => (item, ExprKind::Member { parts: [whole, index].into(), is_optional: false }),
            };
            self.declare(target, at(item, value), depth, block);
        }
    }
}
