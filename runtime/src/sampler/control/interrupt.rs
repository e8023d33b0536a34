//! Takes over Ctrl-C while a run that asked for it is going.
//!
//! A signal handler cannot be removed safely, so it stays, and ends the process as the default
//! would whenever no run is listening or Ctrl-C has been pressed already.

use crate::Error;
use signal_hook::{consts::SIGINT, flag};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// Whether the next Ctrl-C ends the process. Ctrl-C sets it, which is how the listeners hear.
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// The number of listeners, once the handler is installed.
fn listeners() -> MutexGuard<'static, Option<usize>> {
    static LISTENERS: Mutex<Option<usize>> = Mutex::new(None);
    LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Listener(());

impl Listener {
    pub fn new() -> Result<Self, Error> {
        let mut listeners = listeners();
        if listeners.is_none() {
            flag::register_conditional_default(SIGINT, IS_FATAL.clone())
                .and_then(|_| flag::register(SIGINT, IS_FATAL.clone()))
                .map_err(|cause| Error::Inference(format!("cannot listen for Ctrl-C: {cause}")))?;
        }
        let count = listeners.get_or_insert(0);
        if *count == 0 {
            IS_FATAL.store(false, SeqCst);
        }
        *count += 1;
        Ok(Self(()))
    }

    pub fn has_heard(&self) -> bool {
        IS_FATAL.load(SeqCst)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some(count) = &mut *listeners() {
            *count -= 1;
            IS_FATAL.fetch_or(*count == 0, SeqCst);
        }
    }
}
