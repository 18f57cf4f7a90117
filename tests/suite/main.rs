//! One test program, so that the binary is built and the npm packages are installed once.

mod agents;
mod architecture;
mod calls;
mod check;
mod clients;
mod dependencies;
mod determinism;
mod diff;
mod docs;
mod faults;
mod fixes;
mod gate;
mod git;
mod javascript;
mod plugins;
mod released;
mod report;
mod resources;
mod sync;
mod trees;
mod watch;
mod why;
mod writing;
