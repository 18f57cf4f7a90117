//! Diagnostics in each form that they are shown in.

pub(crate) mod ci;
pub(crate) mod losses;
pub(crate) mod source;
