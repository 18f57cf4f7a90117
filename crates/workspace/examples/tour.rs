//! Generates, checks and searches the project around the working folder.

use skillmap_workspace::{CheckOptions, Workspace};

fn main() -> skillmap_workspace::Result<()> {
    let workspace = Workspace::open(".")?;

    let output = workspace.generate(None)?.value;
    println!("{} holds {} skills", output.manifest_path, output.skills);

    let report = workspace.check(&CheckOptions::default())?.value;
    for diagnostic in &report.diagnostics {
        println!("{diagnostic}");
    }

    for hit in workspace.search("ship a release", 3, None)?.value {
        println!("{}: {}", hit.skill.id(), hit.skill.description);
    }
    Ok(())
}
