//! Tells code that may change an object from code that plainly cannot, as most schemas cannot.

use super::ast::{Expr, ExprKind, Module};

/// A call of one of these on a constant is taken to be zod's, and so to change nothing.
const SCHEMA_METHODS: [&str; 16] = [
    "and", "array", "default", "describe", "extend", "max", "merge", "min", "nullable", "nullish",
    "omit", "optional", "or", "partial", "pick", "strict",
];

/// Leaves in `module.effects` only what may change an object.
pub(super) fn drop_harmless(module: &mut Module) {
    let mut effects = std::mem::take(&mut module.effects);
    effects.retain(|effect| {
        let binding = effect.as_name().and_then(|name| module.bindings.get(name));
        may_have_effect(module, binding.unwrap_or(effect))
    });
    module.effects = effects;
}

pub(super) fn may_have_effect(module: &Module, code: &Expr) -> bool {
    match &code.kind {
        ExprKind::Assign(_) | ExprKind::Unread(_) => true,
        ExprKind::Call(callee, _) if !builds_schema(module, callee) => true,
        // The evaluator calls getters and the functions given to `z.lazy`.
        ExprKind::Function(function) if function.parameters.is_empty() => {
            function.body.iter().any(|statement| may_have_effect(module, statement))
        }
        _ => code.any_part(|part| may_have_effect(module, part)),
    }
}

fn builds_schema(module: &Module, callee: &Expr) -> bool {
    if callee.as_method().is_some_and(|(_, method)| SCHEMA_METHODS.contains(&method)) {
        return true;
    }
    let mut start = callee;
    loop {
        start = match &start.kind {
            ExprKind::Member { parts, .. } => &parts[0],
            ExprKind::Call(inner, _) => inner,
            _ => break,
        };
    }
    match start.as_name().and_then(|name| module.bindings.get(name)).map(|value| &value.kind) {
        Some(ExprKind::Import { specifier, .. }) => {
            specifier.split('/').next().is_some_and(|name| matches!(name, "zod" | "@mandujs"))
        }
        _ => false,
    }
}
