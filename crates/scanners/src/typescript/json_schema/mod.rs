//! Writes evaluated zod schemas as JSON Schema.
//!
//! The evaluator builds a [`Zod`], and the [`Emitter`] then describes which JSON it accepts.
//! Wherever that cannot be said exactly, the schema allows more and never less.

mod absence;
mod checks;
mod choices;
mod containers;
mod emit;
mod formats;
mod numbers;
mod regex;
mod strings;
#[cfg(test)]
mod tests;
mod written;

pub(crate) use self::emit::{Emitter, Transport};
use super::eval::zod::{Check, Shape, Version, Zod, ZodKind};

type Keywords = serde_json::Map<String, serde_json::Value>;
