//! Any `skills.toml` gives a project or a fault that points inside the file.
#![no_main]

use skillmap_core::Project;
use skillmap_core::scan::plugin::PluginAccess;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let root = std::env::temp_dir().join(format!("skillmap-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&root)
        .and_then(|()| std::fs::write(root.join("skills.toml"), text))
        .unwrap();
    match Project::open(&root, skillmap_scanners::BUNDLED, &PluginAccess::default()) {
        Ok(project) => assert!(!project.config.output_dir.split('/').any(|part| part == "..")),
        Err(fault) => assert!(fault.span.is_none_or(|span| span.end <= text.len())),
    }
});
