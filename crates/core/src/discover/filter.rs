//! Which files a scanner wants.

use skillmap_abi::Globs;

use crate::fs::patterns::Patterns;

#[derive(Default)]
pub(crate) struct FileFilter {
    pub(crate) globs: Globs,
    /// The scanner's own `exclude`.
    pub(crate) exclude: Patterns,
    /// Whether the scanner is on and in working order.
    pub(crate) is_active: bool,
    /// Whether the globs are a bundled scanner's own, whose files lie near their scope's folder.
    pub(crate) is_stock: bool,
}

impl FileFilter {
    pub(crate) fn wants(&self, file: &str) -> bool {
        self.is_active && self.globs.matches(file) && self.exclude.hides_file(file).is_none()
    }
}
