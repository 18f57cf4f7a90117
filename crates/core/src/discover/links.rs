//! Follows symlinks after the real tree has been walked, in an order that does not depend on
//! threads, and makes one real file one skill.

use std::ffi::OsString;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::{Location, path};

use super::folder::Folder;
use super::walker::Discovered;
use super::{Probe, Unreached, Walker};
use crate::fs::credentials::has_credential_name;
use crate::fs::links::route;
use crate::model::{Diagnostic, LocationRank, RelPath, Siblings, SourceFile, paths, rules};

/// A link that the walk has come upon and not yet followed.
pub(super) struct PendingLink {
    pub(super) parent: Folder,
    pub(super) path: RelPath,
    pub(super) siblings: Siblings,
}

/// What a link leads to.
enum LinkTarget {
    /// Nothing that the walk needs.
    Nothing,
    File(Arc<SourceFile>),
    /// A folder to walk under the link's path, and its real place.
    Folder(Folder, PathBuf),
}

/// Of several links to one folder, the lowest in this order gives its skills their ids.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LinkRank {
    agents_only: bool,
    location: LocationRank,
}

/// Follows the links in `found`, and then those that the linked folders hold, until none is left.
pub(super) fn follow(walker: &Walker<'_>, probe: &Probe<'_>, found: &mut Discovered) {
    let mut best_links = FxHashMap::<OsString, LinkRank>::default();
    let mut located = FxHashSet::default();
    while !found.links.is_empty() {
        located.extend(found.located.drain(..));
        let links = std::mem::take(&mut found.links).into_par_iter();
        let targets: Vec<_> = links.map(|link| resolve(walker, probe, &located, link)).collect();

        let mut folders = Vec::new();
        for target in targets {
            match target {
                Ok(LinkTarget::Nothing) => {}
                Ok(LinkTarget::File(file)) => found.files.push(file),
                Ok(LinkTarget::Folder(folder, real)) => {
                    let location = Location::around(&folder.path, walker.locations());
                    let location = LocationRank::of(location, walker.locations());
                    folders.push((
                        LinkRank { agents_only: folder.agents_only, location },
                        folder,
                        real,
                    ));
                }
                Err(diagnostic) => found.diagnostics.push(*diagnostic),
            }
        }
        folders.sort_by(|a, b| (&a.0, &a.1.path).cmp(&(&b.0, &b.1.path)));

        // A real folder is walked again only for a better link, so circles of links end.
        let mut to_walk = Vec::new();
        for (rank, folder, real) in folders {
            if best_links.get(real.as_os_str()).is_none_or(|best| rank < *best) {
                best_links.insert(real.into(), rank);
                to_walk.push(folder);
            }
        }
        found.absorb(&mut walker.descend(to_walk));
    }
}

fn resolve(
    walker: &Walker<'_>,
    probe: &Probe<'_>,
    located: &FxHashSet<RelPath>,
    link: PendingLink,
) -> Result<LinkTarget, Box<Diagnostic>> {
    if let Some(cache) = walker.options.cache {
        cache.depend_on(&link.parent.disk_path(&walker.tree).join(path::file_name(&link.path)));
    }
    if let Some(real) = second_name_of(walker, located, &link.parent, &link.path) {
        walker.note_link(link.path, real);
        return Ok(LinkTarget::Nothing);
    }
    if walker.wants(&link.path) {
        resolve_file(walker, probe, link)
    } else {
        resolve_folder(walker, probe, link)
    }
}

/// The usual link, from one client's location to a skill in another's, takes one system call: the
/// walk has entered its target by that very path, and so has shown that no other link is on the way.
fn second_name_of(
    walker: &Walker<'_>,
    located: &FxHashSet<RelPath>,
    parent: &Folder,
    link: &str,
) -> Option<RelPath> {
    if !parent.in_location || parent.target.is_some() || walker.wants(link) {
        return None;
    }
    let text = paths::under(&walker.tree.base, link).read_link().ok()?;
    // A `..` after a name would depend on whether that name is a link.
    let text = text.to_str().filter(|text| !text.trim_start_matches("../").contains(".."))?;
    RelPath::new(&path::join(&parent.path, text)?)
        .filter(|real| located.contains(real) && !path::is_within(&parent.path, real))
}

/// Resolves a link that has the name of a source file.
fn resolve_file(
    walker: &Walker<'_>,
    probe: &Probe<'_>,
    link: PendingLink,
) -> Result<LinkTarget, Box<Diagnostic>> {
    let mut file = walker.source_file(&link.parent, link.path, link.siblings);
    let Some((target, kind)) = find_target(walker, &file.path, &file.real_path())? else {
        return Ok(LinkTarget::Nothing);
    };
    check_source_file(walker, &file.path, &target, kind)?;
    match admit(walker, &file.path, &target, |real| probe.reach(real))? {
        Admission::Refused => return Ok(LinkTarget::Nothing),
        Admission::ForAgentsOnly => file.agents_only = true,
        Admission::Reached(_) | Admission::Elsewhere => {}
    }
    file.target = Some(target);
    Ok(LinkTarget::File(file.into()))
}

