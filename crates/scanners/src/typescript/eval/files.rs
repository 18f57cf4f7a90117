//! A trait that hides the lifetime parameter of `Host`. That lifetime is invariant, so the
//! evaluator could not shorten it to match the lifetime of its heap.

use abi_stable::std_types::{RArc, RString, RVec};
use skillmap_abi::{Host, HostError};

pub(super) trait Files {
    fn read(&self, path: &str) -> Result<RArc<RVec<u8>>, HostError>;
    fn is_file(&self, path: &str) -> bool;
    fn packages(&self) -> RArc<RVec<RString>>;
}

impl Files for Host<'_> {
    fn read(&self, path: &str) -> Result<RArc<RVec<u8>>, HostError> {
        self.read(path)
    }

    fn is_file(&self, path: &str) -> bool {
        self.is_file(path)
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        self.packages()
    }
}
