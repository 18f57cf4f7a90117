//! Ways in which a skill's file may load here and still fail in a client.

use serde::{Deserialize, Serialize};

/// Something that a scanner forgave. `sync` gives clients a clean copy of such a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Quirk {
    /// The file starts with a UTF-8 byte-order mark.
    ByteOrderMark,
    /// The first bytes are not `---`, because of a comment, a blank line or the encoding.
    NoOpeningFence,
    /// A value has `: ` and no quotes.
    UnquotedColon,
    /// A value such as `[a] [b]` has no quotes.
    UnquotedBrackets,
    /// YAML reads only part of a value.
    CutValue,
    /// A known key holds a list where text belongs, or text where a boolean does.
    WrongType,
    /// YAML reads the name or the description as a number or a boolean.
    NotText,
    /// Anything else that a YAML parser rejects.
    #[serde(other)]
    InvalidYaml,
}
