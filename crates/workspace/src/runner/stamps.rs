//! Tells whether any of the files that a worker has loaded has changed since.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A file's time comes from a clock that may lag this far behind the one that programs read.
const CLOCK_LAG: Duration = Duration::from_millis(20);
/// Some file systems count whole seconds, and FAT counts them in twos.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The size and the time of the last change, or `None` where there is no file.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Default)]
pub(super) struct Stamps {
    files: Vec<(PathBuf, Stamp)>,
    /// Whether a file changed so near to its loading that either version may have been read.
    is_unsure: bool,
}

impl Stamps {
    /// Notes a file that was read at some time after `read_after`.
    pub(super) fn add(&mut self, file: PathBuf, read_after: SystemTime) {
        let stamp = stamp(&file);
        self.is_unsure |= stamp.is_some_and(|(_, changed)| may_be_after(changed, read_after));
        self.files.push((file, stamp));
    }

    pub(super) fn are_current(&self) -> bool {
        !self.is_unsure && self.files.iter().all(|(file, known)| stamp(file) == *known)
    }
}

/// Whether `file` may have changed within `period` before now.
pub(crate) fn has_changed_within(file: &Path, period: Duration) -> bool {
    stamp(file).is_none_or(|(_, changed)| may_be_after(changed, SystemTime::now() - period))
}

fn may_be_after(changed: SystemTime, moment: SystemTime) -> bool {
    let since_epoch = changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    changed + if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { CLOCK_LAG } > moment
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), changed_at(&metadata)?))
}

/// A tool can set the time of modification back, but not this one.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) =
        (metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}
