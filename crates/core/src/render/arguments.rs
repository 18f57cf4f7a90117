//! Fills in the placeholders of a skill's instructions, as Claude Code defines them.

use serde_json::Value;

use crate::model::Skill;

/// What was typed after a skill's name.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub(crate) text: String,
    words: Vec<String>,
}

impl Arguments {
    /// Text as it was typed, in which quotes group words.
    pub fn from_text(text: &str) -> Self {
        Self { text: text.to_owned(), words: split(text) }
    }

    /// Words that a shell has split already.
    pub fn from_words(words: &[String]) -> Self {
        Self { text: words.join(" ").trim().to_owned(), words: words.to_vec() }
    }
}

/// The instructions with their placeholders filled in.
pub(crate) struct Filled {
    pub(crate) text: String,
    /// False if no placeholder took any of the arguments, which must then be appended.
    pub(crate) took_arguments: bool,
}

/// What a placeholder stands for.
#[derive(Clone, Copy)]
enum Placeholder<'a> {
    AllArguments,
    /// `$ARGUMENTS[1]` or `$1`. With no such argument it stays as written.
    Indexed(usize),
    /// `$branch`, by its position in `arguments`. With no such argument it becomes empty.
    Named(usize),
    Folder(&'a str),
}

struct Placeholders<'a> {
    names: Vec<&'a str>,
    /// Elsewhere `$1` is most likely part of a shell script.
    has_bare_indexes: bool,
    skill_folder: &'a str,
    project_folder: Option<&'a str>,
}

/// Makes one pass over the instructions, so that nothing in `arguments` is taken for a placeholder.
pub(crate) fn fill(
    skill: &Skill,
    content: &str,
    arguments: &Arguments,
    project: Option<&str>,
) -> Filled {
    let metadata = skill.metadata();
    let declared = metadata.extra.get("arguments");
    let skill_folder = skill.base_dir();
    let placeholders = Placeholders {
        names: match declared {
            Some(Value::String(names)) => {
                names.split([' ', ',']).filter(|name| !name.is_empty()).collect()
            }
            Some(Value::Array(names)) => names.iter().map(name_of).collect(),
            _ => Vec::new(),
        },
        has_bare_indexes: declared.is_some() || metadata.argument_hint.is_some(),
        skill_folder: &skill_folder.to_string_lossy(),
        project_folder: project,
    };
    let words = &arguments.words;

    let mut filled = Filled { text: String::with_capacity(content.len()), took_arguments: false };
    let mut rest = content;
    while let Some((before, after)) = rest.split_once('$') {
        let Some((placeholder, length)) = placeholders.parse(after) else {
            filled.text.extend([before, "$"]);
            rest = after;
            continue;
        };
        let written = &rest[before.len()..=before.len() + length];
        rest = &after[length..];
        if let Some(before) = before.strip_suffix('\\').filter(|before| !before.ends_with('\\')) {
            filled.text.extend([before, written]);
            continue;
        }
        let value = match placeholder {
            Placeholder::AllArguments => &arguments.text,
            Placeholder::Indexed(index) => words.get(index).map_or(written, |word| word),
            Placeholder::Named(index) => words.get(index).map_or("", |word| word),
            Placeholder::Folder("") => written,
            Placeholder::Folder(folder) => folder,
        };
        filled.took_arguments |= match placeholder {
            Placeholder::AllArguments => true,
            Placeholder::Indexed(index) | Placeholder::Named(index) => index < words.len(),
            Placeholder::Folder(_) => false,
        };
        filled.text.extend([before, value]);
    }
    filled.text.push_str(rest);
    filled
}

/// An item of `arguments` is a name, or in some skills a map with a `name`.
fn name_of(item: &Value) -> &str {
    item.as_str().or(item["name"].as_str()).unwrap_or_default()
}

/// Splits as a shell would. People type `don't` and `#12`, which a shell would not take as words.
fn split(arguments: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = arguments.trim_start();
    while let Some(first) = rest.chars().next() {
        let plain_end = rest.find(char::is_whitespace).unwrap_or(rest.len());
        let mut ends =
            rest.match_indices(char::is_whitespace).map(|(at, _)| at).chain([rest.len()]);
        let closes = |&end: &usize| end > 1 && rest[..end].ends_with(first);
        let quoted_end = if matches!(first, '"' | '\'') { ends.find(closes) } else { None };
        let word = &rest[..quoted_end.unwrap_or(plain_end)];
        words.push(match quoted_end.and_then(|_| shlex::split(word)).as_deref() {
            Some([unquoted]) => unquoted.clone(),
            _ => word.into(),
        });
        rest = rest[word.len()..].trim_start();
    }
    words
}

impl<'a> Placeholders<'a> {
    /// The placeholder at the start of `text`, which follows a `$`, and its length there.
    fn parse(&self, text: &str) -> Option<(Placeholder<'a>, usize)> {
        for (variable, folder) in [
            ("{CLAUDE_SKILL_DIR}", Some(self.skill_folder)),
            ("{CLAUDE_PROJECT_DIR}", self.project_folder),
        ] {
            if text.starts_with(variable) {
                return Some((Placeholder::Folder(folder?), variable.len()));
            }
        }
        if let Some(after) =
            text.strip_prefix("ARGUMENTS").filter(|after| !after.starts_with(is_in_name))
        {
            let digits = after.strip_prefix('[').map(leading_digits).unwrap_or_default();
            return match digits.parse() {
                Ok(index) if after[1 + digits.len()..].starts_with(']') => {
                    Some((Placeholder::Indexed(index), "ARGUMENTS[]".len() + digits.len()))
                }
                _ => Some((Placeholder::AllArguments, "ARGUMENTS".len())),
            };
        }
        let digits = leading_digits(text);
        if !digits.is_empty() {
            let after = &text[digits.len()..];
            let is_price = after
                .strip_prefix(['.', ','])
                .is_some_and(|cents| !leading_digits(cents).is_empty());
            if !self.has_bare_indexes || is_price || after.starts_with(is_in_name) {
                return None;
            }
            return Some((Placeholder::Indexed(digits.parse().ok()?), digits.len()));
        }
        let is_here = |name: &str| {
            !name.is_empty()
                && text.strip_prefix(name).is_some_and(|after| !after.starts_with(is_in_name))
        };
        let names = self.names.iter().enumerate().filter(|(_, name)| is_here(name));
        let (index, name) = names.max_by_key(|(_, name)| name.len())?;
        Some((Placeholder::Named(index), name.len()))
    }
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_group_words_and_an_apostrophe_does_not() {
        assert_eq!(
            super::split(r#" "a b" don't  #12 'c "d"' C:\x "open"#),
            ["a b", "don't", "#12", "c \"d\"", "C:\\x", "\"open"]
        );
    }
}
