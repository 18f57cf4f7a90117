//! The `[lint]` table: a level for each rule, for the whole project and by path.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use skillmap_abi::Rule;

use crate::fs::patterns::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    #[serde(alias = "warning")]
    Warn,
    Error,
}

/// A level for each of some rules' names or codes.
pub(crate) type LevelByRule = BTreeMap<String, Level>;

/// A level for each rule or code that should not have its default.
#[derive(Debug, Default, JsonSchema)]
pub(crate) struct Levels {
    #[serde(flatten)]
    pub(crate) everywhere: LevelByRule,
    /// Levels for the files that a key matches, in .gitignore syntax. The longest key wins.
    #[schemars(with = "Option<BTreeMap<String, LevelByRule>>")]
    pub(crate) paths: Vec<PathLevels>,
}

#[derive(Debug)]
pub(crate) struct PathLevels {
    pub(crate) key: String,
    pattern: Patterns,
    pub(crate) levels: LevelByRule,
}

impl PathLevels {
    pub(crate) fn matches(&self, file: &str) -> bool {
        self.pattern.hides_file(file).is_some()
    }
}

fn level_in(levels: &LevelByRule, rule: &Rule) -> Option<Level> {
    levels.get(rule.name.as_str()).or_else(|| levels.get(rule.code.as_str())).copied()
}

impl Levels {
    /// `None` if the rule has its default there.
    pub(crate) fn of(&self, rule: &Rule, file: &str) -> Option<Level> {
        let by_path =
            |entry: &PathLevels| level_in(&entry.levels, rule).filter(|_| entry.matches(file));
        self.paths.iter().find_map(by_path).or_else(|| level_in(&self.everywhere, rule))
    }

    pub(crate) fn is_on_anywhere(&self, rule: &Rule) -> bool {
        let turns_on = |entry: &PathLevels| {
            level_in(&entry.levels, rule).is_some_and(|level| level != Level::Off)
        };
        level_in(&self.everywhere, rule) != Some(Level::Off) || self.paths.iter().any(turns_on)
    }
}

/// `#[serde(flatten)]` would lose the place of a wrong level.
impl<'de> Deserialize<'de> for Levels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Levels {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of levels")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
        while let Some(name) = table.next_key::<String>()? {
            if name != "paths" {
                self.everywhere.insert(name, table.next_value()?);
                continue;
            }
            for (key, levels) in table.next_value::<BTreeMap<String, LevelByRule>>()? {
                let pattern = Patterns::from_lines(&[key.trim_start_matches("./").to_owned()]);
                self.paths.push(PathLevels { key, pattern, levels });
            }
        }
        self.paths.sort_by_key(|entry| std::cmp::Reverse(entry.key.len()));
        Ok(self)
    }
}
