//! The processes that skillmap is measured against: the least that the work could cost.

use std::ffi::OsStr;
use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use clap::ValueEnum;
use rayon::prelude::*;
use rustix::fs::{FileType, Mode, OFlags, RawDir};
use skillmap_workspace::{format_skill_catalog, load_skills};

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Role {
    /// The same walk and reads, with no ignore rules and no parsing.
    Floor,
    /// The floor, and a bare tree-sitter parse of each TypeScript source.
    Parse,
    /// A program that uses the Rust API.
    Api,
}

thread_local! {
    static PARSER: std::cell::RefCell<tree_sitter::Parser> = {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()).unwrap();
        parser.into()
    };
}

pub(crate) fn act(role: Role, root: &Path) {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().unwrap();
    match role {
        Role::Floor => walk(root, false),
        Role::Parse => walk(root, true),
        Role::Api => {
            print!("{}", format_skill_catalog(&load_skills(root).skills, &Default::default()))
        }
    }
}

fn walk(folder: &Path, parses: bool) {
    let mut folders = Vec::new();
    let mut buffer = [MaybeUninit::uninit(); 16 << 10];
    let Ok(descriptor) =
        rustix::fs::open(folder, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty())
    else {
        return;
    };
    let (mut entries, mut files) = (RawDir::new(descriptor, &mut buffer), Vec::new());
    while let Some(Ok(entry)) = entries.next() {
        let name = entry.file_name().to_bytes();
        let is_source = name.ends_with(b".contract.ts") || name == b"index.ts";
        match (entry.file_type(), name) {
            (FileType::Directory, b"." | b".." | b".git" | b"node_modules") => {}
            (FileType::Directory, _) => folders.push(folder.join(OsStr::from_bytes(name))),
            (FileType::RegularFile, b"SKILL.md" | b"package.json") => {
                files.push((folder.join(OsStr::from_bytes(name)), false))
            }
            _ if parses && is_source => files.push((folder.join(OsStr::from_bytes(name)), true)),
            _ => {}
        }
    }
    drop(entries);
    files.par_iter().for_each(|(file, is_source)| {
        let mut bytes = Vec::with_capacity(32 << 10);
        // `take` spares the `stat` and `seek` calls of a plain `read_to_end`.
        File::open(file).and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes)).unwrap();
        black_box(is_source.then(|| PARSER.with_borrow_mut(|parser| parser.parse(&bytes, None))));
    });
    folders.par_iter().for_each(|folder| walk(folder, parses));
}
