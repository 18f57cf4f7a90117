//! Turns loaded skills into JavaScript values, with as little work on the event loop as can be.

use napi::bindgen_prelude::{FromNapiValue, Object};
use napi::{Env, Result};
use rayon::prelude::*;
use skillmap_workspace::plain::{Loaded, PlainDiagnostic, PlainSkill};

/// Text in a form that the engine only has to copy. Strings that it does not copy would be faster
/// still, but it frees those too late.
enum Content {
    Ascii(Vec<u8>),
    Utf16(Vec<u16>),
}

/// Each skill has its content beside it.
pub struct Prepared {
    skills: Vec<(PlainSkill, Content)>,
    diagnostics: Vec<PlainDiagnostic>,
}

impl Content {
    fn new(text: String) -> Self {
        if text.is_ascii() {
            return Self::Ascii(text.into_bytes());
        }
        let mut units = vec![0; text.len()];
        let length = encoding_rs::mem::convert_str_to_utf16(&text, &mut units);
        units.truncate(length);
        Self::Utf16(units)
    }
}

impl Prepared {
    pub(crate) fn new(Loaded { skills, diagnostics }: Loaded) -> Self {
        let prepare = |mut skill: PlainSkill| {
            let content = Content::new(std::mem::take(&mut skill.content));
            (skill, content)
        };
        Self { skills: skills.into_par_iter().map(prepare).collect(), diagnostics }
    }

    pub(crate) fn into_object(self, env: &Env) -> Result<Object<'_>> {
        let mut skills = Vec::with_capacity(self.skills.len());
        for (skill, content) in self.skills {
            let mut object = Object::from_unknown(env.to_js_value(&skill)?)?;
            let content = match content {
                Content::Ascii(bytes) => env.create_string_latin1(bytes)?,
                Content::Utf16(units) => env.create_string_utf16(units)?,
            };
            object.set("content", content)?;
            skills.push(object);
        }
        let mut loaded = Object::new(env)?;
        loaded.set("skills", skills)?;
        loaded.set("diagnostics", env.to_js_value(&self.diagnostics)?)?;
        Ok(loaded)
    }
}
