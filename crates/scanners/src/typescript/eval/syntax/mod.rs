//! Parses a file with tree-sitter, and turns its tree into the evaluator's.

mod expressions;
mod functions;
mod literal;
mod nesting;
mod patterns;
mod recovery;
mod top_level;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Instant;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Point, Tree};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use self::expressions::{Lowering, span};
use super::ast::{Expr, ExprKind, Module, ParseFailure, Property, Span};
use crate::limits;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Module {
    pub(super) fn parse(path: &str, source: &str) -> Self {
        let mut module = Self { path: path.to_owned(), ..Self::default() };
        module.parse_failure = read(source, &mut module).err();
        super::effects::drop_harmless(&mut module);
        module
    }
}

fn read(source: &str, module: &mut Module) -> Result<(), ParseFailure> {
    let path = &module.path.clone();
    if source.len() > limits::TYPESCRIPT_BYTES {
        return Err(ParseFailure::TooLarge);
    }
    if path.ends_with(".json") {
        let kind = serde_json::from_str(source).map_or(ExprKind::SyntaxError, from_json);
        top_level::export_default(module, Expr { span: (0, 0), kind });
        return Ok(());
    }
    if nesting::exceeds(source, limits::OPEN_TOKENS) {
        return Err(ParseFailure::TooDeep);
    }
    let deadline = Instant::now() + limits::PARSE_DEADLINE;
    let parse = |source: &str, part| {
        syntax_tree(path, source, part, deadline).ok_or(ParseFailure::Deadline)
    };
    let mut collect = |parsed: &str, tree: &Tree, blanked: &[Span]| {
        let root = tree.root_node();
        module.first_error = module.first_error.or(first_error(root));
        top_level::collect(
            Lowering::new(parsed, source, root, grammar(path).1, blanked),
            root,
            module,
        );
    };

    let tree = parse(source, None)?;
    if !tree.root_node().has_error() {
        collect(source, &tree, &[]);
        return Ok(());
    }
    if let Some(comment) = recovery::unclosed_comment(source) {
        return Err(ParseFailure::UnclosedComment(comment));
    }
    let is_valid = |code: &str| Ok(!parse(code, None)?.root_node().has_error());
    let (source, blanked) = recovery::blank_unreadable_bodies(source, is_valid)?;
    for part in recovery::top_level_parts(&source) {
        collect(&source, &parse(&source, Some(part))?, &blanked);
    }
    Ok(())
}

/// The grammar for a file, and the names of its kinds of node.
fn grammar(path: &str) -> (&'static Language, &'static [&'static str]) {
    static LANGUAGES: [OnceLock<Language>; 2] = [const { OnceLock::new() }; 2];
    static KINDS: [OnceLock<Vec<&str>>; 2] = [const { OnceLock::new() }; 2];
    let which = usize::from(may_hold_jsx(path));
    let language =
        LANGUAGES[which].get_or_init(|| [LANGUAGE_TYPESCRIPT, LANGUAGE_TSX][which].into());
    let name = |id| language.node_kind_for_id(id).unwrap_or_default();
    (
        language,
        KINDS[which].get_or_init(|| (0..language.node_kind_count() as u16).map(name).collect()),
    )
}

fn may_hold_jsx(path: &str) -> bool {
    !path.ends_with("ts")
}

/// `None` once the deadline has passed. `part` limits the parse to some of the bytes.
fn syntax_tree(path: &str, source: &str, part: Option<Span>, deadline: Instant) -> Option<Tree> {
    let (language, _) = grammar(path);
    PARSER.with_borrow_mut(|parser| {
        // This also resets the parser, which a cancelled parse leaves midway.
        parser.set_language(language).expect("the grammar suits the library");
        let range = part.map(|(start_byte, end_byte)| tree_sitter::Range {
            start_byte,
            end_byte,
            start_point: Point::new(0, 0),
            end_point: Point::new(usize::from(u16::MAX), 0),
        });
        parser.set_included_ranges(range.as_slice()).expect("one range is in order");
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
