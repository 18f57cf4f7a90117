//! One test program, so that the binary is built and the npm packages are installed once.

mod agents;
mod cases;
mod check;
mod determinism;
mod docs;
mod faults;
mod fixes;
mod javascript;
mod plugins;
mod trees;
mod watch;
mod why;
mod writing;
