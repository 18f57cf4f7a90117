//! Turns functions, and the statements in them, into the evaluator's form.

use tree_sitter::Node;

use super::expressions::{Lowering, at, opaque};
use super::patterns::temporary;
use crate::typescript::eval::ast::{DEFAULT, Expr, ExprKind, FunctionCode};

impl<'t> Lowering<'t> {
    /// A function of which only the parameters are read.
    pub(super) fn signature(&mut self, node: Node<'t>) -> ExprKind {
        let parameters = self.parameters(node);
        let body = node.child_by_field_name("body").map_or("", |body| self.source_of(body));
        let is_used = |parameter: &Node<'t>| {
            let pattern = parameter.child_by_field_name("pattern").unwrap_or(*parameter);
            let name = self.source_of(pattern);
            match self.kind(pattern) {
                "identifier" => !name.starts_with('_') && words(body).any(|word| word == name),
                _ => pattern.named_child_count() > 0,
            }
        };
        ExprKind::Function(Box::new(FunctionCode {
            uses_first_parameter: parameters.first().is_some_and(is_used),
            parameters: parameters.iter().map(|&parameter| temporary(parameter)).collect(),
            ..FunctionCode::default()
        }))
    }

    pub(super) fn function(&mut self, node: Node<'t>, depth: usize) -> ExprKind {
        let mut function = self.signature(node);
        let (ExprKind::Function(code), Some(body)) =
            (&mut function, node.child_by_field_name("body"))
        else {
            return function;
        };
        if node.has_error() || self.is_blanked(body) {
            let mut words: Vec<_> = words(&self.original[body.byte_range()]).collect();
            words.sort_unstable();
            words.dedup();
            let names = words.into_iter().map(Box::from).chain(code.parameters.clone());
            code.body.push(at(
                body,
                ExprKind::Unread(names.map(|name| at(body, ExprKind::Name(name))).collect()),
            ));
            return function;
        }
        let hoisted_outside = std::mem::take(&mut self.hoisted);
        if self.kind(node) == "function_expression"
            && let Some(name) = node.child_by_field_name("name")
        {
            self.declare(name, opaque(name, "this function"), depth, &mut code.body);
        }
        for parameter in self.parameters(node) {
            self.parameter(parameter, code, depth);
        }
        let mut statements = Vec::new();
        if self.kind(body) == "statement_block" {
            for statement in self.parts(body) {
                self.statement(statement, depth, &mut statements);
            }
        } else {
            statements.push(at(body, ExprKind::Return(self.expression(body, depth).into())));
        }
        for name in std::mem::replace(&mut self.hoisted, hoisted_outside) {
            let is_parameter =
                |one: &Expr| matches!(&one.kind, ExprKind::Declare(own, _) if *own == name);
            if !code.body.iter().any(is_parameter) {
                let undefined = at(node, ExprKind::Undefined);
                code.body.push(at(node, ExprKind::Declare(name, undefined.into())));
            }
        }
        code.body.append(&mut statements);
        code.is_callable = !self.has_token(node, "async") && !self.has_token(node, "*");
        code.body.iter().for_each(|statement| find_unstable(statement, true, &mut code.unstable));
        code.assigns = !code.unstable.is_empty() || code.body.iter().any(assigns);
        function
    }

    fn parameters(&mut self, function: Node<'t>) -> Vec<Node<'t>> {
        let mut parameters = match function.child_by_field_name("parameters") {
            Some(list) => self.parts(list),
            None => function.child_by_field_name("parameter").into_iter().collect(),
        };
        // TypeScript's `this: T` takes no argument.
        parameters.retain(|one| one.named_child(0).is_none_or(|name| self.kind(name) != "this"));
        parameters
    }

    /// Each argument arrives under a temporary name, from which the body's first statements take it.
    fn parameter(&mut self, parameter: Node<'t>, code: &mut FunctionCode, depth: usize) {
        let mut pattern = parameter.child_by_field_name("pattern").unwrap_or(parameter);
        let mut value = at(parameter, ExprKind::Name(temporary(parameter)));
        if self.kind(pattern) == "rest_pattern" {
            code.rest = code.parameters.pop();
            pattern = pattern.named_child(0).unwrap_or(pattern);
        }
        if let Some(default) = parameter.child_by_field_name("value") {
            let operands = vec![value, self.expression(default, depth)];
            value = at(parameter, ExprKind::Operation(DEFAULT, operands));
        }
        self.declare(pattern, value, depth, &mut code.body);
    }

    /// Adds a statement to `block`. One declaration may become several.
    pub(super) fn statement(&mut self, node: Node<'t>, depth: usize, block: &mut Vec<Expr>) {
        let kind = self.kind(node);
        let value = match kind {
            "lexical_declaration" | "variable_declaration" => {
                for declarator in self.parts(node) {
                    self.variable(declarator, kind == "variable_declaration", depth, block);
                }
                return;
            }
            "type_alias_declaration" | "interface_declaration" => return,
            "function_declaration" | "generator_function_declaration" => {
                self.expression(node, depth)
            }
            "class_declaration" | "enum_declaration" => opaque(node, "this declaration"),
            _ => return block.push(self.expression(node, depth)),
        };
        if let Some(name) = node.child_by_field_name("name") {
            block.push(at(node, ExprKind::Declare(self.name(name), value.into())));
        }
    }

    /// A `var` belongs to the whole function, so in its own place it is an assignment.
    fn variable(&mut self, node: Node<'t>, is_var: bool, depth: usize, block: &mut Vec<Expr>) {
        let Some(pattern) = node.child_by_field_name("name") else { return };
        let value = match node.child_by_field_name("value") {
            Some(value) => self.expression(value, depth),
            None if is_var => return self.hoisted.push(self.name(pattern)),
            None => at(node, ExprKind::Undefined),
        };
        let mut declarations = Vec::new();
        self.declare(pattern, value, depth, &mut declarations);
        for declaration in declarations {
            block.push(match declaration.kind {
                ExprKind::Declare(name, value) if is_var => {
                    self.hoisted.push(name.clone());
                    at(node, ExprKind::Assign([at(node, ExprKind::Name(name)), *value].into()))
                }
                _ => declaration,
            });
        }
    }

    /// A statement, or any other node that has no form of its own.
    pub(super) fn statement_kind(
        &mut self,
        kind: &str,
        node: Node<'t>,
        parts: &[Node<'t>],
        depth: usize,
    ) -> ExprKind {
        let mut block = Vec::new();
        match (kind, parts) {
            ("expression_statement" | "else_clause", &[inner]) => {
                return self.expression(inner, depth).kind;
            }
            ("return_statement", &[value]) => {
                return ExprKind::Return(self.expression(value, depth).into());
            }
            ("return_statement", []) => {
                return ExprKind::Return(at(node, ExprKind::Undefined).into());
            }
            ("throw_statement", _) => return ExprKind::Throw,
            ("for_in_statement", &[left, .., right, body]) => {
                let item = at(right, ExprKind::Spread(self.expression(right, depth).into()));
                if self.has_token(node, "const") || self.has_token(node, "let") {
                    self.declare(left, item, depth, &mut block);
                } else {
                    block.push(at(
                        left,
                        ExprKind::Assign([self.expression(left, depth), item].into()),
                    ));
                }
                self.statement(body, depth, &mut block);
                return ExprKind::Opaque("a loop", vec![at(node, ExprKind::Block(block))]);
            }
            _ => parts.iter().for_each(|&part| self.statement(part, depth, &mut block)),
        }
        match kind {
            "statement_block" => ExprKind::Block(block),
            "if_statement" => ExprKind::If(block),
            _ if kind.ends_with("_statement") => ExprKind::Opaque("this statement", block),
            _ => ExprKind::Opaque("this expression", block),
        }
    }
}

/// The evaluator follows `a = b` where it is a statement inside nothing but blocks and `if`.
fn find_unstable(code: &Expr, is_followed: bool, names: &mut Vec<Box<str>>) {
    match &code.kind {
        ExprKind::Block(statements) => {
            statements.iter().for_each(|statement| find_unstable(statement, is_followed, names));
        }
        ExprKind::If(parts) => {
            for (position, part) in parts.iter().enumerate() {
                find_unstable(part, is_followed && position > 0, names);
            }
        }
        ExprKind::Function(inner) => {
            inner.body.iter().for_each(|statement| find_unstable(statement, false, names));
        }
        _ => {
            if let ExprKind::Assign(parts) = &code.kind
                && !(is_followed && parts[0].as_name().is_some())
            {
                find_assigned(&parts[0], names);
            }
            code.each_part(|part| find_unstable(part, false, names));
        }
    }
}

fn find_assigned(target: &Expr, names: &mut Vec<Box<str>>) {
    match &target.kind {
        ExprKind::Name(name) => names.push(name.clone()),
        ExprKind::Member { .. } => {}
        _ => target.each_part(|part| find_assigned(part, names)),
    }
}

fn assigns(code: &Expr) -> bool {
    matches!(&code.kind, ExprKind::Assign(parts) if parts[0].as_name().is_some())
        || code.any_part(assigns)
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|word| !word.is_empty())
}
