//! A JavaScript process that calls skills, and that ends together with its children when told.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use serde_json::Value;

use super::Cancellation;

/// How often a waiting call looks whether it has been cancelled.
pub(super) const POLL: Duration = Duration::from_millis(10);
/// How long a process may take to clean up before it is killed.
const GRACE: Duration = Duration::from_millis(500);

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
    TimedOut,
    Exited(ExitStatus),
}

pub(super) struct Worker {
    process: Box<dyn ChildWrapper>,
    /// What each reply starts with.
    marker: String,
    /// Lines for its stdin. Dropping this asks the process to exit.
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

impl Worker {
    /// Starts `command`, which runs `js/worker.ts`, as the leader of its own process group.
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
        // A runner that never reads would otherwise block the write, and with it cancellation.
        let mut stdin = process.stdin().take().expect("stdin is a pipe");
        let (requests, lines) = mpsc::channel::<String>();
        std::thread::spawn(move || {
            lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))
        });
        Ok(Self { process, marker, requests: Some(requests), replies })
    }

    pub(super) fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// Sends a request, and waits for it to end. After any ending but a reply, the process is gone.
    pub(super) fn call(
        &mut self,
        mut request: Value,
        timeout: Option<Duration>,
        stop: &Cancellation,
    ) -> io::Result<Ending> {
        request["marker"] = self.marker.as_str().into();
        // Node's `readline` ends a line at these two characters as well.
        self.send(
            format!("{request}\n").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"),
        );
        let ending = self.wait_for_reply(timeout.map(|timeout| Instant::now() + timeout), stop)?;
        if matches!(ending, Ending::Cancelled | Ending::TimedOut) {
            // This fires `ctx.signal`, and gives the skill a moment to clean up.
            self.send("abort\n".into());
            let _ = self.replies.recv_timeout(GRACE);
        }
        if !matches!(ending, Ending::Reply(_)) {
            self.stop();
        }
        Ok(ending)
    }

    /// If the process has gone, the wait for its reply says so.
    fn send(&self, line: String) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(line);
        }
    }

    fn wait_for_reply(
        &mut self,
        deadline: Option<Instant>,
        stop: &Cancellation,
    ) -> io::Result<Ending> {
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
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Ending::TimedOut);
            }
        }
        Ok(Ending::Cancelled)
    }

    fn exits_in_time(&mut self) -> bool {
        let started = Instant::now();
        while self.is_alive() {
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

impl Drop for Worker {
    fn drop(&mut self) {
        self.requests = None;
        if !self.exits_in_time() {
            self.stop();
        }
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
