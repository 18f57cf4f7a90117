//! The flag that ends calls early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Tells calls to stop. Clones share one flag.
#[derive(Clone, Default)]
pub struct Cancellation {
    flag: Arc<AtomicBool>,
    parent: Option<Arc<Self>>,
}

impl Cancellation {
    /// A flag of its own, which also counts as set once this one is.
    pub fn child(&self) -> Self {
        Self { flag: Arc::default(), parent: Some(self.clone().into()) }
    }

    /// Sets the flag, for good.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.parent.as_deref().is_some_and(Self::is_cancelled)
    }
}
