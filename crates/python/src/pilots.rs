//! Drivers for another game's cars.

use hairpin::Motion;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::Table;
use crate::error::OrRaise;
use crate::options::Options;
use crate::track::Track;

/// It holds SIMD lanes, which need more alignment than Python gives an object, so it is boxed.
#[pyclass(module = "hairpin._core")]
pub struct Pilots(Box<hairpin::Pilots>);

#[pymethods]
impl Pilots {
    #[new]
    fn new(py: Python, track: &Track, drivers: Vec<String>, options: &Options) -> PyResult<Self> {
        py.detach(|| hairpin::Pilots::new(&track.0, &drivers, &options.0)).map(Box::new).map(Self).or_raise()
    }

    /// A row of `states` is x, y, heading, the velocity, the yaw rate, whether that is known, the action, and whether
    /// the car is present.
    fn drive<'py>(&mut self, py: Python<'py>, states: PyReadonlyArray2<f64>, dt: f64) -> PyResult<Bound<'py, PyDict>> {
        let states = states.as_array();
        let motions = states.rows().into_iter().map(|row| {
            let mut motion = Motion::new([row[0], row[1]], row[2], [row[3], row[4]]);
            motion.yaw_rate = (row[6] != 0.0).then_some(row[5]);
            (motion.action, motion.present) = ([row[7], row[8]], row[9] != 0.0);
            motion
        });
        let controls = self.0.drive(&motions.collect::<Vec<_>>(), dt).or_raise()?;
        let table = Table::new(py, &controls, &[controls.len()]);
        table.scalar("steer", |car| f64::from(car.steer))?;
        table.scalar("throttle", |car| f64::from(car.throttle))?;
        table.scalar("brake", |car| f64::from(car.brake))?;
        table.scalar("reverse", |car| car.reverse)?;
        table.scalar("steering_angle", |car| f64::from(car.steering_angle))?;
        table.scalar("acceleration", |car| f64::from(car.acceleration))?;
        table.vector("target", |car| car.target)?;
        table.scalar("target_speed", |car| f64::from(car.target_speed))?;
        table.scalar("power", |car| f64::from(car.power))?;
        table.scalar("grip", |car| f64::from(car.grip))?;
        Ok(table.columns)
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        Ok(self.0.observe().or_raise()?.into_pyarray(py))
    }

    fn reset(&mut self, seed: u64) {
        self.0.reset(seed);
    }
}
