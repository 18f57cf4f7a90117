//! The one walk that all scanners share. It finds the files that some scanner wants, and reads
//! none of them.

mod focus;
mod folder;
mod hidden;
mod links;
mod listing;
mod probe;
mod tree;

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rayon::Scope;
use skillmap_abi::{Location, path};

pub use self::focus::Focus;
use self::focus::Pruning;
pub(crate) use self::folder::{Barrier, Folder, is_never_entered};
use self::listing::Entry;
pub(crate) use self::listing::Listing;
pub(crate) use self::probe::{Miss, Probe};
pub(crate) use self::tree::{LocationRank, SourceFile, Tree};
use crate::disk::{Anchor, FileKind};
use crate::host::Host;
use crate::{Diagnostic, Memory, Project, Request, config, rules};

/// The walk of one tree.
pub(crate) struct Walker<'a> {
    pub(crate) project: &'a Project,
    pub(crate) tree: Arc<Tree>,
    /// The working folder, in the agent view.
    agent_folder: Option<&'a str>,
    pruning: Option<Pruning<'a>>,
    memory: Option<&'a Memory>,
    /// Each link that was followed to somewhere in the tree, and that place.
    links: Mutex<Vec<(String, String)>>,
}

/// What a walk came upon, in no order.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) candidates: Vec<Arc<SourceFile>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    packages: Vec<String>,
    links: Vec<(Folder, Box<str>)>,
    /// The folders in locations that the walk entered by their real paths.
    located: Vec<String>,
}

impl Found {
    fn absorb(&mut self, other: &mut Self) {
        self.candidates.append(&mut other.candidates);
        self.diagnostics.append(&mut other.diagnostics);
        self.packages.append(&mut other.packages);
        self.links.append(&mut other.links);
        self.located.append(&mut other.located);
    }
}

/// What the tasks of one descent have in common.
#[derive(Default)]
struct Shared {
    found: Mutex<Found>,
    /// The tasks that no thread has taken yet.
    waiting: AtomicUsize,
}

/// Walks each tree, and keeps one candidate for each real file. Gives a host for each tree.
pub(crate) fn walk<'a>(walkers: &'a [Walker<'a>]) -> (Found, Vec<Host<'a>>) {
    let mut all = Found::default();
    let mut hosts = Vec::new();
    for walker in walkers {
        let mut found = walker.descend(vec![Folder::top(&walker.tree)]);
        let packages = std::mem::take(&mut found.packages);
        let host = Host::new(walker, walker.pruning.is_none().then_some(packages));
        links::follow(walker, &host.probe, &mut found);
        all.absorb(&mut found);
        hosts.push(host);
    }
    if let Some(walker) = walkers.first() {
        links::keep_one_per_real_file(&mut all.candidates, &walker.project.config);
    }
    (all, hosts)
}

impl<'a> Walker<'a> {
    pub(crate) fn new(
        project: &'a Project,
        tree: Arc<Tree>,
        request: &'a Request,
        memory: Option<&'a Memory>,
    ) -> Self {
        Self {
            project,
            tree,
            agent_folder: request.agent.as_ref().map(|agent| agent.working_folder.as_str()),
            pruning: None,
            memory,
            links: Mutex::default(),
        }
    }

    /// The same walk, entering no more of the project than `part` needs.
    pub(crate) fn within(self, part: Option<&'a Focus>) -> Self {
        let part = part.filter(|_| self.tree.is_project());
        Self { pruning: part.and_then(|part| Pruning::new(part, self.project)), ..self }
    }

    pub(crate) fn is_pruned(&self) -> bool {
        self.pruning.is_some()
    }

    pub(crate) fn has_link_out_of_part(&self) -> bool {
        let is_outside =
            |target: &str| self.pruning.as_ref().is_some_and(|part| !part.enters(target));
        self.links().iter().any(|(_, target)| is_outside(target))
    }

    /// The folders with a `package.json`, for a host whose own walk was pruned.
    pub(crate) fn all_packages(&self) -> Vec<String> {
        let (tree, links) = (self.tree.clone(), Mutex::default());
        let whole = Self { tree, agent_folder: None, pruning: None, links, ..*self };
        whole.descend(vec![Folder::top(&self.tree)]).packages
    }

