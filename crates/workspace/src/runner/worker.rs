//! A JavaScript process that calls skills, and that ends together with its children when told.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use serde_json::Value;

/// How often a waiting call looks whether it has been cancelled.
const POLL: Duration = Duration::from_millis(10);
/// How long a process may take to clean up before it is killed.
const GRACE: Duration = Duration::from_millis(500);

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

/// Where a skill's own output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SkillLog {
    /// Nowhere.
    #[default]
    Discard,
    /// To this process's stderr, whichever stream the skill writes to.
    Stderr,
}

/// How a request ended.
pub(super) enum Ending {
    Reply(Vec<u8>),
    Cancelled,
    Exited(ExitStatus),
}

pub(super) struct Worker {
    process: Box<dyn ChildWrapper>,
    /// What each reply starts with.
    marker: String,
    replies: Receiver<Vec<u8>>,
}

impl Worker {
    /// Starts `command`, which runs the launcher, as the leader of its own process group.
    pub(super) fn start(mut command: Command, log: SkillLog) -> io::Result<Self> {
        if log == SkillLog::Discard {
            command.stderr(Stdio::null());
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut process = command.spawn()?;

        let marker = format!("skillmap-reply-{:016x}:", RandomState::new().hash_one(()));
        let stdout = process.stdout().take().expect("stdout is a pipe");
        let (sender, replies) = mpsc::channel();
        let own_marker = marker.clone();
        std::thread::spawn(move || sort_output(stdout, &own_marker, &sender, log));
        Ok(Self { process, marker, replies })
    }

    /// Sends the one request of this worker's life, and waits for it to end.
    pub(super) fn call_once(
        mut self,
        mut request: Value,
        stop: &Cancellation,
    ) -> io::Result<Ending> {
        request["marker"] = self.marker.as_str().into();
        let mut stdin = self.process.stdin().take().expect("stdin is a pipe");
        // A runner that never reads would otherwise block the write, and with it cancellation.
        std::thread::spawn(move || stdin.write_all(format!("{request}\n").as_bytes()));
        let ending = self.wait_for_reply(stop)?;
        let has_finished = matches!(ending, Ending::Reply(_)) && self.exits_in_time();
        if !has_finished {
            self.stop();
        }
        Ok(ending)
    }

    fn wait_for_reply(&mut self, stop: &Cancellation) -> io::Result<Ending> {
        while !stop.is_cancelled() {
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(Ending::Reply(reply)),
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(status) = self.process.try_wait()? {
                // The reply may still be in the pipe.
                return Ok(self
                    .replies
                    .recv_timeout(GRACE)
                    .map_or(Ending::Exited(status), Ending::Reply));
            }
        }
        Ok(Ending::Cancelled)
    }

    fn exits_in_time(&mut self) -> bool {
        let started = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) {
            if started.elapsed() > GRACE {
                return false;
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        true
    }

    /// Ends the process and all that it started. An error means that they have gone already.
    fn stop(&mut self) {
        #[cfg(target_os = "linux")]
        let descendants = super::descendants::Descendants::of(self.process.id());
        #[cfg(unix)]
        {
            const SIGTERM: i32 = 15;
            let _ = self.process.signal(SIGTERM);
            self.exits_in_time();
        }
        let _ = self.process.start_kill();
        #[cfg(target_os = "linux")]
        descendants.kill();
        let _ = self.process.wait();
    }
}

/// Passes replies on to the caller, and whatever the skill printed to the log.
fn sort_output(stdout: ChildStdout, marker: &str, replies: &Sender<Vec<u8>>, log: SkillLog) {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while stdout.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        // The skill's last output may lack a line end.
        let start = memchr::memmem::find(&line, marker.as_bytes());
        if log == SkillLog::Stderr {
            let _ = io::stderr().write_all(&line[..start.unwrap_or(line.len())]);
        }
        if let Some(start) = start {
            let _ = replies.send(line.split_off(start + marker.len()));
        }
        line.clear();
    }
}
