//! A batch of environments in cities.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_city::{City, Mission, Mover, Scene};

use super::CitySettings;
use super::shot::shot;
use crate::Options;
use crate::worlds::Envs;

/// Many errands or pursuits, stepped together. It is to a city what [`VecEnv`](crate::VecEnv) is to a circuit.
///
/// ```
/// use hairpin::ndarray::Array2;
/// use hairpin::{CityEnv, Options};
///
/// let mut envs = CityEnv::city(4, &Options::new().set("city", "grid:4x4").set("density", 10))?;
/// envs.reset(0)?;
/// let step = envs.step(Array2::zeros((4, 2)).view())?;
/// assert!(step.infos[0].route_m > 200.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub type CityEnv = Envs<CitySettings>;

/// How to reset one environment. Whatever is left out follows from its seed and its settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CityStart {
    /// A new seed. Without one, the environment goes on to its old seed's next episode.
    pub seed: Option<u64>,
    /// An index into the environment's list of cities.
    pub city: Option<usize>,
    /// The first agent starts in the lane that is nearest to this point.
    pub origin: Option<[f32; 2]>,
    /// The lane is one that runs about this way, in radians anticlockwise from east.
    pub heading: Option<f32>,
    /// Likewise its destination, or a race's first checkpoint.
    pub destination: Option<[f32; 2]>,
}

impl CityEnv {
    /// `hairpin/City-v0`: reach a destination lawfully and safely.
    pub fn city(num_envs: usize, options: &Options) -> Result<Self> {
        Self::open(num_envs, CitySettings::read(options, Mission::Errand)?, options.supplied.clone(), None)
    }

    /// `hairpin/Pursuit-v0`: chase a fugitive; or, with the option `mission`, flee or race.
    pub fn pursuit(num_envs: usize, options: &Options) -> Result<Self> {
        Self::open(num_envs, CitySettings::read(options, Mission::Chase)?, options.supplied.clone(), None)
    }

    /// Every car, person and animal in one environment, the seats' cars first.
    pub fn state(&self, env: usize) -> Result<Vec<Mover>> {
        Ok(self.scene(env, false)?.movers().collect())
    }

    /// As [`state`](Self::state), but as the latest step left it, before any same-step reset.
    pub fn final_state(&self, env: usize) -> Result<Vec<Mover>> {
        Ok(self.scene(env, true)?.movers().collect())
    }

    /// Points along the rest of an agent's route, about two metres apart.
    pub fn route(&self, env: usize, agent: usize) -> Result<Vec<[f32; 3]>> {
        check_range("agent", agent, 0..=self.agents() - 1)?;
        Ok(self.scene(env, false)?.route(agent))
    }

    /// Moves an agent's control to the car with this id, of those in [`state`](Self::state) that are being driven.
    pub fn shift(&mut self, env: usize, agent: usize, id: u32) -> Result<()> {
        self.scene(env, false)?;
        City::shift(&mut self.batch, env, agent, id)
    }

    /// A view from above one environment's first agent, as rows of red, green and blue bytes.
    pub fn render(&self, env: usize, [width, height]: [u32; 2]) -> Result<Vec<u8>> {
        check_range("width", width, 1..=8192).and(check_range("height", height, 1..=8192))?;
        Ok(hairpin_view::city_frame(&shot(self.scene(env, false)?), [width, height]))
    }

    pub(crate) fn scene(&self, env: usize, is_final: bool) -> Result<Scene<'_>> {
        self.check_env(env).map(|()| City::scene(&self.batch, env, is_final))
    }
}
