//! Long work that leaves Python free: without the GIL, with progress, and stopped by Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use aspectnews_summarize::{Error, Result};
use pyo3::prelude::*;

/// How often the caller looks for a signal and reports progress.
const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watch {
    done: AtomicUsize,
    total: AtomicUsize,
    is_abandoned: AtomicBool,
}

impl Watch {
    /// Fails once nobody waits for the result.
    pub fn report(&self, done: usize, total: usize) -> Result<()> {
        self.done.store(done, Relaxed);
        self.total.store(total, Relaxed);
        match self.is_abandoned.load(Relaxed) {
            true => Err(Error::Request("stopped".to_owned())),
            false => Ok(()),
        }
    }
}

/// The process that imported the package.
pub static FIRST_PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);

/// A forked process lacks the threads of rayon's global pool, so there `work` gets a pool of its own.
pub fn with_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if std::process::id() == *FIRST_PROCESS {
        return work();
    }
    rayon::ThreadPoolBuilder::new().build().map_err(Error::other)?.install(work)
}

/// Runs `work` on a thread of its own. After Ctrl-C this returns at once, and the thread ends at its
/// next report. `progress` is called with how much is done, and of how much.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<Bound<'_, PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (watch, (send, receive)) = (Arc::new(Watch::default()), mpsc::channel());
    let (shared, receive) = (Arc::clone(&watch), Mutex::new(receive));
    std::thread::spawn(move || send.send(with_threads(|| work(&shared))).ok());
    loop {
        match py
            .detach(|| receive.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(TICK))
        {
            Ok(result) => return result.map_err(crate::exception),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(crate::Error::new_err("aspectnews panicked, which is a bug"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let counts = (watch.done.load(Relaxed), watch.total.load(Relaxed));
        let tick = py
            .check_signals()
            .and_then(|()| progress.iter().try_for_each(|it| it.call1(counts).map(drop)));
        tick.inspect_err(|_| watch.is_abandoned.store(true, Relaxed))?;
    }
}
