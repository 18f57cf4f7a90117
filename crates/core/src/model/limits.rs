//! The engine's stated limits. Each lies well above anything seen in real repositories.

/// The largest file that is read for a scanner or served as a resource.
pub const FILE_BYTES: usize = 16 << 20;
/// The longest description.
pub const DESCRIPTION_BYTES: usize = 64 << 10;
/// The most that one skill's schemas and metadata may take.
pub const DETAILS_BYTES: usize = 4 << 20;
/// The longest segment of a generated skill's id, which becomes a file name.
pub const MODULE_NAME_BYTES: usize = 240;
/// The most skills that one scanner may find in one file.
pub const SKILLS_PER_FILE: usize = 10_000;
/// The most resources that are listed for a skill.
pub const RESOURCES: usize = 10_000;
/// The most resources that an invocation names.
pub const RESOURCES_IN_INVOCATION: usize = 50;
