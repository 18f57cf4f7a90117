//! Finds the processes that a worker has started, even those that left its process group.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

pub(super) struct Descendants(Vec<Pid>);

impl Descendants {
    /// This must be called while `ancestor` is alive, since its children then get another parent.
    pub(super) fn of(ancestor: u32) -> Self {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let parents: Vec<(u32, u32)> =
            pids.filter_map(|pid| Some((pid, parent_of(pid)?))).collect();
        let (mut found, mut pending) = (Vec::new(), vec![ancestor]);
        while let Some(next) = pending.pop() {
            for &(child, _) in parents.iter().filter(|&&(_, parent)| parent == next) {
                found.extend(Pid::from_raw(child.cast_signed()));
                pending.push(child);
            }
        }
        Self(found)
    }

    pub(super) fn kill(self) {
        for pid in self.0 {
            // An error means that it has ended already.
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

/// `stat` reads `pid (name) state parent …`, and the name may hold anything.
fn parent_of(pid: u32) -> Option<u32> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
}
