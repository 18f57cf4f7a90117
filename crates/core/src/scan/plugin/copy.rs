//! A copy of a library that nobody else can change between its hashing and its loading.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

/// A larger library is hashed before it is copied, so that a wrong one takes no room.
const LARGE_BYTES: u64 = 32 << 20;

/// On Linux the copy lives in memory, where no `noexec` mount can keep it from loading.
#[cfg(target_os = "linux")]
pub(super) struct PrivateCopy(File);

#[cfg(not(target_os = "linux"))]
pub(super) struct PrivateCopy(tempfile::NamedTempFile);

impl PrivateCopy {
    /// `None` unless the copied bytes have the SHA-256 `trusted`.
    pub(super) fn if_hash_is(trusted: &str, library: &mut File) -> io::Result<Option<Self>> {
        if library.metadata()?.len() > LARGE_BYTES {
            if sha256(library, &mut io::sink())? != trusted {
                return Ok(None);
            }
            library.rewind()?;
        }
        let copy = Self::create()?;
        let hash = sha256(library, &mut copy.file())?;
        Ok((hash == trusted).then_some(copy))
    }
}

#[cfg(target_os = "linux")]
impl PrivateCopy {
    fn create() -> io::Result<Self> {
        let descriptor = rustix::fs::memfd_create("plugin", rustix::fs::MemfdFlags::CLOEXEC)?;
        Ok(Self(descriptor.into()))
    }

    pub(super) fn file(&self) -> &File {
        &self.0
    }

    pub(super) fn open_with<T>(self, open: impl FnOnce(&Path) -> T) -> T {
        // The loader knows a library by its path, so this number must never name another.
        let descriptor = std::os::fd::IntoRawFd::into_raw_fd(self.0);
        open(Path::new(&format!("/proc/self/fd/{descriptor}")))
    }
}

#[cfg(not(target_os = "linux"))]
impl PrivateCopy {
    fn create() -> io::Result<Self> {
        tempfile::Builder::new().suffix(std::env::consts::DLL_SUFFIX).tempfile().map(Self)
    }

    pub(super) fn file(&self) -> &File {
        self.0.as_file()
    }

    pub(super) fn open_with<T>(self, open: impl FnOnce(&Path) -> T) -> T {
        open(&self.0.into_temp_path())
    }
}

/// The SHA-256, in hex, of all that `file` holds, which is also written to `copy`.
pub(super) fn sha256(file: &mut File, copy: &mut impl Write) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 128 << 10]);
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
        copy.write_all(&buffer[..length])?;
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
