//! A trait that hides the lifetime parameter of `Host`. That lifetime is invariant, so the
//! evaluator could not shorten it to match the lifetime of its heap.

use abi_stable::std_types::{RArc, RString, RVec};
use skillmap_abi::{EntryKind, Host, HostError};

pub(super) trait Files {
    fn read(&self, path: &str) -> Result<RArc<RVec<u8>>, HostError>;
    fn kind(&self, path: &str) -> Option<EntryKind>;
    fn real_path(&self, path: &str) -> Option<String>;
    fn packages(&self) -> RArc<RVec<RString>>;
}

impl Files for Host<'_> {
    fn read(&self, path: &str) -> Result<RArc<RVec<u8>>, HostError> {
        self.read(path)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.kind(path).ok()
    }

    fn real_path(&self, path: &str) -> Option<String> {
        self.real_path(path).ok()
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        self.packages()
    }
}
