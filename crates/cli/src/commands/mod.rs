//! One module for each command.

pub(crate) mod catalog;
pub(crate) mod check;
pub(crate) mod describe;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod invoke;
pub(crate) mod list;
pub(crate) mod new;
pub(crate) mod plugin;
pub(crate) mod run;
pub(crate) mod scanners;
pub(crate) mod search;
pub(crate) mod show;
pub(crate) mod stats;
pub(crate) mod trust;
pub(crate) mod watch;
pub(crate) mod why;
