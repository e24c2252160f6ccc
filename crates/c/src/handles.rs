//! The drivers that C holds. A handle is a number that is never used twice, so a stale one is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hairpin::{Error, Pilots, Result};

/// Each has a lock of its own, so that races on different threads do not wait for each other.
static KEPT: Mutex<BTreeMap<u64, Arc<Mutex<Pilots>>>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicU64 = AtomicU64::new(1);

pub fn keep(pilots: Pilots) -> u64 {
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    lock(&KEPT).insert(handle, Arc::new(Mutex::new(pilots)));
    handle
}

pub fn with<T>(handle: u64, work: impl FnOnce(&mut Pilots) -> Result<T>) -> Result<T> {
    let pilots = lock(&KEPT).get(&handle).cloned().ok_or_else(|| unknown(handle))?;
    work(&mut lock(&pilots))
}

pub fn free(handle: u64) -> Result<()> {
    lock(&KEPT).remove(&handle).map(drop).ok_or_else(|| unknown(handle))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unknown(handle: u64) -> Error {
    Error::invalid(format!("the handle {handle} was never made, or has been freed"))
}
