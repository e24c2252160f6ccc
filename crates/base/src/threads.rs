//! Threads that share out work, and that survive `fork`.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::settings::check_range;

/// The most threads that one job may ask for.
pub const MAX_THREADS: usize = 1024;

/// The calling thread and some helpers, which start when they are first needed.
#[derive(Debug)]
pub struct Threads {
    count: usize,
    helpers: Mutex<Option<Helpers>>,
}

#[derive(Debug)]
struct Helpers {
    process: u32,
    pool: Arc<ThreadPool>,
}

impl Threads {
    /// `count` threads in all, or one for each core.
    pub fn new(count: Option<usize>) -> Result<Self> {
        let count = count.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        check_range("threads", count, 1..=MAX_THREADS)?;
        Ok(Self { count, helpers: Mutex::new(None) })
    }

    /// How many there are, the caller included.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Does `work` on each item. The caller starts at once, so the helpers' time to wake is not lost.
    pub fn for_each<T>(
        &self,
        items: impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Send,
        work: impl Fn(T) + Sync,
    ) {
        let wanted = self.count.min(items.len()).saturating_sub(1);
        let Some(pool) = (wanted > 0).then(|| self.pool()).flatten() else {
            return items.for_each(work);
        };
        let queue = Mutex::new(items);
        // The caller works from the front and the helpers from the back, so an item mostly stays in one core's cache
        // from call to call.
        let (front, back) = (|| queue.lock().ok()?.next(), || queue.lock().ok()?.next_back());
        pool.in_place_scope(|scope| {
            (0..wanted).for_each(|_| scope.spawn(|_| std::iter::from_fn(back).for_each(&work)));
            std::iter::from_fn(front).for_each(&work);
        });
    }

    /// The result of `work` on each item, in order.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        self.for_each(items.iter().zip(&mut results), |(item, result)| *result = Some(work(item)));
        results.into_iter().flatten().collect()
    }

    /// `None` if the system will give no threads; the caller then works alone.
    fn pool(&self) -> Option<Arc<ThreadPool>> {
        let mut helpers = self.helpers.lock().unwrap_or_else(PoisonError::into_inner);
        let process = std::process::id();
        if helpers.as_ref().is_none_or(|helpers| helpers.process != process) {
            let pool = ThreadPoolBuilder::new().num_threads(self.count - 1).build().ok()?;
            *helpers = Some(Helpers { process, pool: Arc::new(pool) });
        }
        helpers.as_ref().map(|helpers| Arc::clone(&helpers.pool))
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        // A forked child has the pool but none of its threads, and would wait on their locks for ever.
        if self.process != std::process::id() {
            std::mem::forget(Arc::clone(&self.pool));
        }
    }
}
