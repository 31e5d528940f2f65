//! Timing for the benchmarks that beside_pyagrum.py drives.

/// The CPU time of this process.
pub fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// CPU seconds for one call, over as many as fill a third of a second.
pub fn seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let (start, mut calls) = (cpu_seconds(), 0.0);
    while cpu_seconds() - start < 0.3 {
        std::hint::black_box(work());
        calls += 1.0;
    }
    (cpu_seconds() - start) / calls
}

/// The arguments, without the flag that `cargo bench` adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}
