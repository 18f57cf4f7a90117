//! Parses a file, and collects its top-level bindings and exports.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Instant;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use super::ast::{Expr, ExprKind, Module, ParseFailure, Property, Span};
use super::changes::Loading;
use super::lower::{Lowering, is_function, span};
use super::nesting;
use crate::limits;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Module {
    pub(super) fn parse(path: &str, source: &str) -> Self {
        let mut module = Self { path: path.to_owned(), ..Self::default() };
        if source.len() > limits::TYPESCRIPT_BYTES {
            return Self { parse_failure: Some(ParseFailure::TooLarge), ..module };
        }
        if path.ends_with(".json") {
            let kind = serde_json::from_str(source).map_or(ExprKind::SyntaxError, from_json);
            module.exports.insert("default".into(), Expr { span: (0, 0), kind });
            return module;
        }
        if nesting::exceeds(source, limits::OPEN_TOKENS) {
            return Self { parse_failure: Some(ParseFailure::TooDeep), ..module };
        }
        let Some(tree) = syntax_tree(path, source) else {
            return Self { parse_failure: Some(ParseFailure::Deadline), ..module };
        };
        let root = tree.root_node();
        module.first_error = first_error(root);
        let lowering = Lowering {
            source,
            cursor: root.walk(),
            kinds: grammar(path).1,
            has_errors: root.has_error(),
        };
        let mut collector = Collector { lowering, module, loading: Loading::default() };
        for statement in collector.lowering.parts(root) {
            collector.statement(statement);
        }
        collector.loading.forget_changed(&mut collector.lowering, &mut collector.module);
        collector.module
    }
}

/// The grammar for a file, and the names of its kinds of node.
fn grammar(path: &str) -> (&'static Language, &'static [&'static str]) {
    static LANGUAGES: [OnceLock<Language>; 2] = [const { OnceLock::new() }; 2];
    static KINDS: [OnceLock<Vec<&str>>; 2] = [const { OnceLock::new() }; 2];
    let which = usize::from(path.ends_with('x'));
    let language =
        LANGUAGES[which].get_or_init(|| [LANGUAGE_TYPESCRIPT, LANGUAGE_TSX][which].into());
    let name = |id| language.node_kind_for_id(id).unwrap_or_default();
    (
        language,
        KINDS[which].get_or_init(|| (0..language.node_kind_count() as u16).map(name).collect()),
    )
}

fn syntax_tree(path: &str, source: &str) -> Option<Tree> {
    let (language, _) = grammar(path);
    PARSER.with_borrow_mut(|parser| {
        // This also resets the parser, which a cancelled parse leaves midway.
        parser.set_language(language).expect("the grammar suits the library");
        let deadline = Instant::now() + limits::PARSE_DEADLINE;
        let mut progress = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    })
}

fn first_error(root: Node<'_>) -> Option<Span> {
    if !root.has_error() {
        return None;
    }
    let (mut node, mut cursor) = (root, root.walk());
    while let Some(child) = node.children(&mut cursor).find(Node::has_error) {
        node = child;
    }
    Some(span(node))
}

fn from_json(value: serde_json::Value) -> ExprKind {
    use serde_json::Value;
    let at_start = |kind| Expr { span: (0, 0), kind };
    match value {
        Value::Null => ExprKind::Null,
        Value::Bool(value) => ExprKind::Bool(value),
        Value::Number(value) => ExprKind::Number(value.as_f64().unwrap_or_default()),
        Value::String(value) => ExprKind::Text(value.into()),
        Value::Array(items) => {
            ExprKind::List(items.into_iter().map(from_json).map(at_start).collect())
        }
        Value::Object(entries) => {
            let pair = |(key, value): (String, Value)| {
                Property::Pair(at_start(ExprKind::Text(key.into())), at_start(from_json(value)))
            };
            ExprKind::Object(entries.into_iter().map(pair).collect())
        }
    }
}

struct Collector<'t> {
    lowering: Lowering<'t>,
    module: Module,
    loading: Loading<'t>,
}

/// A name and where it is declared.
type Declared = (Box<str>, Span);

impl<'t> Collector<'t> {
    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            kind if kind.ends_with("_statement") || kind == "statement_block" => {
                self.loading.statements.push(node)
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
        let opaque = |what| Expr { span: span(node), kind: ExprKind::Opaque(what) };
        let value = match node.kind() {
            "lexical_declaration" | "variable_declaration" => {
                let is_const = node.child(0).is_some_and(|keyword| keyword.kind() == "const");
                let declarators = self.lowering.parts(node).into_iter();
                return declarators.flat_map(|one| self.declarator(one, node, is_const)).collect();
            }
            "function_declaration" | "generator_function_declaration" => {
                let name =
                    node.child_by_field_name("name").map(|name| self.lowering.source_of(name));
                self.loading.functions.extend(name.map(|name| (name, node)));
                self.lowering.expression(node, 0)
            }
            "enum_declaration" => self.enumeration(node),
            "class_declaration" => opaque("a class"),
            "internal_module" => opaque("a namespace"),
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
        match written {
            Some(value) if is_function(self.lowering.kind(value)) => {
                self.loading.functions.insert(self.lowering.source_of(name), value);
            }
            _ => self.loading.values.extend(written),
        }
        let value = error.unwrap_or_else(|| match written {
            Some(value) if is_const => self.lowering.expression(value, 0),
            _ => {
                Expr { span: span(name), kind: ExprKind::Opaque("a variable that is not `const`") }
            }
        });
        // Bind the whole value under the pattern's source text, such as `{ a, b }`, which cannot
        // clash with an identifier.
        let whole = self.bind(name, value);
        if name.kind() != "object_pattern" {
            return vec![whole];
        }
        let parts = self.lowering.parts(name).into_iter();
        let taken = parts.filter_map(|part| {
            let (key, local) = match (part.kind(), &self.lowering.parts(part)[..]) {
                ("shorthand_property_identifier_pattern", _) => (part, part),
                ("pair_pattern", &[key, local]) if local.kind() == "identifier" => (key, local),
                _ => return None,
            };
            let object = Expr { span: span(part), kind: ExprKind::Name(whole.0.clone()) };
            let kind = ExprKind::Member([object, self.lowering.key(key, 0)].into());
            Some(self.bind(local, Expr { span: span(part), kind }))
        });
        taken.collect()
    }

    fn enumeration(&mut self, node: Node<'t>) -> Expr {
        let members = node.child_by_field_name("body").map(|body| self.lowering.parts(body));
        let mut next = Some(0.0);
        let members = members.unwrap_or_default().into_iter().map(|member| {
            let value = match member.child_by_field_name("value") {
                Some(value) => self.lowering.expression(value, 0),
                None => Expr {
                    span: span(member),
                    kind: next.map_or(ExprKind::Opaque("this member"), ExprKind::Number),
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
        if clause.kind() != "import_clause" || self.lowering.has_token(node, "type") {
            return;
        }
        let specifier = self.lowering.name(source);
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
            self.loading.values.push(value);
            let value =
                self.lowering.own_error(node).unwrap_or_else(|| self.lowering.expression(value, 0));
            self.module.exports.insert("default".into(), value);
        } else if !self.lowering.has_token(node, "type") {
            self.export_list(node);
        }
    }

    fn export_list(&mut self, node: Node<'t>) {
        let specifier = node.child_by_field_name("source").map(|source| self.lowering.name(source));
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
