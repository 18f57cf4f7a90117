//! Follows symlinks after the real tree has been walked, in an order that does not depend on
//! threads, and makes one real file one skill.

use std::ffi::OsString;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::{Location, path};

use super::{Beside, Folder, Found, LocationRank, Miss, Probe, SourceFile, Walker};
use crate::config::Config;
use crate::fs::credentials::has_credential_name;
use crate::fs::links::route;
use crate::{Diagnostic, disk, rules};

/// A link that the walk has come upon and not yet followed.
pub(super) struct Pending {
    pub(super) parent: Folder,
    pub(super) path: String,
    pub(super) beside: Beside,
}

impl Pending {
    fn name(&self) -> &str {
        path::file_name(&self.path)
    }
}

/// What a link turned out to be.
enum Lead {
    Nothing,
    Fault(Box<Diagnostic>),
    File(Arc<SourceFile>),
    Folder(Folder, PathBuf),
}

pub(super) fn follow(walker: &Walker<'_>, probe: &Probe<'_>, found: &mut Found) {
    let config = &walker.project.config;
    let mut best: FxHashMap<OsString, (bool, LocationRank)> = FxHashMap::default();
    let mut located = FxHashSet::default();
    while !found.links.is_empty() {
        located.extend(found.located.drain(..));
        let links = std::mem::take(&mut found.links);
        let leads: Vec<_> = links
            .into_par_iter()
            .map(|link| {
                if let Some(memory) = walker.memory {
                    memory.depend_on(&link.parent.disk_path(&walker.tree).join(link.name()));
                }
                let Some(real) = second_name_of(walker, &located, &link.parent, &link.path) else {
                    return resolve(walker, probe, link).unwrap_or_else(Lead::Fault);
                };
                walker.note_link(link.path, real);
                Lead::Nothing
            })
            .collect();
        let mut folders = Vec::new();
        for lead in leads {
            match lead {
                Lead::Nothing => {}
                Lead::Fault(diagnostic) => found.diagnostics.push(*diagnostic),
                Lead::File(file) => found.candidates.push(file),
                Lead::Folder(folder, target) => {
                    let rank =
                        LocationRank::of(Location::around(&folder.path, &config.locations), config);
                    folders.push(((folder.agents_only, rank), folder, target));
                }
            }
        }
        folders.sort_by(|a, b| (&a.0, &a.1.path).cmp(&(&b.0, &b.1.path)));
        // A target is walked again only for a better link, so cycles end.
        folders.retain(|(rank, _, target)| {
            let is_better = best.get(target.as_os_str()).is_none_or(|known| rank < known);
            if is_better {
                best.insert(target.clone().into(), rank.clone());
            }
            is_better
        });
        found.absorb(
            &mut walker.descend(folders.into_iter().map(|(_, folder, _)| folder).collect()),
        );
    }
}

/// The usual link, from one client's location to a skill in another's, takes one system call: the
/// walk has entered its target by that very path, and so has shown that no other link is on the way.
fn second_name_of(
    walker: &Walker<'_>,
    located: &FxHashSet<String>,
    parent: &Folder,
    link: &str,
) -> Option<String> {
    if !parent.in_location || parent.target.is_some() || walker.wants(link) {
        return None;
    }
    let text = disk::under(&walker.tree.base, link).read_link().ok()?;
    // A `..` after a name would depend on whether that name is a link.
    let text = text.to_str().filter(|text| !text.trim_start_matches("../").contains(".."))?;
    path::join(&parent.path, text)
        .filter(|real| located.contains(real) && !path::is_within(&parent.path, real))
}

fn resolve(walker: &Walker<'_>, probe: &Probe<'_>, link: Pending) -> Result<Lead, Box<Diagnostic>> {
    let is_wanted = walker.wants(&link.path);
    let mut folder = walker.child(&link.parent, link.path, None);
    let mut absolute = folder.disk_path(&walker.tree);
    if !is_wanted && !folder.in_location {
        // Of a linked folder above a location, such as `.claude`, only that location is followed.
        if let Some(memory) = walker.memory {
            memory.depend_on_contents(&absolute);
        }
        let Some(rest) = way_to_location(&walker.project.config, &folder.path, &absolute) else {
            return Ok(Lead::Nothing);
        };
        absolute.push(rest);
        folder = walker.child(&folder, path::child(&folder.path, rest), None);
    }
    let Some((target, kind)) = find_target(walker, &folder.path, &absolute)? else {
        return Ok(Lead::Nothing);
    };
    if is_wanted {
        check_source_file(walker, &folder.path, &target, kind)?;
    } else if !kind.is_dir() || link.parent.disk_path(&walker.tree).starts_with(&target) {
        return Ok(Lead::Nothing);
    }

    let real = disk::relative(&walker.tree.base, &target);
    let reached = match &real {
        Some(real) if kind.is_dir() => probe.folder(real).map(Some),
        Some(real) => probe.reach(real).map(|_| None),
        None => Err(Miss::OutsideRoot),
    };
    let entered = match reached {
        Ok(entered) => entered,
        // A user's own folder may link to anywhere.
        Err(_) if !walker.tree.is_project() => None,
        Err(Miss::Barred { is_installed: true, .. }) if walker.agent_folder.is_some() => {
            folder.agents_only = true;
            None
        }
        Err(Miss::Barred { is_installed: false, .. }) => return Ok(Lead::Nothing),
        Err(miss) => return Err(not_followed(walker, &folder.path, &miss).into()),
    };
    if let Some(real) = real {
        walker.note_link(folder.path.clone(), real);
    }
    if is_wanted {
        let file = walker.candidate(&folder, folder.path.clone(), link.beside);
        return Ok(Lead::File(SourceFile { target: Some(target), ..file }.into()));
    }
    // The walk reaches the files of a location by their own paths, and those give the ids.
    if entered.as_ref().is_some_and(|real| real.in_location && real.skipped.is_none()) {
        return Ok(Lead::Nothing);
    }
    folder.redirect(&target, entered.as_deref());
    Ok(Lead::Folder(folder, target))
}