/// Resolves a link that may lead to a folder of skills.
fn resolve_folder(
    walker: &Walker<'_>,
    probe: &Probe<'_>,
    link: PendingLink,
) -> Result<LinkTarget, Box<Diagnostic>> {
    let mut folder = walker.child(&link.parent, link.path, None);
    if !folder.in_location {
        // Of a linked folder above a location, such as `.claude`, only that location is followed.
        let absolute = folder.disk_path(&walker.tree);
        if let Some(cache) = walker.options.cache {
            cache.depend_on_contents(&absolute);
        }
        let Some(rest) = way_to_location(walker.locations(), &folder.path, &absolute) else {
            return Ok(LinkTarget::Nothing);
        };
        folder = walker.child(&folder, folder.path.child(rest), None);
    }
    let Some((target, kind)) = find_target(walker, &folder.path, &folder.disk_path(&walker.tree))?
    else {
        return Ok(LinkTarget::Nothing);
    };
    let leads_above_itself = link.parent.disk_path(&walker.tree).starts_with(&target);
    if !kind.is_dir() || leads_above_itself {
        return Ok(LinkTarget::Nothing);
    }
    match admit(walker, &folder.path, &target, |real| probe.folder(real))? {
        Admission::Refused => return Ok(LinkTarget::Nothing),
        // The walk reaches the files of a location by their own paths, and those give the ids.
        Admission::Reached(real) if real.in_location && real.skipped.is_none() => {
            return Ok(LinkTarget::Nothing);
        }
        Admission::Reached(real) => folder.redirect(&target, Some(&real)),
        Admission::Elsewhere => folder.redirect(&target, None),
        Admission::ForAgentsOnly => {
            folder.agents_only = true;
            folder.redirect(&target, None);
        }
    }
    Ok(LinkTarget::Folder(folder, target))
}

/// Whether the walk's rules let a link lead to its target.
enum Admission<T> {
    /// The walk could reach the target by its own path too.
    Reached(T),
    /// The link lies in a user's own folder, from where it may lead anywhere.
    Elsewhere,
    /// The target is ignored or in `node_modules`, so other clones may lack it.
    ForAgentsOnly,
    /// The target is excluded.
    Refused,
}

/// `reach` asks the probe for the target's path in the tree.
fn admit<T>(
    walker: &Walker<'_>,
    link: &RelPath,
    target: &Path,
    reach: impl FnOnce(&str) -> Result<T, Unreached>,
) -> Result<Admission<T>, Box<Diagnostic>> {
    let real = RelPath::between(&walker.tree.base, target);
    let admission = match real.as_deref().map_or(Err(Unreached::OutsideRoot), reach) {
        Ok(reached) => Admission::Reached(reached),
        Err(_) if !walker.tree.is_project() => Admission::Elsewhere,
        Err(Unreached::Barred { is_installed: false, .. }) => return Ok(Admission::Refused),
        Err(Unreached::Barred { .. }) if walker.options.agent_folder.is_some() => {
            Admission::ForAgentsOnly
        }
        Err(miss) => return Err(not_followed(walker, link, &miss).into()),
    };
    if let Some(real) = real {
        walker.note_link(link.clone(), real);
    }
    Ok(admission)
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

fn not_followed(walker: &Walker<'_>, link: &str, miss: &Unreached) -> Diagnostic {
    match miss {
        Unreached::Barred { .. } => {
            let message = format!("the link is followed for agents only: {miss}");
            let mut note = walker.report(&rules::UNFOLLOWED_LINK, link, message);
            note.severity = skillmap_abi::Severity::Note;
            note.help("copy the skill here to have it in the manifest")
        }
        Unreached::OutsideRoot => {
            let message = "the link leaves the root, so it was not followed";
            let help = "copy the skill here, or pass its folder with `--dir`";
            walker.report(&rules::UNFOLLOWED_LINK, link, message).help(help)
        }
        Unreached::Absent | Unreached::LeftOut | Unreached::Unreadable(_) => {
            let message = format!("cannot follow the link: {miss}");
            walker.report(&rules::UNREADABLE_FOLDER, link, message).help("fix its permissions")
        }
    }
}

/// The rest of the way from a link to a location below it, if there is one.
fn way_to_location<'a>(locations: &'a [String], link_path: &str, link: &Path) -> Option<&'a str> {
    let named = locations.iter().flat_map(|location| {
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

/// Of the paths that reach one real file, keeps the one that should give the id.
pub(super) fn keep_one_per_real_file(files: &mut Vec<Arc<SourceFile>>, locations: &[String]) {
    let trees: Vec<_> =
        files.chunk_by(|a, b| a.tree.order == b.tree.order).map(|run| &run[0].tree).collect();
    let trees_overlap = trees
        .iter()
        .any(|a| trees.iter().any(|b| a.order != b.order && a.base.starts_with(&b.base)));
    if !trees_overlap && files.iter().all(|file| file.target.is_none()) {
        return;
    }
    files.par_sort_by_cached_key(|file| {
        let rank = LocationRank::of(file.location(locations), locations);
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
    files.retain(|file| seen.insert(file.real_path().into_os_string()));
}
