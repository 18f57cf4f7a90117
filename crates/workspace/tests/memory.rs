//! A long-lived host does not grow. This is a program of its own, so that no other test allocates.
#![expect(unsafe_code, reason = "counting needs an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use skillmap_workspace::{CheckOptions, Workspace};

struct Counting(AtomicUsize);

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static IN_USE: Counting = Counting(AtomicUsize::new(0));

#[test]
fn opening_and_dropping_projects_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("skills/a")).unwrap();
    fs::write(folder.path().join("skills.toml"), "").unwrap();
    let text = format!("export const text = '{}';", "word ".repeat(10_000));
    fs::write(folder.path().join("skills/a/text.ts"), text).unwrap();
    let source = "import { text } from './text';\nexport const skill = { id: 'a', description: text, run() {} };";
    fs::write(folder.path().join("skills/a/index.ts"), source).unwrap();

    // This one stays open throughout, as a host's other projects would.
    let _other = Workspace::open(folder.path()).unwrap();
    let use_projects = |count| {
        for _ in 0..count {
            let workspace = Workspace::open(folder.path()).unwrap();
            assert_eq!(workspace.check(&CheckOptions::default()).unwrap().value.skills, 1);
        }
        IN_USE.0.load(Relaxed)
    };
    // A single thread keeps its buffers from the first scan on, so they do not count as growth.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (settled, later) = pool.install(|| (use_projects(5), use_projects(50)));
    assert!(later < settled + 20_000, "{settled} bytes, then {later}");
}