/// Where a link leads and what is there. `None` if git has left that out of this checkout.
fn find_target(
    walker: &Walker<'_>,
    link: &str,
    absolute: &Path,
) -> Result<Option<(PathBuf, FileType)>, Box<Diagnostic>> {
    let found = dunce::canonicalize(absolute).and_then(|target| {
        let kind = target.metadata()?.file_type();
        Ok((target, kind))
    });
    let is_left_out = || {
        let repository = walker.partial_repository();
        repository.is_some_and(|repository| repository.leaves_out(&route(absolute).end))
    };
    match found {
        Ok(found) => Ok(Some(found)),
        Err(_) if is_left_out() => Ok(None),
        Err(error) => {
            let message = format!("the link leads nowhere: {error}");
            Err(walker.report(&rules::DANGLING_LINK, link, message).help("fix or delete it").into())
        }
    }
}

/// A link must not make a scanner read something under the name of a source file.
fn check_source_file(
    walker: &Walker<'_>,
    link: &str,
    target: &Path,
    kind: FileType,
) -> Result<(), Box<Diagnostic>> {
    if !kind.is_file() {
        return Err(walker.not_a_file(link).into());
    }
    if has_credential_name(&target.file_name().unwrap_or_default().to_string_lossy(), false) {
        let message = "the link leads to a credential file, so it was not followed";
        return Err(walker.report(&rules::UNFOLLOWED_LINK, link, message).help("delete it").into());
    }
    Ok(())
}

fn not_followed(walker: &Walker<'_>, link: &str, miss: &Miss) -> Diagnostic {
    match miss {
        Miss::Barred { .. } => {
            let message = format!("the link is followed for agents only: {miss}");
            let mut note = walker.report(&rules::UNFOLLOWED_LINK, link, message);
            note.severity = skillmap_abi::Severity::Note;
            note.help("copy the skill here to have it in the manifest")
        }
        Miss::OutsideRoot => {
            let message = "the link leaves the root, so it was not followed";
            let help = "copy the skill here, or pass its folder with `--dir`";
            walker.report(&rules::UNFOLLOWED_LINK, link, message).help(help)
        }
        Miss::Absent | Miss::LeftOut | Miss::Unreadable(_) => {
            let message = format!("cannot follow the link: {miss}");
            walker.report(&rules::UNREADABLE_FOLDER, link, message).help("fix its permissions")
        }
    }
}

/// The rest of the way from a link to a location below it, if there is one.
fn way_to_location<'a>(config: &'a Config, link_path: &str, link: &Path) -> Option<&'a str> {
    let named = config.locations.iter().flat_map(|location| {
        let splits = location
            .match_indices('/')
            .map(|(slash, _)| (&location[..slash], &location[slash + 1..]));
        splits.filter(|(head, _)| path::above(link_path, head).is_some()).map(|(_, rest)| rest)
    });
    let of_client = path::file_name(link_path).starts_with('.').then_some("skills");
    // A known client's folder that dangles deserves its warning.
    named
        .clone()
        .chain(of_client)
        .find(|rest| link.join(rest).is_dir())
        .or_else(|| named.clone().find(|rest| *rest == "skills" && !link.exists()))
}

pub(super) fn keep_one_per_real_file(candidates: &mut Vec<Arc<SourceFile>>, config: &Config) {
    let trees: Vec<_> =
        candidates.chunk_by(|a, b| a.tree.order == b.tree.order).map(|run| &run[0].tree).collect();
    let trees_overlap = trees
        .iter()
        .any(|a| trees.iter().any(|b| a.order != b.order && a.base.starts_with(&b.base)));
    if !trees_overlap && candidates.iter().all(|file| file.target.is_none()) {
        return;
    }
    candidates.par_sort_by_cached_key(|file| {
        let rank = LocationRank::of(file.location(config), config);
        let is_real_in_location = file.target.is_none() && rank != LocationRank::None;
        let tree = (file.tree.origin, file.tree.order);
        (
            file.agents_only,
            !is_real_in_location,
            tree,
            rank,
            file.target.is_some(),
            file.path.clone(),
        )
    });
    let mut seen = FxHashSet::default();
    candidates.retain(|file| seen.insert(file.real_path().into_os_string()));
}
