//! Lists of structs as dictionaries of arrays.

use hairpin::ndarray::Array2;
use hairpin::{CarState, Info, Interface, Outcome, RewardTerms};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

use crate::error::OrRaise;

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Matrix<'py> = Bound<'py, PyArray2<f32>>;
/// The rewards, and whether each episode terminated or was truncated.
pub type Outcomes<'py> = (Vector<'py, f64>, Vector<'py, bool>, Vector<'py, bool>);
/// Items with whether each is present, and the shape that they make.
pub type Filled<T> = (Vec<(bool, T)>, [usize; 2]);

/// A dictionary being filled with an array for each field of some rows.
pub struct Table<'py, 'a, Row> {
    pub columns: Bound<'py, PyDict>,
    rows: &'a [Row],
    shape: Vec<usize>,
}

impl<'py, 'a, Row> Table<'py, 'a, Row> {
    pub fn new(py: Python<'py>, rows: &'a [Row], shape: &[usize]) -> Self {
        Self { columns: PyDict::new(py), rows, shape: shape.to_vec() }
    }

    pub fn scalar<T: Element>(&self, name: &str, field: impl Fn(&Row) -> T) -> PyResult<()> {
        self.put(name, self.rows.iter().map(field).collect(), &self.shape)
    }

    pub fn vector<T: Element, const N: usize>(&self, name: &str, field: impl Fn(&Row) -> [T; N]) -> PyResult<()> {
        self.put(name, self.rows.iter().flat_map(field).collect(), &[&self.shape[..], &[N]].concat())
    }

    /// A table within this one, with a column for each of some `names`, by its index.
    pub fn nested(&self, name: &str, names: &[&str], field: impl Fn(&Row, usize) -> Option<f32>) -> PyResult<()> {
        let inner = Self::new(self.columns.py(), self.rows, &self.shape);
        for (index, name) in names.iter().enumerate() {
            inner.scalar(name, |row| field(row, index).map_or(0.0, f64::from))?;
        }
        self.columns.set_item(name, inner.columns)
    }

    fn put<T: Element>(&self, name: &str, values: Vec<T>, shape: &[usize]) -> PyResult<()> {
        let flat = values.into_pyarray(self.columns.py());
        if shape.len() == 1 {
            self.columns.set_item(name, flat)
        } else {
            self.columns.set_item(name, flat.reshape(shape)?)
        }
    }
}

pub fn outcomes<'py>(py: Python<'py>, outcomes: &[Outcome]) -> Outcomes<'py> {
    (
        PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.reward.into())),
        PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.terminated)),
        PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.truncated)),
    )
}

/// A row for each agent whose environment the last step ended and reset, and its info at its own index.
pub fn finals<'py, 'a, Row: Copy + Default>(
    py: Python<'py>,
    finals: impl Iterator<Item = Option<(&'a [f32], Row)>>,
    interface: &Interface,
) -> (Matrix<'py>, Vec<Row>) {
    let (rows, infos): (Vec<_>, Vec<_>) = finals.map(Option::unwrap_or_default).unzip();
    let (values, size) = (rows.concat(), interface.observation_size());
    (Array2::from_shape_vec((values.len() / size, size), values).expect("whole rows").into_pyarray(py), infos)
}

/// As JSON, a pair of an environment and an item for each that `read` gives.
pub fn by_env<T: Serialize>(envs: usize, read: impl Fn(usize) -> hairpin::Result<Vec<T>>) -> PyResult<String> {
    let mut pairs = Vec::new();
    for env in 0..envs {
        pairs.extend(read(env).or_raise()?.into_iter().map(|item| (env, item)));
    }
    Ok(serde_json::to_string(&pairs).unwrap_or_default())
}

/// Each environment's items and whether each is present, and their shape. One with fewer than the rest is filled out.
pub fn filled_out<T: Copy + Default>(
    envs: usize,
    read: impl Fn(usize) -> hairpin::Result<Vec<T>>,
) -> PyResult<Filled<T>> {
    let envs = (0..envs).map(read).collect::<hairpin::Result<Vec<_>>>().or_raise()?;
    let most = envs.iter().map(Vec::len).max().unwrap_or(0);
    let rows = envs
        .iter()
        .flat_map(|items| (0..most).map(|index| (index < items.len(), items.get(index).copied().unwrap_or_default())));
    Ok((rows.collect(), [envs.len(), most]))
}

/// The types are those that Gymnasium's `SyncVectorEnv` makes from Python's numbers.
pub fn infos<'py>(py: Python<'py>, infos: &[Info], with_terms: bool) -> PyResult<Bound<'py, PyDict>> {
    let table = Table::new(py, infos, &[infos.len()]);
    // One pass, while the other threads wait: a large batch's rows do not stay in the cache from column to column.
    let rows = infos.iter().map(|info| {
        let counts = (i64::from(info.laps), i64::from(info.position), info.end_reason.map_or(0, |why| why as i64));
        let flags = (info.last_lap_clean, info.off_course, info.wall_contact, info.car_contact);
        (info.progress_m, f64::from(info.last_lap_s), counts, flags)
    });
    let (progress, last_lap, (laps, position, end_reason), (clean, off_course, wall, car)) = rows.collect();
    table.put("progress_m", progress, &table.shape)?;
    table.put("laps", laps, &table.shape)?;
    table.put("last_lap_s", last_lap, &table.shape)?;
    for (name, flags) in
        [("last_lap_clean", clean), ("off_course", off_course), ("wall_contact", wall), ("car_contact", car)]
    {
        table.put(name, flags, &table.shape)?;
    }
    table.put("position", position, &table.shape)?;
    table.put("end_reason", end_reason, &table.shape)?;
    if with_terms {
        table.nested("reward_terms", RewardTerms::NAMES, |info, index| info.reward_terms.values().nth(index))?;
    }
    Ok(table.columns)
}

