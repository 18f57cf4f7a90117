//! The bundled scanners' stated limits. Each lies well above anything seen in real repositories.

use std::time::Duration;

use skillmap_abi::Diagnostic;
use skillmap_abi::limit::RULE as LIMIT;
pub(crate) use skillmap_abi::limit::{HELP, message};

pub(crate) const SKILL_MD_BYTES: usize = 2 << 20;
pub(crate) const FRONTMATTER_BYTES: usize = 64 << 10;
pub(crate) const YAML_DEPTH: usize = 64;
pub(crate) const YAML_ALIAS_NODES: usize = 10_000;

pub(crate) const TYPESCRIPT_BYTES: usize = 4 << 20;
/// The tokens in the expressions and statements that are open at one point of a file. The parser
/// reads this many in a tenth of its deadline.
pub(crate) const OPEN_TOKENS: usize = 100_000;
pub(crate) const PARSE_DEADLINE: Duration = Duration::from_secs(2);
/// Counts through constants and imports, and keeps the evaluator within a thread's usual stack.
pub(crate) const EXPRESSION_DEPTH: usize = 200;
/// The values and characters that one file's constants may expand to.
pub(crate) const EXPANSION: usize = 2_000_000;
/// A call below this many others gives an unknown value.
pub(crate) const CALL_DEPTH: usize = 16;
pub(crate) const IMPORT_DEPTH: usize = 32;
/// Each level takes two of the 128 that JSON readers commonly allow.
pub(crate) const SCHEMA_DEPTH: usize = 48;
pub(crate) const SCHEMA_NODES: usize = 20_000;

pub(crate) fn exceeded(what: &str, limit: usize) -> Diagnostic {
    Diagnostic::new(&LIMIT, message(what, limit)).help(HELP)
}
