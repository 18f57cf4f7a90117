//! `.env` files, and `${NAME}` in settings. skillmap reads the files itself, so that a skill gets
//! the same variables under every runner.
//!
//! The syntax is that of Bun and of npm's dotenv. Rust's dotenv crates follow the shell instead: they
//! refuse `A=two words`, in a message that quotes the line.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use skillmap_abi::decode;

/// The variables that `.env` files add to the process's own, which outrank them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Environment(pub(super) BTreeMap<String, String>);

impl Environment {
    /// The files of a later folder outrank those of an earlier one.
    pub(super) fn load(folders: &[&Path]) -> io::Result<Self> {
        let mode = std::env::var("NODE_ENV").unwrap_or_default();
        let mode = if matches!(&*mode, "production" | "test") { &mode } else { "development" };
        let mut names = vec![".env".to_owned(), format!(".env.{mode}")];
        names.extend((mode != "test").then(|| ".env.local".to_owned()));
        names.push(format!(".env.{mode}.local"));

        let mut environment = Self::default();
        let files = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        // Python's virtual environments are often called `.env`.
        for file in files.filter(|file| file.is_file()) {
            let failed = |cause: String| io::Error::other(format!("{}: {cause}", file.display()));
            let bytes = std::fs::read(&file).map_err(|error| failed(error.to_string()))?;
            let text = decode(&bytes).ok_or_else(|| failed("it is not UTF-8 text".into()))?;
            environment.read(&text.replace("\r\n", "\n"));
        }
        Ok(environment)
    }

    fn read(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (line, mut rest) = text.split_once('\n').unwrap_or((text, ""));
            if let Some((before, _)) = line.split_once('=') {
                let name = before.trim().trim_start_matches("export ").trim_start();
                if !name.is_empty() && name.chars().all(|c| is_in_name(c) || "-.".contains(c)) {
                    let value;
                    (value, rest) =
                        self.value(text[before.len() + 1..].trim_start_matches([' ', '\t']));
                    if std::env::var_os(name).is_none() {
                        self.0.insert(name.to_owned(), value);
                    }
                }
            }
            text = rest;
        }
    }

    /// The value that `text` starts with, and the lines after it.
    fn value<'t>(&self, text: &'t str) -> (String, &'t str) {
        let next_line = |text: &'t str| text.split_once('\n').map_or("", |(_, rest)| rest);
        let quote = text.chars().next().filter(|first| "\"'`".contains(*first));
        let closes = |&(at, c): &(usize, char)| Some(c) == quote && !text[..at].ends_with('\\');
        let Some((end, quote)) = text.char_indices().skip(1).find(closes) else {
            let value = text.split(['\n', '#']).next().unwrap_or_default().trim();
            return (self.fill(value), next_line(text));
        };
        let value = match (quote, &text[1..end]) {
            ('\'', literal) => literal.to_owned(),
            ('"', escaped) => self.fill(&escaped.replace("\\n", "\n").replace("\\r", "\r")),
            (_, value) => self.fill(value),
        };
        (value, next_line(&text[end..]))
    }

    /// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`. `\$` is a dollar sign, and so is the one
    /// in a password such as `pa$word`, where no variable has that name.
    fn fill(&self, mut text: &str) -> String {
        let mut filled = String::new();
        while let Some((before, after)) = text.split_once('$') {
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (reference, rest) = braced
                .unwrap_or(after.split_at(after.find(|c| !is_in_name(c)).unwrap_or(after.len())));
            let names_nothing = braced.is_none() && self.get(reference).is_none();
            if before.ends_with('\\') || reference.is_empty() || names_nothing {
                filled.extend([before.strip_suffix('\\').unwrap_or(before), "$"]);
                text = after;
                continue;
            }
            let (name, default) = reference.split_once(":-").unwrap_or((reference, ""));
            filled.extend([before, self.get(name).as_deref().unwrap_or(default)]);
            text = rest;
        }
        filled + text
    }

    /// An empty variable counts as absent.
    fn get(&self, name: &str) -> Option<String> {
        let value = std::env::var(name).ok().or_else(|| self.0.get(name).cloned());
        value.filter(|value| !value.is_empty())
    }

    /// Fills in each `${NAME}` of a setting, and adds its value to `used`. `encode` gets the text so
    /// far and the value. The error is the name of a variable that is not set.
    pub(super) fn expand(
        &self,
        mut setting: &str,
        used: &mut Vec<String>,
        encode: fn(&str, &str) -> String,
    ) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, after)) = setting.split_once("${")
            && let Some((name, rest)) = after.split_once('}')
        {
            let value = self.get(name).ok_or(name)?;
            expanded += before;
            expanded += &encode(&expanded, &value);
            used.push(value);
            setting = rest;
        }
        Ok(expanded + setting)
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_as_people_write_it() {
        let mut environment = Environment::default();
        environment.read(
            "# A_0=no\nexport A_1 = two words # remark\nA_2=\"a # b\\nc\" # remark\nA_3='$A_1\nd'\n\
             nonsense\nA_4=${A_1}/$A_1/\\$A_1/${A_9:-e}$\nA_5=\nA_5b=pa$word\nA_6=\"open",
        );
        let values: Vec<_> = environment.0.values().collect();
        let expected = [
            "two words",
            "a # b\nc",
            "$A_1\nd",
            "two words/two words/$A_1/e$",
            "",
            "pa$word",
            "\"open",
        ];
        assert_eq!(values, expected);
    }
}
