//! The skillmap engine. Most programs want `skillmap-workspace` instead, which builds on it.
//!
//! Data goes one way: config, discover, scan, merge, and then an [`Index`](model::Index) that is
//! queried, linted, rendered and written. Each stage has a module, called a room, and a room uses
//! only the rooms above it in this file. [`Project`] runs the stages in order.
//!
//! The engine knows no skill format, prints nothing, and reads neither the environment nor the date.

// The order is the rule, which `tests/suite/architecture.rs` reads from here.
pub mod model;

pub mod fs;

pub mod config;

pub mod discover;

pub mod scan;

mod merge;

pub mod query;

pub mod lint;

pub mod render;

pub mod output;

mod project;

pub use self::project::{AgentView, FullIndex, Project, Request};
