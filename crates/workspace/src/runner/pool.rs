//! Keeps workers between calls. Each takes one call at a time, so that ending a worker costs no
//! other call.

use std::sync::{Condvar, Mutex, MutexGuard};

use super::Cancellation;
use super::program::Setup;
use super::stamps::Stamps;
use super::worker::{POLL, Worker};

/// A call waits while this many others are running.
const MOST_WORKERS: usize = 8;

pub(super) struct WarmWorker {
    pub(super) worker: Worker,
    pub(super) setup: Setup,
    pub(super) loaded: Stamps,
}

#[derive(Default)]
pub(crate) struct Pool {
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    /// The one that was used last comes last.
    idle: Vec<WarmWorker>,
    busy: usize,
}

/// The right to run one worker, which ends on drop.
pub(super) struct Slot<'a>(&'a Pool);

impl Pool {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no panic under the lock")
    }

    /// `None` if the call is cancelled while it waits.
    pub(super) fn wait_for_slot(&self, stop: &Cancellation) -> Option<Slot<'_>> {
        let mut state = self.state();
        while state.busy == MOST_WORKERS && !stop.is_cancelled() {
            state = self.freed.wait_timeout(state, POLL).expect("no panic under the lock").0;
        }
        if stop.is_cancelled() {
            return None;
        }
        state.busy += 1;
        Some(Slot(self))
    }
}

impl Slot<'_> {
    /// A worker that is fit for `setup`. With none, there is room to start one.
    pub(super) fn take(&self, setup: &Setup) -> Option<WarmWorker> {
        loop {
            let mut state = self.0.state();
            let same_place = state.idle.iter().rposition(|warm| warm.setup.is_same_place(setup));
            let is_full = state.idle.len() + state.busy > MOST_WORKERS;
            let mut warm = state.idle.remove(same_place.or(is_full.then_some(0))?);
            // Ending a worker takes a moment, for which no other call need wait.
            drop(state);
            if warm.setup == *setup && warm.worker.is_alive() && warm.loaded.are_current() {
                return Some(warm);
            }
        }
    }

    pub(super) fn keep(self, warm: WarmWorker) {
        self.0.state().idle.push(warm);
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.state().busy -= 1;
        self.0.freed.notify_one();
    }
}
