//! A batch of environments off road.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_offroad::{Offroad, Rover, Scene};

use super::CourierSettings;
use super::shot::shot;
use crate::Options;
use crate::worlds::{Envs, Plan};

/// Many couriers, each with its hunters, stepped together. It is to a terrain what [`VecEnv`](crate::VecEnv) is to a
/// circuit.
///
/// ```
/// use hairpin::ndarray::Array2;
/// use hairpin::{CourierEnv, Options};
///
/// let mut envs = CourierEnv::new(4, &Options::new().set("terrain", "generated:1").set("hunters", 3))?;
/// envs.reset(0)?;
/// let step = envs.step(Array2::zeros((4, 2)).view())?;
/// assert!(step.infos[0].route_m > 100.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub type CourierEnv = Envs<CourierSettings>;

/// How to reset one environment. Whatever is left out follows from its seed and its settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CourierStart {
    /// A new seed. Without one, the environment goes on to its old seed's next episode.
    pub seed: Option<u64>,
    /// An index into the environment's list of terrains.
    pub terrain: Option<usize>,
    /// Where the courier starts.
    pub origin: Option<[f32; 2]>,
    /// The way that it faces, in radians anticlockwise from east.
    pub heading: Option<f32>,
    /// Where the depot is.
    pub destination: Option<[f32; 2]>,
}

impl CourierEnv {
    /// `hairpin/Courier-v0`: bring cargo over wild country, past those who want it.
    pub fn new(num_envs: usize, options: &Options) -> Result<Self> {
        Self::open(num_envs, CourierSettings::given(options)?, options.supplied.clone(), None)
    }

    /// The courier in one environment, and then its hunters.
    pub fn state(&self, env: usize) -> Result<Vec<Rover>> {
        Ok(self.scene(env, false)?.movers().collect())
    }

    /// As [`state`](Self::state), but as the latest step left it, before any same-step reset.
    pub fn final_state(&self, env: usize) -> Result<Vec<Rover>> {
        Ok(self.scene(env, true)?.movers().collect())
    }

    /// Points along the way that someone means to go, by its id. The courier's, 0, is the cheapest way to the depot.
    pub fn route(&self, env: usize, id: usize) -> Result<Vec<[f32; 3]>> {
        let scene = self.scene(env, false)?;
        check_range("id", id, 0..=scene.scenario.seats.len()).map(|()| scene.path(id))
    }

    /// A view from above one environment's courier, as rows of red, green and blue bytes.
    pub fn render(&self, env: usize, [width, height]: [u32; 2]) -> Result<Vec<u8>> {
        check_range("width", width, 1..=8192).and(check_range("height", height, 1..=8192))?;
        Ok(hairpin_view::offroad_frame(&shot(self.scene(env, false)?), [width, height]))
    }

    pub(crate) fn scene(&self, env: usize, is_final: bool) -> Result<Scene<'_>> {
        self.check_env(env).map(|()| Offroad::scene(&self.batch, env, is_final))
    }
}
