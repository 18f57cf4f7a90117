//! A plugin that fails in the way that its `fault` option names.

use skillmap_abi::{Command, Configure, Descriptor, Host, Options, Report, Scanner, Skill, Source};

struct Faulty(String);

impl Configure for Faulty {
    fn describe() -> Descriptor {
        Descriptor::new("faulty", 100).globs(&["**/*.note"]).options(&["fault"])
    }

    fn configure(options: &Options) -> Result<Self, String> {
        let fault: String = options.get("fault")?.unwrap_or_default();
        assert!(fault != "configure", "asked to panic");
        Ok(Self(fault))
    }
}

impl Scanner for Faulty {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        report.add(match self.0.as_str() {
            "scan" => panic!("asked to panic"),
            "abort" => std::process::abort(),
            "id" => Skill::instructions("../up", "Climbs"),
            "scope" => Skill::instructions("note", "Climbs").scope("../up"),
            "program" => Skill::command("note", "Climbs", &Command::new("../up")),
            "vanish" => {
                let other = if file.path() == "a.note" { "b.note" } else { "a.note" };
                return drop(std::fs::remove_file(other));
            }
            "size" => Skill::instructions("note", "x".repeat(1 << 20)),
            "read" => Skill::instructions(
                "note",
                format!("{:?}", ["../secret", "ignored"].map(|file| host.read(file).err())),
            ),
            _ => Skill::instructions("note", "A note"),
        });
    }
}

impl Drop for Faulty {
    fn drop(&mut self) {
        assert!(self.0 != "drop", "asked to panic");
    }
}

skillmap_abi::export_scanner!(Faulty);
