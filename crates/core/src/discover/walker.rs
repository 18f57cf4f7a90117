//! Lists the folders of one tree in parallel, and collects the files that scanners want.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rayon::Scope;
use skillmap_abi::Location;

use super::focus::Pruning;
use super::folder::Folder;
use super::links::PendingLink;
use super::{FileFilter, Focus, WalkCache};
use crate::config;
use crate::config::Config;
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::git::Repository;
use crate::model::{Diagnostic, FollowedLink, RelPath, Siblings, SourceFile, Tree, paths, rules};

/// What every walk of a project has in common.
pub(crate) struct WalkSettings<'a> {
    /// Diagnostics give their paths from here.
    pub(crate) root: &'a Path,
    pub(crate) config: &'a Config,
    /// One for each scanner.
    pub(crate) filters: Vec<&'a FileFilter>,
}

impl WalkSettings<'_> {
    pub(crate) fn includes_dependencies(&self) -> bool {
        self.config.dependencies.patterns().next().is_some()
    }
}

/// What differs from one scan to the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct WalkOptions<'a> {
    /// The working folder in the agent view, and `None` in the project view.
    pub(crate) agent_folder: Option<&'a RelPath>,
    /// Lets the walk skip the parts of the project that cannot matter.
    pub(crate) focus: Option<&'a Focus>,
    pub(crate) cache: Option<&'a WalkCache>,
    /// Counts the source files found.
    pub(crate) progress: Option<&'a AtomicUsize>,
}

/// The walk of one tree.
pub(crate) struct Walker<'a> {
    pub(crate) settings: &'a WalkSettings<'a>,
    pub(crate) options: WalkOptions<'a>,
    pub(crate) tree: Arc<Tree>,
    pub(super) pruning: Option<Pruning<'a>>,
    trace: Mutex<WalkTrace>,
    partial_repository: OnceLock<Option<Arc<Repository>>>,
}

/// What a walk met on its way, besides source files.
#[derive(Default)]
pub(crate) struct WalkTrace {
    pub(crate) links: Vec<FollowedLink>,
    /// The locations that it entered by their real paths.
    pub(crate) location_folders: Vec<RelPath>,
    pub(crate) repositories: Vec<Arc<Repository>>,
}

impl WalkTrace {
    /// A diagnostic for each git index that was needed and could not be read.
    pub(crate) fn unreadable_indexes(&self, root: &Path) -> impl Iterator<Item = Diagnostic> {
        let failures = self.repositories.iter().filter_map(|repository| repository.index.failure());
        failures.map(move |(file, error)| {
            let message = format!("cannot read git's index, which says what is tracked: {error}");
            Diagnostic::new(&rules::UNREADABLE_FILE, paths::label(root, file), message)
                .help("see what `git status` says")
        })
    }
}

/// What a walk came upon, in no order.
#[derive(Default)]
pub(super) struct Discovered {
    pub(super) files: Vec<Arc<SourceFile>>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The folders with a `package.json`.
    pub(super) packages: Vec<RelPath>,
    pub(super) links: Vec<PendingLink>,
    /// The folders in locations that the walk entered by their real paths.
    pub(super) located: Vec<RelPath>,
}

impl Discovered {
    pub(super) fn absorb(&mut self, other: &mut Self) {
        self.files.append(&mut other.files);
        self.diagnostics.append(&mut other.diagnostics);
        self.packages.append(&mut other.packages);
        self.links.append(&mut other.links);
        self.located.append(&mut other.located);
    }
}

/// What the tasks of one descent have in common.
#[derive(Default)]
struct Shared {
    found: Mutex<Discovered>,
    /// The number of tasks that no thread has taken yet.
    waiting: AtomicUsize,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(
        settings: &'a WalkSettings<'a>,
        tree: Arc<Tree>,
        options: WalkOptions<'a>,
    ) -> Self {
        let focus = options.focus.filter(|_| tree.is_project());
        Self {
            settings,
            options,
            tree,
            pruning: focus.and_then(|focus| Pruning::new(focus, settings)),
            trace: Mutex::default(),
            partial_repository: OnceLock::new(),
        }
    }

    pub(crate) fn is_pruned(&self) -> bool {
        self.pruning.is_some()
    }

    /// Whether a link led from the part of the project that was walked into a part that was not.
    pub(crate) fn has_link_out_of_focus(&self) -> bool {
        let Some(pruning) = &self.pruning else { return false };
        self.trace().links.iter().any(|link| !pruning.enters(&link.target))
    }

