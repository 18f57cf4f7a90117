//! Follows symlinks after the real tree has been walked, in an order that does not depend on
//! threads, and makes one real file one skill.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::{Location, path};

use super::{Folder, Found, LocationRank, Miss, Probe, SourceFile, Walker};
use crate::config::Config;
use crate::{Diagnostic, disk, rules};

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
            .map(|(parent, name)| {
                let link = path::child(&parent.path, &name);
                let Some(real) = second_name_of(walker, &located, &parent, &link) else {
                    return resolve(walker, probe, &parent, link);
                };
                walker.note_link(link, real);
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
    (parent.in_location && parent.target.is_none() && !walker.wants(link)).then_some(())?;
    let text = disk::under(&walker.tree.base, link).read_link().ok()?;
    // A `..` after a name would depend on whether that name is a link.
    let text = text.to_str().filter(|text| !text.trim_start_matches("../").contains(".."))?;
    path::join(&parent.path, text)
        .filter(|real| located.contains(real) && !path::is_within(&parent.path, real))
}

fn resolve(walker: &Walker<'_>, probe: &Probe<'_>, parent: &Folder, link_path: String) -> Lead {
    let mut folder = walker.child(parent, link_path);
    let is_wanted = walker.wants(&folder.path);
    let mut link = folder.disk_path(&walker.tree);
    if !is_wanted && !folder.in_location {
        // Of the folder above a location, only that location is followed.
        let Some(rest) = way_to_location(&walker.project.config, &folder.path, &link) else {
            return Lead::Nothing;
        };
        link.push(rest);
        folder = walker.child(&folder, path::child(&folder.path, rest));
    }
    let fault = |rule, message, help| {
        Lead::Fault(walker.report(rule, &folder.path, message).help(help).into())
    };
    let (target, kind) = match dunce::canonicalize(&link)
        .and_then(|target| Ok((target.metadata()?.file_type(), target)))
    {
        Ok((kind, target)) => (target, kind),
        Err(error) => {
            walker.memory.inspect(|memory| memory.wait_for_anything());
            return fault(
                &rules::DANGLING_LINK,
                format!("the link leads nowhere: {error}"),
                "mend or delete it",
            );
        }
    };
    if is_wanted && !kind.is_file() {
        return Lead::Fault(walker.not_a_file(&folder.path).into());
    }
    if !is_wanted && (!kind.is_dir() || parent.disk_path(&walker.tree).starts_with(&target)) {
        return Lead::Nothing;
    }
    let real = disk::relative(&walker.tree.base, &target);
    let reached = match &real {
        Some(real) if kind.is_dir() => probe.folder(real).map(Some),
        Some(real) => probe.reach(real).map(|_| None),
        None => Err(Miss::OutsideRoot),
    };
    let entered = match reached {
        Ok(entered) => entered,
        Err(_) if !walker.tree.is_project() => None,
        Err(Miss::Barred { is_installed: true, .. }) if walker.agent_folder.is_some() => {
            folder.agents_only = true;
            None
        }
        Err(miss @ Miss::Barred { is_installed: true, .. }) => {
            let mut note = walker.report(
                &rules::UNFOLLOWED_LINK,
                &folder.path,
                format!("the link is followed for agents only: {miss}"),
            );
            note.severity = skillmap_abi::Severity::Note;
            return Lead::Fault(note.help("copy the skill here to have it in the manifest").into());
        }
        Err(Miss::Barred { .. }) => return Lead::Nothing,
        Err(Miss::OutsideRoot) => {
            let help = "copy the skill here, or pass its folder with `--dir`";
            return fault(
                &rules::UNFOLLOWED_LINK,
                "the link leaves the root, so it was not followed".into(),
                help,
            );
        }
        Err(miss) => {
            return fault(
                &rules::UNREADABLE_FOLDER,
                format!("cannot follow the link: {miss}"),
                "mend its permissions",
            );
        }
    };
    if let Some(real) = real {
        walker.note_link(folder.path.clone(), real);
    }
    if is_wanted {
        return Lead::File(walker.candidate(&folder, folder.path.clone(), Some(target)));
    }
    // The walk reaches these files in a location by their own paths, and those give the ids.
    if entered.as_ref().is_some_and(|real| real.in_location) {
        return Lead::Nothing;
    }
    folder.redirect(&target, entered.as_deref());
    Lead::Folder(folder, target)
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
