//! Asks of a single path whether the walk would reach it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, io};

use rustc_hash::FxHashMap;
use skillmap_abi::path;

use super::folder::{Barrier, Folder, STRAY_CLONE, Skipped};
use super::{WalkOptions, Walker};
use crate::fs::disk;
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::ignores::Ignores;
use crate::fs::links::route;
use crate::model::{RelPath, paths};

/// Why the walk would not reach a path.
#[derive(Clone, Debug)]
pub(crate) enum Unreached {
    Absent,
    /// Git has it, and a sparse checkout or a missing submodule leaves it out.
    LeftOut,
    /// A rule stops the walk on the way.
    Barred {
        /// The path at which the walk stops.
        at: String,
        reason: String,
        /// Whether that path is ignored or `node_modules`, where tools install things.
        is_installed: bool,
    },
    OutsideRoot,
    Unreadable(String),
}

impl From<io::Error> for Unreached {
    fn from(error: io::Error) -> Self {
        if disk::is_absent(&error) { Self::Absent } else { Self::Unreadable(error.to_string()) }
    }
}

impl fmt::Display for Unreached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "it does not exist"),
            Self::LeftOut => {
                write!(f, "it is outside the sparse checkout, or in a missing submodule")
            }
            Self::Barred { at, reason, .. } => write!(f, "{at} is {reason}"),
            Self::OutsideRoot => write!(f, "it is outside the root"),
            Self::Unreadable(error) => write!(f, "it cannot be read: {error}"),
        }
    }
}

/// A path that the walk would reach, with links resolved.
pub(crate) struct Reached {
    pub(crate) absolute: PathBuf,
    pub(crate) kind: FileKind,
}

/// Takes the walk's steps towards single paths, and remembers each folder on the way.
pub(crate) struct Probe<'a> {
    packages: OnceLock<Vec<RelPath>>,
    pub(crate) walker: &'a Walker<'a>,
    entered: Mutex<FxHashMap<String, Result<Arc<Folder>, Unreached>>>,
}

impl<'a> Probe<'a> {
    /// `packages` spares a second walk if [`packages`](Self::packages) is called.
    pub(crate) fn new(walker: &'a Walker<'a>, packages: Option<Vec<RelPath>>) -> Self {
        let packages = packages.map_or_else(OnceLock::new, OnceLock::from);
        Self { walker, packages, entered: Mutex::default() }
    }

    /// Every folder of the tree that has a `package.json`, in no order.
    pub(crate) fn packages(&self) -> &[RelPath] {
        let Walker { settings, tree, options, .. } = self.walker;
        let options = WalkOptions { cache: options.cache, ..WalkOptions::default() };
        let walk = || Walker::new(settings, tree.clone(), options).walk_real_folders().packages;
        self.packages.get_or_init(|| {
            // A rayon worker that waited for this walk could pick up another scan, which could ask
            // for the packages too and wait for itself. A plain thread picks up nothing.
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
            let in_own_pool = || pool.expect("threads can be started").install(walk);
            std::thread::scope(|scope| scope.spawn(in_own_pool).join())
                .expect("the walk does not panic")
        })
    }

    /// What is at `path`, if the walk's rules let it get there.
    pub(crate) fn reach(&self, path: &str) -> Result<Reached, Unreached> {
        let reached = self.reach_on_disk(path);
        if let Err(Unreached::Absent) = reached
            && let Some(repository) = self.walker.partial_repository()
            && repository.leaves_out(&route(&paths::under(&self.walker.tree.base, path)).end)
        {
            return Err(Unreached::LeftOut);
        }
        reached
    }

    fn reach_on_disk(&self, path: &str) -> Result<Reached, Unreached> {
        let tree = &self.walker.tree;
        if path.is_empty() {
            return Ok(Reached { absolute: tree.base.clone(), kind: FileKind::Folder });
        }
        let (parent, name) = path::split(path);
        let parent = self.folder(parent)?;
        let absolute = parent.disk_path(tree).join(name);
        let kind = absolute.symlink_metadata().map(|metadata| FileKind::from(metadata.file_type()));
        // The rules come first, so that the answer does not depend on what is installed.
        self.pass(&parent, name, kind.as_ref().is_ok_and(|&kind| kind == FileKind::Folder))?;
        match kind? {
            FileKind::Link => {
                self.reach_real(dunce::canonicalize(absolute).map_err(|_| Unreached::Absent)?)
            }
            kind => Ok(Reached { absolute, kind }),
        }
    }

    /// Like [`reach`](Self::reach), for an absolute path that holds no link.
    fn reach_real(&self, absolute: PathBuf) -> Result<Reached, Unreached> {
        let tree = &self.walker.tree;
        match paths::relative(&tree.base, &absolute) {
            Some(real) => self.reach(&real),
            None if tree.is_project() => Err(Unreached::OutsideRoot),
            None => Ok(Reached { kind: absolute.metadata()?.file_type().into(), absolute }),
        }
    }

    /// The folder that `path` leads to, entered.
    pub(crate) fn folder(&self, path: &str) -> Result<Arc<Folder>, Unreached> {
        let entered = || self.entered.lock().expect("no panic under the lock");
        if let Some(known) = entered().get(path) {
            return known.clone();
        }
        // From the top down, so that a long path needs no deep recursion.
        let steps: Vec<_> =
            path::ancestors(path).take_while(|step| !entered().contains_key(*step)).collect();
        for step in steps.into_iter().rev() {
            let folder = self.step_into(step);
            entered().insert(step.to_owned(), folder.clone());
            folder?;
        }
        entered()[path].clone()
    }

    fn step_into(&self, path: &str) -> Result<Arc<Folder>, Unreached> {
        let walker = self.walker;
        let mut folder = Folder::top(&walker.tree);
        if !path.is_empty() {
            let (parent, name) = path::split(path);
            let parent = self.folder(parent)?;
            let absolute = parent.disk_path(&walker.tree).join(name);
            let is_link = parent.has_links && absolute.is_symlink();
            let ignores = self.pass(&parent, name, !is_link)?;
            folder = walker.child(&parent, parent.path.child(name), ignores);
            if let Some(reason) = parent.reason_to_skip(name) {
                folder.skipped.get_or_insert(Arc::new(Skipped { path: path.into(), reason }));
            }
            if is_link {
                let target = dunce::canonicalize(absolute).map_err(|_| Unreached::Absent)?;
                match paths::relative(&walker.tree.base, &target) {
                    Some(real) => return self.folder(&real),
                    None if walker.tree.is_project() => return Err(Unreached::OutsideRoot),
                    None => folder.redirect(&target, None),
                }
            }
        }
        let listing = walker.enter(&mut OpenFolders::default(), &mut folder)?;
        if let Some(foreign) = listing.foreign.filter(|_| !path.is_empty()) {
            let reason = foreign.describe().into();
            return Err(Unreached::Barred { at: folder.path.into(), reason, is_installed: false });
        }
        if folder.in_stray_clone && walker.options.agent_folder.is_none() {
            let reason = STRAY_CLONE.into();
            return Err(Unreached::Barred { at: folder.path.into(), reason, is_installed: true });
        }
        Ok(Arc::new(folder))
    }

    fn pass(
        &self,
        parent: &Folder,
        name: &str,
        is_folder: bool,
    ) -> Result<Option<Ignores>, Unreached> {
        let at = path::child(&parent.path, name);
        self.walker.pass(parent, &at, is_folder).map_err(|barrier| Unreached::Barred {
            reason: barrier.describe(self.walker.settings.root),
            is_installed: matches!(barrier, Barrier::Ignored(_)) || name == "node_modules",
            at,
        })
    }
}
