//! Decides whether a key may be left out. When that is uncertain, the key counts as optional.

use super::{Emitter, Version, Zod, ZodKind};
use crate::typescript::eval::Value;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn may_be_absent(&mut self, zod: &'a Zod<'a>) -> bool {
        self.allows_absence(zod, false)
    }

    /// Whether `undefined` is a valid value. In a record, or before a tuple's rest element, even
    /// zod 4 requires no more than that for a value to be left out.
    pub(super) fn takes_undefined(&mut self, zod: &'a Zod<'a>) -> bool {
        self.allows_absence(zod, true)
    }

    fn allows_absence(&mut self, zod: &'a Zod<'a>, is_validity_enough: bool) -> bool {
        // zod 3 asks whether `undefined` is valid. zod 4 wants a schema that says it is optional.
        let takes_undefined = is_validity_enough || zod.version != Version::Four;
        let absent = |this: &mut Self, zod| this.allows_absence(zod, is_validity_enough);
        let evaluator = self.evaluator;
        let mut inside =
            |work: &dyn Fn(&mut Self) -> bool| self.descend(zod.site, work).unwrap_or(true);
        match zod.kind {
            ZodKind::Opaque | ZodKind::Optional(_) | ZodKind::Default(..) | ZodKind::Catch(_) => {
                true
            }
            ZodKind::Any
            | ZodKind::Undefined
            | ZodKind::Text { is_coerced: true }
            | ZodKind::Boolean { is_coerced: true } => takes_undefined,
            ZodKind::Literal(values) => {
                takes_undefined
                    && values
                        .iter()
                        .any(|value| matches!(value, Value::Undefined | Value::Unknown(_)))
            }
            ZodKind::Nullable(inner) | ZodKind::Transform(inner) | ZodKind::Pipe(inner, _) => {
                inside(&|this| absent(this, inner))
            }
            ZodKind::Intersection(left, right) => {
                inside(&|this| absent(this, left) && absent(this, right))
            }
            ZodKind::Union { options, .. } => inside(&|this| {
                options.iter().any(|&option| absent(this, evaluator.as_zod(option, zod.site)))
            }),
            ZodKind::Lazy(function) => inside(&|this| {
                let is_cycle = this.probed.iter().any(|&other| std::ptr::eq(other, zod));
                this.probed.push(zod);
                let verdict = is_cycle
                    || absent(this, evaluator.as_zod(evaluator.result_of(function), zod.site));
                this.probed.pop();
                verdict
            }),
            _ => false,
        }
    }
}
