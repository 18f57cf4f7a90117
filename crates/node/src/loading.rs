//! Loads skills off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use napi::bindgen_prelude::{AsyncTask, Object};
use napi::{Env, Error, Result, ScopedTask};
use skillmap_workspace::plain::{self, Loaded, SourceDir};
use skillmap_workspace::{Context, Options};

use crate::THREADS;
use crate::results::Prepared;

pub(crate) enum Job {
    Folders(Vec<SourceDir>),
    Project { root: Option<PathBuf>, shipped_plugins: PathBuf },
}

pub struct Loading {
    /// Holds an error too, so that a bad argument rejects the promise as it does in an async function.
    job: Option<Result<Job>>,
    /// As it was at the call.
    working_folder: PathBuf,
}

impl Loading {
    pub(crate) fn start(job: Result<Job>) -> AsyncTask<Self> {
        let working_folder = std::env::current_dir().unwrap_or_default();
        AsyncTask::new(Self { job: Some(job), working_folder })
    }
}

impl Job {
    fn run(self, working_folder: &Path) -> Result<Loaded> {
        match self {
            Self::Folders(dirs) => Ok(plain::load(&dirs, working_folder)),
            Self::Project { root, shipped_plugins } => {
                let options = Options {
                    root,
                    working_folder: Some(working_folder.into()),
                    shipped_plugins: Some(shipped_plugins),
                    ..Options::default()
                };
                let workspace = Context::new(options).and_then(|context| context.open());
                // The library's messages name the command's flag.
                let failed = |error: skillmap_workspace::Error| {
                    Error::from_reason(error.to_string().replace("--root", "`root`"))
                };
                Ok(workspace.map_err(failed)?.load_plain())
            }
        }
    }
}

impl<'js> ScopedTask<'js> for Loading {
    type Output = Prepared;
    type JsValue = Object<'js>;

    fn compute(&mut self) -> Result<Prepared> {
        let job = self.job.take().expect("a task runs once")?;
        let run = AssertUnwindSafe(|| {
            THREADS.install(|| job.run(&self.working_folder).map(Prepared::new))
        });
        catch_unwind(run)
            .map_err(|_| Error::from_reason("skillmap panicked; please report this"))?
    }

    fn resolve(&mut self, env: &'js Env, prepared: Prepared) -> Result<Object<'js>> {
        prepared.into_object(env)
    }
}
