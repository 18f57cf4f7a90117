//! Collects a file's top-level bindings, imports and exports.

use tree_sitter::Node;

use super::expressions::{Lowering, at, opaque, span};
use super::patterns::is_temporary;
use crate::typescript::eval::ast::{Expr, ExprKind, Module, Property, Span};

/// Adds the statements under `root` to `module`.
pub(super) fn collect<'t>(lowering: Lowering<'t>, root: Node<'t>, module: &mut Module) {
    let mut collector = Collector { lowering, module };
    for statement in collector.lowering.parts(root) {
        collector.statement(statement);
    }
}

pub(super) fn export_default(module: &mut Module, value: Expr) {
    let span = value.span;
    module.bindings.insert("default".into(), value);
    module.effects.push(Expr { span, kind: ExprKind::Name("default".into()) });
    module.exports.insert("default".into(), Expr { span, kind: ExprKind::Name("default".into()) });
}

struct Collector<'t, 'm> {
    lowering: Lowering<'t>,
    module: &'m mut Module,
}

/// A name and where it is declared.
type Declared = (Box<str>, Span);

impl<'t> Collector<'t, '_> {
    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            kind if kind.ends_with("_statement") || kind == "statement_block" => {
                self.module.effects.push(self.lowering.expression(node, 0))
            }
            _ => drop(self.declaration(node)),
        }
    }

    fn bind(&mut self, name: Node<'t>, value: Expr) -> Declared {
        let declared = (self.lowering.name(name), span(name));
        self.module.bindings.insert(declared.0.clone(), value);
        declared
    }

    fn declaration(&mut self, node: Node<'t>) -> Vec<Declared> {
        let value = match node.kind() {
            "lexical_declaration" | "variable_declaration" => {
                let is_const = node.child(0).is_some_and(|keyword| keyword.kind() == "const");
                let declarators = self.lowering.parts(node).into_iter();
                return declarators.flat_map(|one| self.declarator(one, node, is_const)).collect();
            }
            "function_declaration" | "generator_function_declaration" => {
                self.lowering.expression(node, 0)
            }
            "enum_declaration" => self.enumeration(node),
            "class_declaration" => opaque(node, "a class"),
            "internal_module" => opaque(node, "a namespace"),
            _ => return Vec::new(),
        };
        node.child_by_field_name("name").map(|name| self.bind(name, value)).into_iter().collect()
    }

    fn declarator(
        &mut self,
        node: Node<'t>,
        declaration: Node<'t>,
        is_const: bool,
    ) -> Vec<Declared> {
        let Some(name) = node.child_by_field_name("name") else { return Vec::new() };
        let error = self.lowering.own_error(declaration).or_else(|| self.lowering.own_error(node));
        let written = node.child_by_field_name("value");
        let written = written.map(|value| self.lowering.expression(value, 0));
        let value = match (error, written) {
            (Some(error), _) => error,
            (_, Some(value)) if is_const => value,
            (_, written) => {
                let what = "a variable that is not `const`";
                at(name, ExprKind::Opaque(what, written.into_iter().collect()))
            }
        };
        let (mut declarations, mut declared) = (Vec::new(), Vec::new());
        self.lowering.declare(name, value, 0, &mut declarations);
        for Expr { span, kind } in declarations {
            let ExprKind::Declare(name, value) = kind else { continue };
            if !matches!(value.kind, ExprKind::Function(_)) {
                self.module.effects.push(Expr { span, kind: ExprKind::Name(name.clone()) });
            }
            if !is_temporary(&name) {
                declared.push((name.clone(), span));
            }
            self.module.bindings.insert(name, *value);
        }
        declared
    }

    fn enumeration(&mut self, node: Node<'t>) -> Expr {
        let members = node.child_by_field_name("body").map(|body| self.lowering.parts(body));
        let mut next = Some(0.0);
        let members = members.unwrap_or_default().into_iter().map(|member| {
            let value = match member.child_by_field_name("value") {
                Some(value) => self.lowering.expression(value, 0),
                None => match next {
                    Some(number) => at(member, ExprKind::Number(number)),
                    None => opaque(member, "this member"),
                },
            };
            next =
                if let ExprKind::Number(number) = value.kind { Some(number + 1.0) } else { None };
            Property::Pair(
                self.lowering.key(member.child_by_field_name("name").unwrap_or(member), 0),
                value,
            )
        });
        Expr { span: span(node), kind: ExprKind::Object(members.collect()) }
    }

    /// The original and the new name in `a as b`, unless it is a type's.
    fn renaming(&mut self, node: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let names = self.lowering.ends(node)?;
        if self.lowering.has_token(node, "type") {
            return None;
        }
        Some(names)
    }

    fn import(&mut self, node: Node<'t>) {
        let parts = self.lowering.parts(node);
        let (Some(source), Some(&clause)) = (node.child_by_field_name("source"), parts.first())
        else {
            return;
        };
        if self.lowering.has_token(node, "type") {
            return;
        }
        let specifier = self.lowering.name(source);
        self.module.imports.push(specifier.clone());
        if clause.kind() != "import_clause" {
            return;
        }
        let import = |name| Expr {
            span: span(source),
            kind: ExprKind::Import { specifier: specifier.clone(), name },
        };
        for part in self.lowering.parts(clause) {
            match (part.kind(), &self.lowering.parts(part)[..]) {
                ("identifier", _) => drop(self.bind(part, import(Some("default".into())))),
                ("namespace_import", &[local]) => drop(self.bind(local, import(None))),
                (_, names) => {
                    for &name in names {
                        if let Some((original, local)) = self.renaming(name) {
                            self.bind(local, import(Some(self.lowering.name(original))));
                        }
                    }
                }
            }
        }
    }

    fn export(&mut self, node: Node<'t>) {
        if let Some(declaration) = node.child_by_field_name("declaration") {
            let is_default = self.lowering.has_token(node, "default");
            for (name, span) in self.declaration(declaration) {
                let exported = if is_default { "default".into() } else { name.clone() };
                self.module.exports.insert(exported, Expr { span, kind: ExprKind::Name(name) });
            }
        } else if let Some(value) = node.child_by_field_name("value") {
            let value =
                self.lowering.own_error(node).unwrap_or_else(|| self.lowering.expression(value, 0));
            export_default(self.module, value);
        } else if !self.lowering.has_token(node, "type") {
            self.export_list(node);
        }
    }

    fn export_list(&mut self, node: Node<'t>) {
        let specifier = node.child_by_field_name("source").map(|source| self.lowering.name(source));
        self.module.imports.extend(specifier.clone());
        let Some(&clause) = self.lowering.parts(node).first() else { return };
        match (clause.kind(), &self.lowering.parts(clause)[..], specifier) {
            ("export_clause", names, specifier) => {
                for &name in names {
                    let Some((original, exported)) = self.renaming(name) else { continue };
                    let original = self.lowering.name(original);
                    let kind = match specifier.clone() {
                        Some(specifier) => ExprKind::Import { specifier, name: Some(original) },
                        None => ExprKind::Name(original),
                    };
                    self.module
                        .exports
                        .insert(self.lowering.name(exported), Expr { span: span(name), kind });
                }
            }
            ("namespace_export", &[name], Some(specifier)) => {
                let kind = ExprKind::Import { specifier, name: None };
                self.module
                    .exports
                    .insert(self.lowering.name(name), Expr { span: span(node), kind });
            }
            (_, _, Some(specifier)) => self.module.stars.push((specifier, span(node))),
            _ => {}
        }
    }
}
