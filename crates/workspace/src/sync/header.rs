//! Writes frontmatter that every client's YAML parser reads alike.

use serde_json::Value;
use skillmap_core::model::Skill;

use crate::clients::LONGEST_DESCRIPTION;

/// Without quotes, YAML 1.1 reads these as booleans or null.
const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

/// The fences and all between them. `others` holds the remaining keys.
pub(super) fn write(skill: &Skill, name: &str, others: Option<&Value>) -> String {
    let mut description = skill.description.clone();
    if description.encode_utf16().count() > LONGEST_DESCRIPTION {
        let mut length = 0;
        description.retain(|character| {
            length += character.len_utf16();
            length < LONGEST_DESCRIPTION
        });
        description.push('…');
    }
    let mut text =
        format!("---\nname: {}\ndescription: {}\n", word(name), json(&description.into()));
    let others = others.and_then(Value::as_object).into_iter().flatten();
    for (key, value) in others.filter(|(key, _)| !["name", "description"].contains(&key.as_str())) {
        text += &format!("{}: {}\n", word(key), json(value));
    }
    let source = json(&skill.from().into());
    text + &format!("# `skillmap sync` made this from {source}. Edit that instead.\n---\n")
}

fn word(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
        && !text.contains("--")
        && !KEYWORDS.contains(&text);
    if is_plain { text.to_owned() } else { json(&text.into()) }
}

/// JSON is YAML, but for a few characters that YAML forbids or takes for line ends. Some loaders
/// also end the header at the first `---`, wherever it stands.
fn json(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if character.is_control() || "\u{2028}\u{2029}\u{FEFF}\u{FFFE}\u{FFFF}".contains(character)
        {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    // One pass over `-----` leaves a new `---`.
    text.replace("---", "-\\u002d-").replace("---", "-\\u002d-")
}
