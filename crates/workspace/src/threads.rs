//! How a host should set up the rayon pool in which it makes its calls.

/// Deeply nested TypeScript needs this much on each thread.
pub const STACK_BYTES: usize = 8 << 20;

/// Past this, threads spend their time queueing in the kernel.
const MOST_THREADS: usize = 12;

/// The threads that a scan can use well. It is 0, for rayon to decide, if `RAYON_NUM_THREADS` is set.
pub fn thread_count() -> usize {
    if std::env::var_os("RAYON_NUM_THREADS").is_some() {
        return 0;
    }
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}
