//! A thread that leaves nothing behind on the one that starts it.
//!
//! `std::thread` registers a thread-local destructor on the spawning thread, and takes a key that it never
//! returns. Either outlives `dlclose`, and the first keeps the library from unloading at all.

type Task = Box<dyn FnOnce() + Send>;

#[cfg(unix)]
pub(super) use unix::OsThread;

/// Joined when dropped.
#[cfg(not(unix))]
pub(super) struct OsThread(Option<std::thread::JoinHandle<()>>);

#[cfg(not(unix))]
impl OsThread {
    pub fn spawn(work: Task) -> std::io::Result<OsThread> {
        std::thread::Builder::new().spawn(work).map(|thread| OsThread(Some(thread)))
    }
}

#[cfg(not(unix))]
impl Drop for OsThread {
    fn drop(&mut self) {
        // A worker's panic has already reached the caller whose job it was.
        drop(self.0.take().map(std::thread::JoinHandle::join));
    }
}

#[cfg(unix)]
mod unix {
    use std::{io, mem::MaybeUninit, ptr};

    use libc::c_void;

    use super::Task;

    /// Some systems' default is far smaller than Rust's, which this is.
    const STACK_BYTES: usize = 2 << 20;

    /// Joined when dropped.
    pub struct OsThread(libc::pthread_t);

    // SAFETY: the identifier is a pointer on some systems, but any thread may join it.
    unsafe impl Send for OsThread {}

    extern "C" fn run(work: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` hands the box to this thread alone.
        (unsafe { Box::from_raw(work.cast::<Task>()) })();
        ptr::null_mut()
    }

    impl OsThread {
        pub fn spawn(work: Task) -> io::Result<OsThread> {
            let (mut thread, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
            let check = |code| if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) };
            // SAFETY: each value is read only after the call that fills it has succeeded, and the box is
            // taken back only if no thread got it.
            unsafe {
                check(libc::pthread_attr_init(attributes.as_mut_ptr()))?;
                libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), STACK_BYTES);
                let work = Box::into_raw(Box::new(work));
                let code = libc::pthread_create(thread.as_mut_ptr(), attributes.as_ptr(), run, work.cast());
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
                check(code).inspect_err(|_| drop(Box::from_raw(work)))?;
                Ok(OsThread(thread.assume_init()))
            }
        }
    }

    impl Drop for OsThread {
        fn drop(&mut self) {
            // SAFETY: the thread is joinable, and this is the only join.
            unsafe { libc::pthread_join(self.0, ptr::null_mut()) };
        }
    }
}
