//! How to report input that exceeds a documented limit.

use crate::{Code, Rule};

/// The rule for any such input. The host declares it, so a scanner need not.
pub static RULE: Rule = Rule::error("limit", Code::TOO_LARGE).leaves_out().explained(
    "A file passes a stated limit, which the message names. It is left out and its neighbours \
     load.",
    "A SKILL.md with a 30 MB table pasted in.",
    "A SKILL.md that links to references/table.csv.",
);

/// The help text for a file that exceeds a limit.
pub const HELP: &str = "make it smaller, or exclude it";

/// The message for a file that exceeds the limit on `what`.
pub fn message(what: &str, limit: usize) -> String {
    format!("it passes the limit of {limit} on {what}")
}
