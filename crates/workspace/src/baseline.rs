//! The findings that a project has accepted for now, so that only new ones count.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skillmap_abi::{Code, decode};
use skillmap_core::fs::atomic;
use skillmap_core::model::{Diagnostic, text};

use crate::{Error, Result};

/// The name of the baseline file, which lies at the root.
pub const BASELINE_FILE: &str = "skills.baseline.json";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct File {
    version: u32,
    findings: Vec<Entry>,
}

/// It holds no line number, so that it survives edits, and no message, which could quote a secret.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    path: String,
    rule: String,
    fingerprint: String,
}

impl Entry {
    fn of(finding: &Diagnostic) -> Self {
        Self {
            path: finding.path.clone(),
            rule: finding.rule.name.to_string(),
            fingerprint: fingerprint(finding),
        }
    }
}

/// What a baseline did to a check.
#[derive(Clone, Copy, Debug, Default)]
pub struct BaselineCounts {
    /// The findings that it holds, which were left out.
    pub hidden: usize,
    /// Its entries that no longer match a finding.
    pub gone: usize,
}

/// Identifies a finding wherever in its file it moves. Numbers outside backticks are sizes and
/// counts, which change with every edit, so they are left out.
pub fn fingerprint(finding: &Diagnostic) -> String {
    let mut text = format!("{}\n{}\n{}\n", finding.rule.name, finding.path, finding.evidence);
    for (position, part) in finding.message.split('`').enumerate() {
        let is_quoted = position % 2 == 1;
        text.extend(part.chars().filter(|c| is_quoted || !c.is_ascii_digit()));
    }
    format!("{:016x}", text::digest(text.as_bytes()) as u64)
}

/// False for whatever means that the manifest is stale, or cannot be made or trusted.
fn may_hold(finding: &Diagnostic) -> bool {
    !finding.is_incomplete() && !finding.is_duplicate_id() && finding.rule.code != Code::STALE
}

/// How many times each entry occurs.
#[derive(Default)]
pub(crate) struct Baseline(BTreeMap<Entry, usize>);

impl Baseline {
    /// `None` if the project has none.
    pub(crate) fn read(root: &Path) -> Result<Option<Self>> {
        let file = root.join(BASELINE_FILE);
        if !file.is_file() {
            return Ok(None);
        }
        let invalid = |reason: String| {
            Error::usage(format!(
                "{BASELINE_FILE} {reason}; `skillmap check --update-baseline` writes it anew"
            ))
        };
        let bytes =
            std::fs::read(file).map_err(|error| invalid(format!("cannot be read: {error}")))?;
        // The parser's own message could quote whatever file a link leads to.
        let parsed: File = serde_json::from_str(&decode(&bytes).unwrap_or_default())
            .map_err(|error| invalid(format!("is not valid at line {}", error.line())))?;
        if parsed.version != VERSION {
            return Err(invalid(format!(
                "has version {}, and this skillmap reads {VERSION}",
                parsed.version
            )));
        }
        let mut baseline = Self::default();
        parsed.findings.into_iter().for_each(|entry| *baseline.0.entry(entry).or_default() += 1);
        Ok(Some(baseline))
    }

    /// Writes one sorted entry a line, with an empty line between files, so that two branches
    /// conflict only where both change neighbouring files' entries.
    pub(crate) fn write(root: &Path, findings: &[Diagnostic]) -> io::Result<()> {
        let mut entries: Vec<_> =
            findings.iter().filter(|finding| may_hold(finding)).map(Entry::of).collect();
        entries.sort();
        let lines = |of_file: &[Entry]| {
            let lines: Vec<_> =
                of_file.iter().map(|entry| format!("    {}", serde_json::json!(entry))).collect();
            lines.join(",\n")
        };
        let files: Vec<_> = entries.chunk_by(|a, b| a.path == b.path).map(lines).collect();
        let text = format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [\n{}\n  ]\n}}\n",
            files.join(",\n\n")
        );
        let _lock = atomic::lock(root);
        atomic::replace(&root.join(BASELINE_FILE), text.as_bytes())
    }

    /// Takes the findings that it holds out of `findings`. It gives them, and the number of its
    /// entries that match none.
    pub(crate) fn hide(&self, findings: &mut Vec<Diagnostic>) -> (Vec<Diagnostic>, usize) {
        let mut left: BTreeMap<_, _> =
            self.0.iter().map(|(entry, &count)| (entry, count)).collect();
        let is_held = |finding: &mut Diagnostic| {
            let known = self.0.get_key_value(&Entry::of(finding)).filter(|_| may_hold(finding));
            match known.and_then(|(entry, _)| left.get_mut(entry)) {
                Some(count) if *count > 0 => *count -= 1,
                _ => return false,
            }
            true
        };
        let hidden = findings.extract_if(.., is_held).collect();
        (hidden, left.values().sum())
    }
}
