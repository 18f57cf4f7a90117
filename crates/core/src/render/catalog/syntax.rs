//! Writes the parts of a catalog in each of its formats.

use std::fmt::Write;

use serde_json::{Value, json};

use super::CatalogFormat;
use super::groups::Group;

impl CatalogFormat {
    /// One skill. The fields are `name`, and may go on to `description` and `location`.
    pub(super) fn entry(self, fields: &[(&'static str, &str)]) -> String {
        let mut out = String::new();
        match self {
            Self::Xml => {
                out.push_str("<skill>");
                for (key, value) in fields {
                    out.extend(["<", key, ">", &escape_xml(value), "</", key, ">"]);
                }
                out.push_str("</skill>\n");
            }
            Self::Markdown => {
                for (key, value) in fields {
                    let value = value.replace(char::is_control, " ");
                    let _ = match *key {
                        "name" => write!(out, "- {value}"),
                        "description" => write!(out, ": {value}"),
                        _ => write!(out, " ({value})"),
                    };
                }
                out.push('\n');
            }
            Self::Json => out = format!("{},", fields.iter().copied().collect::<Value>()),
        }
        out
    }

    pub(super) fn group(self, Group { name, count, words }: &Group, most_words: usize) -> String {
        let words = &words[..words.len().min(most_words)];
        match self {
            Self::Xml => {
                let name = escape_xml(name).replace('"', "&quot;");
                format!("<group name=\"{name}\" skills=\"{count}\">{}</group>\n", words.join(", "))
            }
            Self::Markdown => {
                let colon = if words.is_empty() { "" } else { ": " };
                format!(
                    "- {} ({count}){colon}{}\n",
                    name.replace(char::is_control, " "),
                    words.join(", ")
                )
            }
            Self::Json => format!("{},", json!({ "name": name, "skills": count, "words": words })),
        }
    }

    /// The whole catalog, from its entries and groups as the methods above write them.
    pub(super) fn whole(
        self,
        entries: &str,
        groups: &str,
        omitted: usize,
        note: Option<&str>,
    ) -> String {
        match self {
            Self::Xml => {
                let note = note
                    .map(|note| format!("<note>{}</note>\n", escape_xml(note)))
                    .unwrap_or_default();
                format!("<available_skills>\n{entries}{groups}{note}</available_skills>\n")
            }
            Self::Markdown => {
                let gap = if entries.is_empty() || groups.is_empty() { "" } else { "\n" };
                let note = note.map(|note| format!("\n{note}\n")).unwrap_or_default();
                format!("## Available skills\n\n{entries}{gap}{groups}{note}")
            }
            Self::Json => {
                let [entries, groups] = [entries, groups].map(|items| items.trim_end_matches(','));
                let groups = if groups.is_empty() {
                    String::new()
                } else {
                    format!(",\"groups\":[{groups}]")
                };
                let note =
                    note.map(|note| format!(",\"note\":{}", json!(note))).unwrap_or_default();
                format!("{{\"skills\":[{entries}]{groups},\"omitted\":{omitted}{note}}}\n")
            }
        }
    }
}

fn escape_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            // XML has no way to write these.
            _ if c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') => {
                escaped.push(char::REPLACEMENT_CHARACTER)
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
