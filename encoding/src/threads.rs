//! Shares out tasks, among no more threads than their work is worth.
//!
//! The caller starts on the tasks at once, and others join it as they wake. Work is counted in segments'
//! worth.

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

/// The time of a unit of work.
pub const NANOS_FOR_WORK: u64 = 200;
/// What is copied in that time.
pub const BYTES_FOR_WORK: u64 = 1024;
/// Less is done before another thread would wake.
const WORK_FOR_ANY_HELP: u64 = 1000;
const WORK_FOR_A_THREAD: u64 = 200;
/// Less is done before a pool would start.
const WORK_FOR_A_POOL: u64 = 10_000;

/// What this process could have shared out so far, up to [`WORK_FOR_A_POOL`].
static SHAREABLE: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Debug, Default)]
pub enum Threads {
    /// Those of the rayon pool that the call is made in, or else of the global one.
    #[default]
    Current,
    Own(Arc<ThreadPool>),
    CallerAlone,
}

impl Threads {
    pub fn new(count: NonZeroUsize) -> std::io::Result<Self> {
        if count.get() == 1 {
            return Ok(Self::CallerAlone);
        }
        Ok(Self::Own(ThreadPoolBuilder::new().num_threads(count.get()).build().map_err(std::io::Error::other)?.into()))
    }

    /// How many to use for `work`.
    pub fn worth(&self, work: u64) -> usize {
        let is_early = || -> bool {
            SHAREABLE.load(Ordering::Relaxed) < WORK_FOR_A_POOL
                && SHAREABLE.fetch_add(work.min(WORK_FOR_A_POOL), Ordering::Relaxed) + work < WORK_FOR_A_POOL
        };
        let wanted: usize = usize::try_from(work / WORK_FOR_A_THREAD).unwrap_or(usize::MAX);
        match self {
            _ if work < WORK_FOR_ANY_HELP => 1,
            Self::Current if !is_early() => wanted.min(rayon::current_num_threads()),
            Self::Own(pool) => wanted.min(pool.current_num_threads()),
            _ => 1,
        }
    }

    /// The result of `work` for each of `tasks`, from `count` threads; or an error that ends them.
    pub fn share_out<T: Send, R: Send, E: Send>(
        &self,
        count: usize,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        if count <= 1 {
            return tasks.into_iter().map(work).collect();
        }
        let tasks: Vec<T> = tasks.into_iter().collect();
        let mut results: Vec<Option<Result<R, E>>> = tasks.iter().map(|_| None).collect();
        let (helpers, waiting) =
            (count.min(tasks.len()).saturating_sub(1), Mutex::new(tasks.into_iter().zip(&mut results)));
        let labour = || {
            for (task, result) in std::iter::from_fn(|| locked(&waiting).next()) {
                if result.insert(work(task)).is_err() {
                    locked(&waiting).by_ref().for_each(drop);
                }
            }
        };
        match self {
            Self::Own(pool) => pool.in_place_scope(|scope| recruit(scope, helpers, &labour)),
            _ => rayon::in_place_scope(|scope| recruit(scope, helpers, &labour)),
        }
        drop(waiting);
        results.into_iter().flatten().collect()
    }

    /// As [`share_out`](Self::share_out), for tasks that cannot fail and are so much work in all.
    pub fn map<T: Send, R: Send>(
        &self,
        total: u64,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let Ok(results) = self.share_out(self.worth(total), tasks, |task| Ok::<R, Infallible>(work(task)));
        results
    }
}

/// Each thread wakes others, since waking takes the waker's time too.
fn recruit<'s>(scope: &Scope<'s>, mut helpers: usize, labour: &'s (dyn Fn() + Sync)) {
    while helpers > 0 {
        let others: usize = (helpers - 1) / 2;
        scope.spawn(move |scope| recruit(scope, others, labour));
        helpers -= others + 1;
    }
    labour();
}

/// For data that a panic cannot leave half changed.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
