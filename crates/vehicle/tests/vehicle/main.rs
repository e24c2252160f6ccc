//! The physics, against the laws that it must keep.

mod cars;
mod contacts;
mod motion;
mod simple;

use hairpin_vehicle::Car;

fn all_cars() -> impl Iterator<Item = Car> {
    Car::built_in_names().map(|name| Car::built_in(name).unwrap())
}

/// A built-in car with some keys changed.
fn changed(name: &str, changes: serde_json::Value) -> Car {
    Car::built_in(name).unwrap().with(changes.as_object().unwrap().clone()).unwrap()
}
