//! The threads of one run.

use crate::Error;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// Where the work runs.
pub enum Threads {
    Caller,
    CurrentPool,
    Own(ThreadPool),
}

impl Threads {
    pub fn new(count: Option<usize>) -> Result<Self, Error> {
        Ok(match count {
            None => Self::CurrentPool,
            Some(1) => Self::Caller,
            Some(count) => {
                Self::Own(ThreadPoolBuilder::new().num_threads(count).build().map_err(|error| {
                    Error::Inference(format!("cannot start {count} threads: {error}"))
                })?)
            }
        })
    }

    pub fn map<T: Send, U: Send>(&self, items: Vec<T>, work: &(dyn Fn(T) -> U + Sync)) -> Vec<U> {
        let in_parallel = |items: Vec<T>| items.into_par_iter().map(work).collect();
        match self {
            Self::Caller => items.into_iter().map(work).collect(),
            Self::CurrentPool => in_parallel(items),
            Self::Own(pool) => pool.install(|| in_parallel(items)),
        }
    }
}