    pub(crate) fn links(&self) -> std::sync::MutexGuard<'_, Vec<(String, String)>> {
        self.links.lock().expect("no panic under the lock")
    }

    fn note_link(&self, link: String, real: String) {
        if self.tree.is_project() {
            self.links().push((link, real));
        }
    }

    /// Walks from `tops`, collecting links without following them.
    fn descend(&self, tops: Vec<Folder>) -> Found {
        let shared = Shared::default();
        rayon::scope(|scope| self.visit_all(scope, tops, &shared));
        shared.found.into_inner().expect("no panic under the lock")
    }

    /// Works through a stack of folders, and gives half away whenever no task is waiting. A task
    /// for each folder would have the threads queue up on the scope's counter.
    fn visit_all<'s>(&'s self, scope: &Scope<'s>, mut stack: Vec<Folder>, shared: &'s Shared) {
        let (mut found, mut anchor) = (Found::default(), Anchor::default());
        while let Some(folder) = stack.pop() {
            self.visit(&mut anchor, folder, &mut stack, &mut found);
            if stack.len() > 1 && shared.waiting.load(Relaxed) + 1 < rayon::current_num_threads() {
                let nearer_the_top = stack.drain(..stack.len() / 2).collect();
                shared.waiting.fetch_add(1, Relaxed);
                scope.spawn(move |scope| {
                    shared.waiting.fetch_sub(1, Relaxed);
                    self.visit_all(scope, nearer_the_top, shared);
                });
            }
        }
        shared.found.lock().expect("no panic under the lock").absorb(&mut found);
    }

    fn visit(
        &self,
        anchor: &mut Anchor,
        mut folder: Folder,
        stack: &mut Vec<Folder>,
        found: &mut Found,
    ) {
        let listing = match self.enter(anchor, &mut folder) {
            Ok(listing) => listing,
            Err(error) => {
                let message = format!("cannot list the folder: {error}");
                let help = "mend its permissions, or add it to `exclude` in skills.toml";
                return found.diagnostics.push(
                    self.report(&rules::UNREADABLE_FOLDER, &folder.path, message).help(help),
                );
            }
        };
        if listing.is_worktree && !folder.path.is_empty() {
            return;
        }
        if listing.has_package && folder.is_plain() {
            found.packages.push(folder.path.clone());
        }
        if listing.has_config
            && !folder.path.is_empty()
            && folder.is_plain()
            && self.tree.is_project()
        {
            let file = path::child(&folder.path, config::FILE_NAME);
            if self.barrier(&folder, &file, false).is_none() {
                let nested = self.report(
                    &rules::NESTED_CONFIG,
                    &file,
                    "only the root's skills.toml is applied",
                );
                found
                    .diagnostics
                    .push(nested.help("move its settings to the root's, and delete it"));
            }
        }
        for entry in &listing.entries {
            self.consider(&folder, entry, stack, found);
        }
        if folder.in_location && folder.is_plain() {
            found.located.push(folder.path);
        }
    }

    fn consider(&self, folder: &Folder, entry: &Entry, stack: &mut Vec<Folder>, found: &mut Found) {
        let path = path::child(&folder.path, &entry.name);
        let is_folder = entry.kind == FileKind::Folder;
        let is_wanted = entry.may_match && self.wants(&path);
        if (!is_wanted && matches!(entry.kind, FileKind::File | FileKind::Special))
            || (entry.kind != FileKind::File
                && self
                    .pruning
                    .as_ref()
                    .is_some_and(|pruning| !is_wanted && !pruning.enters(&path)))
        {
            return;
        }
        // Of an ignored dot-folder, only the location is walked.
        if folder.agents_only && !folder.in_location && self.location_at(&path).is_none() {
            return;
        }
        let installed;
        let folder = match self.barrier(folder, &path, is_folder) {
            None => folder,
            Some(Barrier::Ignored(hit))
                if self.is_installed(folder, &path, hit.rule.is_blanket()) =>
            {
                if self.agent_folder.is_none() {
                    return;
                }
                installed = folder.for_agents_only();
                &installed
            }
            Some(Barrier::Ignored(hit))
                if folder.in_location && (is_wanted || self.holds_skill(folder, &path)) =>
            {
                let note = self.report(&rules::IGNORED_SKILL, &path, format!("ignored by {hit}"));
                let help = format!("to keep it, add `!{}` to a .gitignore beside it", entry.name);
                return found.diagnostics.push(note.help(help));
            }
            Some(Barrier::Output) => return found.diagnostics.extend(self.strays_in_output(&path)),
            Some(_) => return,
        };
        if !entry.is_utf8 {
            let fault = self.report(
                &rules::NON_UTF8_PATH,
                &path,
                "the name is not UTF-8, so it was not read",
            );
            return found.diagnostics.push(fault.help("rename it"));
        }
        if is_wanted && matches!(entry.kind, FileKind::Folder | FileKind::Special) {
            found.diagnostics.push(self.not_a_file(&path));
        }
        match entry.kind {
            FileKind::File => found.candidates.push(self.candidate(folder, path, None)),
            FileKind::Folder => stack.push(self.child(folder, path)),
            FileKind::Link => found.links.push((folder.clone(), entry.name.clone())),
            FileKind::Special => {}
        }
    }

    fn location_at<'p>(&self, folder: &'p str) -> Option<Location<'p>> {
        Location::at(folder, &self.project.config.locations)
    }

    fn wants(&self, file: &str) -> bool {
        let file = self.tree.glob_path(file);
        self.project.scanners.iter().any(|scanner| scanner.wants(&file))
    }

    fn candidate(&self, folder: &Folder, path: String, target: Option<PathBuf>) -> Arc<SourceFile> {
        let target = target.or_else(|| folder.linked_path(&path));
        Arc::new(SourceFile {
            tree: self.tree.clone(),
            path,
            target,
            package: folder.package,
            agents_only: folder.agents_only,
        })
    }

    fn not_a_file(&self, path: &str) -> Diagnostic {
        self.report(&rules::NOT_A_FILE, path, "this is not a regular file")
            .help("rename or delete it")
    }

    pub(crate) fn report(
        &self,
        rule: &'static skillmap_abi::Rule,
        path: &str,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::new(rule, self.tree.label(path), message)
    }
}
