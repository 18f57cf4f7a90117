//! Applies the fixes that diagnostics carry, and leaves every other byte as it was.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use rayon::prelude::*;
use skillmap_abi::{Edit, decode};
use xxhash_rust::xxh3::xxh3_128;

use crate::fs::{atomic, disk};
use crate::model::{Diagnostic, Fix, rules};

/// Takes the fixes off the diagnostics of read-only files. Renaming a new file over one would
/// succeed, and undo what its owner asked for.
pub(super) fn withdraw_from_read_only(root: &Path, diagnostics: &mut [Diagnostic]) {
    diagnostics.par_iter_mut().filter(|diagnostic| diagnostic.fix.is_some()).for_each(
        |diagnostic| {
            let metadata = root.join(&diagnostic.path).metadata();
            if metadata.is_ok_and(|metadata| metadata.permissions().readonly()) {
                diagnostic.fix = None;
                if let Some(help) = &mut diagnostic.help {
                    help.push_str(" (`--fix` leaves a read-only file alone)");
                }
            }
        },
    );
}

/// What one round of fixing did.
#[derive(Default)]
pub struct FixReport {
    /// How many diagnostics were fixed.
    pub fixed: usize,
    /// A diagnostic for each file that could not be written.
    pub failures: Vec<Diagnostic>,
}

/// Applies the fixes among `diagnostics`, which are sorted by path.
pub fn apply_fixes(root: &Path, diagnostics: &[Diagnostic]) -> FixReport {
    let mut report = FixReport::default();
    for group in diagnostics.chunk_by(|a, b| a.path == b.path) {
        let fixes = fixes_of(group);
        if fixes.is_empty() {
            continue;
        }
        match fix_file(&root.join(&group[0].path), &fixes) {
            Ok(count) => report.fixed += count,
            Err(error) => report.failures.push(Diagnostic::new(
                &rules::UNSAFE_WRITE,
                &group[0].path,
                format!("cannot write the fix: {error}"),
            )),
        }
    }
    report
}

/// A file before and after one round of fixes.
pub struct FixPreview {
    /// Relative to the root.
    pub path: String,
    /// Its text now.
    pub old: String,
    /// Its text once it is fixed.
    pub new: String,
}

/// What [`apply_fixes`] would change.
pub fn preview_fixes(root: &Path, diagnostics: &[Diagnostic]) -> Vec<FixPreview> {
    let preview = |group: &[Diagnostic]| {
        let fixes = fixes_of(group);
        let path = group.first().filter(|_| !fixes.is_empty())?.path.clone();
        let bytes = disk::read(&root.join(&path)).ok()?;
        let new = decode(&fixed(&bytes, &fixes).0)?.into_owned();
        Some(FixPreview { path, old: decode(&bytes)?.into_owned(), new })
    };
    diagnostics.chunk_by(|a, b| a.path == b.path).filter_map(preview).collect()
}

fn fixes_of(diagnostics: &[Diagnostic]) -> Vec<&Fix> {
    diagnostics.iter().filter_map(|diagnostic| diagnostic.fix.as_deref()).collect()
}

fn fix_file(file: &Path, fixes: &[&Fix]) -> io::Result<usize> {
    // Writing to the real file keeps a link a link.
    let file = dunce::canonicalize(file)?;
    let _lock = file.parent().and_then(atomic::lock);
    let bytes = disk::read(&file)?;
    let (fixed, count) = fixed(&bytes, fixes);
    if count > 0 {
        atomic::replace(&file, &fixed)?;
    }
    Ok(count)
}

/// Passes over a fix that overlaps an earlier one, or whose file has changed since the scan.
fn fixed(bytes: &[u8], fixes: &[&Fix]) -> (Vec<u8>, usize) {
    let mut text = decode(bytes).unwrap_or_default().into_owned();
    let text_hash = xxh3_128(text.as_bytes());
    let (mut edits, mut count) = (Vec::<&Edit>::new(), 0);
    for fix in fixes.iter().filter(|fix| fix.text_hash == text_hash) {
        let before = edits.len();
        let is_clear = fix.edits.iter().all(|edit| {
            let is_clear =
                edits.iter().all(|other| other.end <= edit.start || edit.end <= other.start);
            edits.push(edit);
            is_clear
        });
        if is_clear { count += 1 } else { edits.truncate(before) }
    }
    edits.sort_by_key(|edit| (edit.start, edit.end));
    edits.iter().rev().for_each(|edit| text.replace_range(edit.start..edit.end, &edit.text));

    let (encoding, mark_length) = Encoding::for_bom(bytes).unzip();
    let mut out = bytes[..mark_length.unwrap_or(0)].to_vec();
    match encoding {
        // encoding_rs decodes UTF-16 but does not encode it.
        Some(encoding) if encoding == UTF_16LE => {
            out.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
        }
        Some(encoding) if encoding == UTF_16BE => {
            out.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
        }
        _ => out.extend(text.bytes()),
    }
    (out, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fix(text: &str, start: usize, end: usize) -> Fix {
        Fix::new(text, vec![Edit { start, end, text: "é".into() }]).unwrap()
    }

    #[test]
    fn overlapping_and_outdated_fixes_are_passed_over() {
        let fixes =
            [&fix("abcd", 0, 2), &fix("abcd", 1, 3), &fix("older", 2, 3), &fix("abcd", 3, 4)];
        assert_eq!(fixed(b"abcd", &fixes), ("écé".into(), 2));
    }

    #[test]
    fn the_encoding_is_kept() {
        assert_eq!(fixed(b"\xFE\xFF\0a\0b", &[&fix("ab", 1, 2)]).0, b"\xFE\xFF\0a\0\xE9");
        assert_eq!(fixed(b"\xEF\xBB\xBFab", &[&fix("ab", 1, 2)]).0, "\u{FEFF}aé".as_bytes());
    }
}
