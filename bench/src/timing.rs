//! Whole processes, run in turn so that a noisy moment hits them all alike.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

const BUDGET: Duration = Duration::from_secs(3);
const ROUNDS: std::ops::RangeInclusive<usize> = 7..=151;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// The median wall time.
    pub(crate) ms: f64,
    /// The peak resident memory.
    pub(crate) mb: f64,
}

pub(crate) fn percentile(samples: &mut [f64], share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

pub(crate) fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub(crate) fn in_turn(commands: Vec<Command>) -> Vec<Cost> {
    in_turn_after(commands, || ())
}

/// Runs `reset`, untimed, before each round. The first round only warms the cache.
pub(crate) fn in_turn_after(mut commands: Vec<Command>, reset: impl Fn()) -> Vec<Cost> {
    let mut samples = vec![(Vec::new(), 0); commands.len()];
    let started = Instant::now();
    for _ in (0..=*ROUNDS.end())
        .take_while(|round| round <= ROUNDS.start() || started.elapsed() < BUDGET)
    {
        reset();
        for (command, (times, peak)) in commands.iter_mut().zip(&mut samples) {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            let start = Instant::now();
            let ended = command.spawn().and_then(|child| child.wait4()).unwrap();
            times.push(ms_since(start));
            *peak = ended.rusage.maxrss.max(*peak);
            // Status 1 means findings, which some trees are made to have.
            assert!(matches!(ended.status.code(), Some(0 | 1)), "{command:?}: {}", ended.status);
        }
    }
    samples
        .iter_mut()
        .map(|(times, peak)| Cost { ms: percentile(&mut times[1..], 0.5), mb: *peak as f64 / 1e6 })
        .collect()
}

pub(crate) fn table(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|---|{}",
        columns.join(" | "),
        "--:|".repeat(columns.len() - 1)
    );
}
