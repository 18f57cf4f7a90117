//! The bundled `skill-md` scanner as a plugin.

skillmap_abi::export_scanner!(skillmap_scanners::SkillMd);
