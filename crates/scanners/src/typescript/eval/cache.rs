//! Parses each shared file once a run. Every use still reads through the host, so that `watch`
//! knows what depends on what.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use skillmap_abi::{HostError, decode};

use super::ast::Module;
use super::files::Files;
use super::links::Links;

type Shared = Arc<dyn Any + Send + Sync>;

struct Slot {
    parsed: OnceLock<Shared>,
    /// Keeps the host's answer alive, so that no other allocation reuses the address in the key.
    _input: Box<dyn Any + Send + Sync>,
}

/// What has been made of the host's answers. The host gives the same allocation for the same
/// question throughout a run, so its address is the key.
#[derive(Default)]
pub(crate) struct Cache {
    slots: Mutex<FxHashMap<(usize, TypeId), Arc<Slot>>>,
    /// For the files whose host shares its answers.
    pub(super) links: Links,
}

impl Cache {
    /// `make`'s result for the host's `answer`, made once.
    pub(super) fn once<A, T>(&self, answer: &A, make: impl FnOnce() -> T) -> Arc<T>
    where
        A: std::ops::Deref<Target: Sized> + Clone + Send + Sync + 'static,
        T: Send + Sync + 'static,
    {
        let key = (std::ptr::from_ref(&**answer).addr(), TypeId::of::<T>());
        let new = || Arc::new(Slot { parsed: OnceLock::new(), _input: Box::new(answer.clone()) });
        let slot = self
            .slots
            .lock()
            .expect("no panic under the lock")
            .entry(key)
            .or_insert_with(new)
            .clone();
        let parsed = slot.parsed.get_or_init(|| Arc::new(make())).clone();
        parsed.downcast().expect("the key holds the type")
    }

    pub(super) fn module(&self, host: &dyn Files, file: &str) -> Result<Arc<Module>, HostError> {
        let bytes = host.read(file)?;
        Ok(self.once(&bytes, || match decode(&bytes) {
            Some(text) => Module::parse(file, &text),
            None => {
                Module { path: file.to_owned(), first_error: Some((0, 0)), ..Module::default() }
            }
        }))
    }

    /// A JSON file, which may have comments. One that does not parse counts as empty.
    pub(super) fn json<T>(&self, host: &dyn Files, file: &str) -> Option<Arc<T>>
    where
        T: DeserializeOwned + Default + Send + Sync + 'static,
    {
        let bytes = host.read(file).ok()?;
        Some(self.once(&bytes, || {
            let mut text = decode(&bytes).unwrap_or_default().into_owned();
            let stripped = json_strip_comments::strip(&mut text).ok();
            stripped.and_then(|()| serde_json::from_str(&text).ok()).unwrap_or_default()
        }))
    }
}