    pub(crate) fn trace(&self) -> MutexGuard<'_, WalkTrace> {
        self.trace.lock().expect("no panic under the lock")
    }

    pub(super) fn note_link(&self, link: RelPath, target: RelPath) {
        if self.tree.is_project() {
            self.trace().links.push(FollowedLink { link, target });
        }
    }

    pub(super) fn note_repository(&self, repository: &Arc<Repository>) {
        if let Some(cache) = self.options.cache {
            repository.files().for_each(|file| cache.depend_on_rules(&file));
        }
        self.trace().repositories.push(repository.clone());
    }

    /// The innermost repository around the project's root, if it may lack some of its files.
    pub(crate) fn partial_repository(&self) -> Option<&Arc<Repository>> {
        if !self.tree.is_project() {
            return None;
        }
        let find = || {
            let repository = Repository::around(&self.tree.base).filter(Repository::may_be_partial);
            repository.map(Arc::new).inspect(|repository| self.note_repository(repository))
        };
        self.partial_repository.get_or_init(find).as_ref()
    }

    /// Walks the whole tree, collecting links without following them.
    pub(super) fn walk_real_folders(&self) -> Discovered {
        self.descend(vec![Folder::top(&self.tree)])
    }

    /// Walks down from each of `tops`, collecting links without following them.
    pub(super) fn descend(&self, tops: Vec<Folder>) -> Discovered {
        let shared = Shared::default();
        rayon::scope(|scope| self.visit_all(scope, tops, &shared));
        shared.found.into_inner().expect("no panic under the lock")
    }

    /// Works through a stack of folders, and gives half away whenever no task is waiting. A task
    /// for each folder would have the threads queue up on the scope's counter.
    fn visit_all<'s>(&'s self, scope: &Scope<'s>, mut stack: Vec<Folder>, shared: &'s Shared) {
        let (mut found, mut open_folders) = (Discovered::default(), OpenFolders::default());
        while let Some(folder) = stack.pop() {
            self.visit(&mut open_folders, folder, &mut stack, &mut found);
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

    /// Lists one folder. Its subfolders go on `stack`, and all else that matters into `found`.
    fn visit(
        &self,
        open_folders: &mut OpenFolders,
        mut folder: Folder,
        stack: &mut Vec<Folder>,
        found: &mut Discovered,
    ) {
        let listing = match self.enter(open_folders, &mut folder) {
            Ok(listing) => listing,
            Err(error) => return found.diagnostics.push(self.unreadable(&folder, &error)),
        };
        if listing.foreign.is_some() && !folder.path.is_empty() {
            return;
        }
        if folder.in_stray_clone && self.options.agent_folder.is_none() {
            return found.diagnostics.extend(self.stray_clone(&folder));
        }
        if listing.has_package && folder.is_plain() {
            found.packages.push(folder.path.clone());
        }
        if listing.has_config {
            found.diagnostics.extend(self.nested_config(&folder));
        }
        for entry in &listing.entries {
            let Some(step) = self.consider(&folder, entry, &mut found.diagnostics) else {
                continue;
            };
            let parent = step.installed_parent.as_ref().unwrap_or(&folder);
            match entry.kind {
                FileKind::File => {
                    let file = self.source_file(parent, step.path, listing.siblings());
                    found.files.push(file.into());
                    if let Some(count) = self.options.progress {
                        count.fetch_add(1, Relaxed);
                    }
                }
                FileKind::Folder => stack.push(self.child(parent, step.path, step.ignores)),
                FileKind::Link => {
                    let siblings =
                        if step.is_wanted { listing.siblings() } else { Siblings::default() };
                    found.links.push(PendingLink {
                        parent: parent.clone(),
                        path: step.path,
                        siblings,
                    });
                }
                FileKind::Special => {}
            }
        }
        if folder.in_location && folder.is_plain() {
            if !folder.in_skill && self.location_at(&folder.path).is_some() {
                self.trace().location_folders.push(folder.path.clone());
            }
            found.located.push(folder.path);
        }
    }

    fn unreadable(&self, folder: &Folder, error: &io::Error) -> Diagnostic {
        if let Some(cache) = self.options.cache {
            cache.depend_on_contents(&folder.disk_path(&self.tree));
        }
        if error.kind() == io::ErrorKind::FileTooLarge {
            let report = self.report(&rules::LARGE_IGNORE_FILE, &folder.path, error.to_string());
            return report.help("make that file smaller");
        }
        let message = format!("cannot list the folder: {error}");
        let help = if self.tree.is_project() {
            "fix its permissions, or add it to `exclude` in skills.toml"
        } else {
            "fix its permissions"
        };
        self.report(&rules::UNREADABLE_FOLDER, &folder.path, message).help(help)
    }

    fn nested_config(&self, folder: &Folder) -> Option<Diagnostic> {
        if folder.path.is_empty() || !folder.is_plain() || !self.tree.is_project() {
            return None;
        }
        let file = folder.path.child(config::FILE_NAME);
        self.pass(folder, &file, false).ok()?;
        let message = "only the root's skills.toml is applied";
        let help = "move its settings to the root's, and delete it";
        Some(self.report(&rules::NESTED_CONFIG, &file, message).help(help))
    }

    pub(super) fn locations(&self) -> &'a [String] {
        &self.settings.config.locations
    }

    pub(super) fn location_at<'p>(&self, folder: &'p str) -> Option<Location<'p>> {
        Location::at(folder, self.locations())
    }

    pub(super) fn wants(&self, file: &str) -> bool {
        let file = self.tree.glob_path(file);
        self.settings.filters.iter().any(|filter| filter.wants(&file))
    }

    pub(super) fn source_file(
        &self,
        folder: &Folder,
        path: RelPath,
        siblings: Siblings,
    ) -> SourceFile {
        SourceFile {
            tree: self.tree.clone(),
            target: folder.linked_path(&path),
            path,
            package: folder.package,
            agents_only: folder.agents_only || folder.in_stray_clone,
            siblings,
        }
    }

    pub(super) fn not_a_file(&self, path: &str) -> Diagnostic {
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