/// Arrays by environment and car. An environment with fewer cars than the rest is filled out with zeros.
pub fn states(py: Python<'_>, mut envs: Vec<Vec<CarState>>) -> PyResult<Bound<'_, PyDict>> {
    let shape = [envs.len(), envs.iter().map(Vec::len).max().unwrap_or(0)];
    envs.iter_mut().for_each(|cars| cars.resize(shape[1], CarState::default()));
    let cars = envs.concat();
    let table = Table::new(py, &cars, &shape);
    table.scalar("present", |car| car.present)?;
    table.scalar("civilian", |car| car.civilian)?;
    table.vector("pose", |car| [car.xyz[0], car.xyz[1], car.heading.into()])?;
    table.scalar("z", |car| car.xyz[2])?;
    table.vector("velocity", |car| car.velocity)?;
    table.scalar("speed", |car| car.velocity.iter().map(|part| part * part).sum::<f32>().sqrt())?;
    table.scalar("yaw_rate", |car| car.yaw_rate)?;
    table.scalar("steering", |car| car.steering)?;
    table.vector("controls", |car| car.controls)?;
    table.scalar("s", |car| car.s)?;
    table.scalar("offset", |car| car.offset)?;
    table.scalar("progress_m", |car| car.progress_m)?;
    table.scalar("slip", |car| car.sideslip)?;
    table.vector("slip_ratio", |car| car.slip_ratio)?;
    table.vector("slip_angle", |car| car.slip_angle)?;
    table.vector("tyre_load", |car| car.tyre_load)?;
    table.scalar("airborne", |car| car.airborne)?;
    table.scalar("off_course", |car| car.off_course)?;
    table.scalar("wall_contact", |car| car.wall_contact)?;
    table.scalar("car_contact", |car| car.car_contact)?;
    table.scalar("contacts", |car| i64::from(car.tally.contacts))?;
    table.scalar("at_fault_contacts", |car| i64::from(car.tally.faults))?;
    table.scalar("track_limits", |car| i64::from(car.tally.track_limits))?;
    table.scalar("cut_corners", |car| i64::from(car.tally.cut_corners))?;
    table.scalar("respawns", |car| i64::from(car.tally.respawns))?;
    table.scalar("penalty_s", |car| car.tally.penalty_s)?;
    table.scalar("slipstream", |car| car.slipstream)?;
    table.scalar("skill_shift", |car| car.skill_shift)?;
    table.scalar("target_m", |car| car.target_m)?;
    table.scalar("item", |car| car.item.map_or(0, |item| item as i64))?;
    table.scalar("trick_points", |car| i64::from(car.tally.trick_points))?;
    table.scalar("fuel", |car| car.fuel)?;
    table.scalar("tyre_wear", |car| car.tyre_wear)?;
    table.scalar("damage", |car| car.damage)?;
    table.scalar("in_pit_lane", |car| car.in_pit_lane)?;
    table.scalar("pit_stops", |car| i64::from(car.tally.pit_stops))?;
    table.scalar("ran_dry", |car| i64::from(car.tally.ran_dry))?;
    table.vector("tuning", |car| car.tuning)?;
    table.scalar("time_s", |car| car.tally.time_s)?;
    table.scalar("position", |car| i64::from(car.tally.position))?;
    table.scalar("gap_s", |car| car.tally.gap_s)?;
    table.vector("sectors_s", |car| car.tally.sectors_s)?;
    table.scalar("laps", |car| i64::from(car.tally.laps))?;
    table.scalar("last_lap_s", |car| car.tally.last_lap_s)?;
    table.scalar("race_s", |car| car.tally.race_s)?;
    table.scalar("finished", |car| car.tally.finished)?;
    Ok(table.columns)
}
