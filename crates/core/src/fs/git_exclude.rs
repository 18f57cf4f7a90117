//! Hides what `sync` makes from git, with one block of `info/exclude` for each folder.
//!
//! A `.gitignore` in the folder would be simpler, but it may be one of the user's tracked files,
//! and pi and Logician would obey it and skip the skills.

use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::git::Repository;
use super::{atomic, disk, resolve};
use crate::model::paths;

/// The working tree and the folder follow, as in `worktrees/fix:/.claude/skills/`.
const OPENING: &str = "# skillmap sync rewrites this block: ";
const CLOSING: &str = "# end of skillmap sync";

/// A line with its line end, and the key of the block that it belongs to, if any.
struct Line<'a> {
    bytes: &'a [u8],
    block: Option<&'a str>,
}

fn lines(bytes: &[u8]) -> Vec<Line<'_>> {
    let raw = bytes.split_inclusive(|&byte| byte == b'\n');
    let mut lines: Vec<_> = raw.map(|bytes| Line { bytes, block: None }).collect();
    let mut open = None;
    for number in 0..lines.len() {
        let text = lines[number].bytes.trim_ascii_end();
        if let Some(key) = text.strip_prefix(OPENING.as_bytes()) {
            open = str::from_utf8(key).ok().map(|key| (number, key));
        } else if text == CLOSING.as_bytes()
            && let Some((first, key)) = open.take()
        {
            let prefix = key.split_once(':').map_or(key, |(_, prefix)| prefix);
            for (at, line) in (first..).zip(&mut lines[first..=number]) {
                let pattern = line.bytes.strip_prefix(b"!").unwrap_or(line.bytes);
                // A line for another folder is the user's, even inside the block.
                if at == first || at == number || pattern.starts_with(prefix.as_bytes()) {
                    line.block = Some(key);
                }
            }
        }
    }
    lines
}

/// `bytes` with an empty line for each line of a block, so that the others keep their numbers.
pub(super) fn blank_blocks(bytes: &[u8]) -> Vec<u8> {
    let kept = lines(bytes).into_iter();
    kept.map(|line| if line.block.is_some() { b"\n" } else { line.bytes })
        .collect::<Vec<_>>()
        .concat()
}

/// The entries of one folder, by name.
#[derive(Default)]
pub struct Entries<'a> {
    /// Ignored only while they are links. Git overwrites and deletes what it ignores, so a folder
    /// that somebody puts in a link's place must show at once.
    pub links: Vec<&'a str>,
    /// Patterns that are ignored whatever they match.
    pub others: Vec<&'a str>,
    /// The user's own, which another working tree's block must not hide.
    pub foreign: Vec<&'a str>,
}

/// Makes git ignore exactly these entries of `folder`. Outside a repository it does nothing.
pub fn set(folder: &Path, entries: &Entries<'_>) -> io::Result<()> {
    let Some(repository) = Repository::around(folder) else { return Ok(()) };
    let relative = paths::relative(&repository.top, folder).ok_or(io::ErrorKind::InvalidData)?;
    let prefix = format!("/{}/", escape(&relative));
    let key = format!("{}:{prefix}", repository.worktree());

    // Linked working trees share the file.
    let _lock = atomic::lock(&repository.common_dir);
    let file = resolve(&repository.exclude_file());
    let old = match disk::read(&file) {
        Err(error) if disk::is_absent(&error) => Vec::new(),
        other => other?,
    };
    let lines = lines(&old);
    let of_others = lines.iter().filter(|line| line.block.is_some_and(|block| block != key));
    let of_others: FxHashSet<_> = of_others.map(|line| line.bytes.trim_ascii_end()).collect();
    let others_have = |sign: &str, name: &str| {
        !of_others.is_empty() && of_others.contains(format!("{sign}{prefix}{name}").as_bytes())
    };
    let is_hidden_as_folder =
        |name: &&&str| others_have("", name) && !others_have("!", &format!("{name}/"));
    let shown: Vec<_> = entries.foreign.iter().filter(is_hidden_as_folder).collect();
    let must_be_last = !shown.is_empty();

    let mut block = String::new();
    // Better a copy that shows in `git status` than another tree's own skill that does not.
    let hidden = entries.others.iter().filter(|name| !others_have("!", name));
    hidden.chain(&entries.links).for_each(|name| block.extend([&prefix, *name, "\n"]));
    // To git, a junction is a folder.
    let links = entries.links.iter().filter(|_| !cfg!(windows));
    links.for_each(|name| block.extend(["!", &prefix, name, "/\n"]));
    shown.into_iter().for_each(|name| block.extend(["!", &prefix, name, "\n"]));
    if !block.is_empty() {
        block = format!("{OPENING}{key}\n{block}{CLOSING}\n");
    }
    let new = with_block(&lines, &key, block, must_be_last, &repository.common_dir);
    if new == old {
        return Ok(());
    }
    std::fs::create_dir_all(file.parent().unwrap_or(&file))?;
    atomic::replace(&file, &new)
}

/// Puts `block` where the old one of that key stood, or last if there was none or it must be last.
/// Drops the blocks of deleted working trees.
fn with_block(
    old: &[Line<'_>],
    key: &str,
    mut block: String,
    must_be_last: bool,
    common_dir: &Path,
) -> Vec<u8> {
    let mut new = Vec::new();
    for run in old.chunk_by(|a, b| a.block == b.block) {
        let worktree = run[0].block.and_then(|key| key.split(':').next());
        if run[0].block == Some(key) {
            if !must_be_last {
                new.append(&mut std::mem::take(&mut block).into_bytes());
            }
        } else if worktree.is_none_or(|worktree| common_dir.join(worktree).exists()) {
            run.iter().for_each(|line| new.extend(line.bytes));
        }
    }
    if !block.is_empty() && !new.is_empty() && !new.ends_with(b"\n") {
        new.push(b'\n');
    }
    new.extend(block.bytes());
    new
}

fn escape(path: &str) -> String {
    let mut pattern = String::new();
    for character in path.chars() {
        match character {
            '\\' | '*' | '?' | '[' => pattern.extend(['\\', character]),
            // A pattern cannot hold a line end.
            '\n' | '\r' => pattern.push('?'),
            _ => pattern.push(character),
        }
    }
    pattern
}
