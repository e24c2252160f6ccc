//! [`hairpin::Pilots`] for C. include/hairpin.h documents each function, and what its pointers must lead to.

#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header has the one rule that all of them share")]

mod handles;
mod memory;
mod structs;

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hairpin::{Error, Options, Pilots, Result, Track};
use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, ensure, invalid};
use serde_json::{Map, Value};

use crate::memory::Array;
use crate::structs::{Controls, Motion, Point};

/// The most elements in an array from C. It is checked before any is read.
const MOST_CARS: usize = 20;
const MOST_POINTS: usize = 1_000_000;

thread_local!(static ERROR: RefCell<CString> = RefCell::default());

/// The result of some work; or 0, with the reason kept for [`hairpin_error`]. No panic gets past it.
fn guarded<T: Default>(work: impl FnOnce() -> Result<T>) -> T {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::failed(format!("a bug in Hairpin: {}", message.unwrap_or("it panicked"))))
    });
    result.unwrap_or_else(|error| {
        let message = CString::new(error.to_string().replace('\0', "\\0")).unwrap_or_default();
        // A thread that is ending has nowhere to keep it.
        let _ = ERROR.try_with(|kept| kept.replace(message));
        T::default()
    })
}

fn seat(track: &Track, toml: &str) -> Result<u64> {
    let mut keys: Map<String, Value> = settings::from_toml(toml, 1).within("`options`")?;
    let drivers = keys.remove("drivers").ok_or_else(|| invalid!("`options` must list the `drivers`"))?;
    let drivers: Vec<String> = settings::from_value(drivers).within("`drivers`")?;
    let options = keys.into_iter().fold(Options::new(), |options, (key, value)| options.set(&key, value));
    Pilots::new(track, &drivers, &options).map(handles::keep)
}

#[unsafe(no_mangle)]
pub extern "C" fn hairpin_error() -> *const c_char {
    ERROR.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_pilots_new(track: *const c_char, options: *const c_char) -> u64 {
    guarded(|| {
        let (track, options) = unsafe { (memory::text("track", track)?, memory::text("options", options)?) };
        seat(&hairpin::track(track)?, options)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_pilots_from_points(
    points: *const Point,
    point_size: usize,
    count: usize,
    closed: i32,
    options: *const c_char,
) -> u64 {
    guarded(|| {
        check_range("count", count, 2..=MOST_POINTS)?;
        let points = Array::new("points", points, point_size, count)?;
        let (points, options) = unsafe { (points.read(), memory::text("options", options)?) };
        seat(&Track::from_points("points", structs::centre_line(&points, closed != 0))?, options)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_pilots_drive(
    pilots: u64,
    states: *const Motion,
    state_size: usize,
    controls: *mut Controls,
    controls_size: usize,
    count: usize,
    dt: f64,
) -> i32 {
    guarded(|| {
        check_range("count", count, 1..=MOST_CARS)?;
        let states = Array::new("states", states, state_size, count)?;
        let controls = Array::new("controls", controls, controls_size, count)?;
        let states: Vec<_> = unsafe { states.read() }.into_iter().map(Into::into).collect();
        let driven = handles::with(pilots, |pilots| pilots.drive(&states, dt))?;
        unsafe { controls.write(driven.into_iter().map(Into::into)) };
        Ok(1)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_pilots_observe(
    pilots: u64,
    car: usize,
    observation: *mut f32,
    capacity: usize,
) -> usize {
    guarded(|| {
        let rows = handles::with(pilots, |pilots| pilots.observe())?;
        let size = rows.ncols();
        check_range("car", car, 0..=rows.nrows() - 1)?;
        if capacity > 0 {
            ensure!(capacity >= size, "an observation has {size} numbers, but `capacity` is {capacity}");
            let observation = Array::new("observation", observation, size_of::<f32>(), size)?;
            unsafe { observation.write(rows.row(car).iter().copied()) };
        }
        Ok(size)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hairpin_pilots_reset(pilots: u64, seed: u64) -> i32 {
    guarded(|| {
        handles::with(pilots, |pilots| {
            pilots.reset(seed);
            Ok(1)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hairpin_pilots_free(pilots: u64) -> i32 {
    guarded(|| handles::free(pilots).map(|()| 1))
}
