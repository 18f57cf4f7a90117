//! Starts the crate of a plugin.

use serde_json::Value;
use skillmap_core::Project;
use skillmap_scanners::BUNDLED;

use super::{check_name, create};
use crate::{Context, Error, Result};

impl Context {
    /// Makes a crate in the working folder that builds as it is. It gets a copy of the SDK, unless
    /// `sdk` is the path or the git URL of a checkout of skillmap.
    pub fn new_plugin(&self, name: &str, sdk: Option<&str>) -> Result<()> {
        // The name becomes a crate's, which may have `_` and cannot start with a digit.
        check_name(&name.replace('_', "-"))?;
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Error::usage("a plugin's name must start with a letter"));
        }
        if Project::empty(BUNDLED).scanners.iter().any(|bundled| *bundled.name == *name) {
            return Err(Error::usage(format!(
                "a plugin called `{name}` would replace the bundled scanner; choose another name"
            )));
        }
        let folder = self.working_folder.join(name);
        if folder.symlink_metadata().is_ok() {
            return Err(Error::usage(format!("`{name}` exists already, and was left as it is")));
        }
        let dependency = self.sdk_dependency(sdk)?;
        for (file, template) in [
            ("Cargo.toml", include_str!("plugin.toml.in")),
            ("src/lib.rs", include_str!("plugin.rs.in")),
            (".gitignore", "/target\n"),
        ] {
            let text = template.replace("{{name}}", name).replace("{{sdk}}", &dependency);
            create(&folder.join(file), text.as_bytes())?;
        }
        if sdk.is_none() {
            for (file, contents) in skillmap_abi::sources() {
                create(&folder.join("sdk").join(file), contents)?;
            }
        }
        Ok(())
    }

    /// How `Cargo.toml` names the SDK.
    fn sdk_dependency(&self, sdk: Option<&str>) -> Result<String> {
        let Some(checkout) = sdk else { return Ok("path = \"sdk\"".to_owned()) };
        if checkout.contains("://") {
            return Ok(format!("git = {}", Value::from(checkout)));
        }
        match dunce::canonicalize(self.working_folder.join(checkout).join("crates/core/abi")) {
            Ok(folder) => Ok(format!("path = {}", Value::from(folder.to_string_lossy()))),
            Err(_) => {
                Err(Error::usage(format!("--sdk: `{checkout}` is not a checkout of skillmap")))
            }
        }
    }
}
