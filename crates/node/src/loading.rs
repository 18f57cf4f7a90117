//! Loads skills off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use napi::bindgen_prelude::{AsyncTask, Unknown};
use napi::{Env, Error, Result, ScopedTask};
use skillmap_workspace::plain::{self, Loaded, SourceDir};
use skillmap_workspace::{Context, Options};

use crate::THREADS;

pub(crate) enum Job {
    Folders(Vec<SourceDir>),
    Project { root: Option<PathBuf>, shipped_plugins: PathBuf },
}

/// Holds an error too, so that a bad argument rejects the promise as it does in an async function.
pub struct Loading(Option<Result<Job>>);

impl Loading {
    pub(crate) fn start(job: Result<Job>) -> AsyncTask<Self> {
        AsyncTask::new(Self(Some(job)))
    }
}

impl Job {
    fn run(self) -> skillmap_workspace::Result<Loaded> {
        match self {
            Self::Folders(dirs) => Ok(plain::load(&dirs)),
            Self::Project { root, shipped_plugins } => {
                let options =
                    Options { root, shipped_plugins: Some(shipped_plugins), ..Options::default() };
                Ok(Context::new(options)?.open()?.load_plain())
            }
        }
    }
}

impl<'js> ScopedTask<'js> for Loading {
    type Output = Loaded;
    type JsValue = Unknown<'js>;

    fn compute(&mut self) -> Result<Loaded> {
        let job = self.0.take().expect("a task runs once")?;
        match catch_unwind(AssertUnwindSafe(|| THREADS.install(|| job.run()))) {
            Ok(loaded) => loaded.map_err(|error| Error::from_reason(error.to_string())),
            Err(_) => Err(Error::from_reason("skillmap panicked; please report this")),
        }
    }

    fn resolve(&mut self, env: &'js Env, loaded: Loaded) -> Result<Unknown<'js>> {
        env.to_js_value(&loaded)
    }
}
