//! The `catch-up` director.

use std::sync::Arc;

use hairpin_env::driver::{Director, Handicap, Standing};
use hairpin_rivals::CatchUp;

use crate::support::{Meeting, Outing, scenario};

const BAND: &str = "kind = 'catch-up'\ndead_zone = 20\nramp = 100\nresponse = 2\n\
    [behind]\nskill = 0.4\npower = 0.1\n[ahead]\nskill = 0.2\ngrip = 0.05\n";

fn direct(lead: f32, current: Handicap, elapsed: f32) -> [f32; 3] {
    let handicap = CatchUp::from_toml(BAND).unwrap().direct(Standing { lead, race_share: 0.5 }, current, elapsed);
    [handicap.skill, handicap.power, handicap.grip]
}

#[test]
fn the_pull_has_a_dead_zone_a_ramp_and_caps() {
    let settled = |lead| direct(lead, Handicap::default(), 10.0);
    assert_eq!([settled(-20.0), settled(0.0), settled(20.0)], [[0.0; 3]; 3]);
    assert_eq!([settled(-70.0), settled(-5000.0)], [[0.2, 0.05, 0.0], [0.4, 0.1, 0.0]]);
    assert_eq!([settled(70.0), settled(5000.0)], [[-0.1, 0.0, -0.025], [-0.2, 0.0, -0.05]]);
}

#[test]
fn the_pull_changes_no_faster_than_its_response_time() {
    assert_eq!(direct(-5000.0, Handicap::default(), 0.5), [0.1, 0.025, 0.0]);
    assert_eq!(direct(0.0, Handicap { skill: 0.4, power: 0.1, grip: 0.0 }, 1.0), [0.2, 0.05, 0.0]);
}

#[test]
fn the_band_keeps_slower_and_faster_rivals_near_the_player() {
    let outing = Outing::built_in("larkhill", "gt3");
    let leads = |director: Option<Arc<dyn Director>>| -> Vec<f64> {
        let venues = [[1.0, 0.6], [0.3, 0.9]].map(|skills| outing.venue(skills.map(|skill| outing.pilot(skill))));
        let mut scenario = scenario(venues.into(), 3);
        scenario.director = director;
        Meeting::from_grid(scenario).finish().iter().map(|cars| cars[1].progress_m - cars[0].progress_m).collect()
    };
    let (free, banded) = (leads(None), leads(Some(Arc::new(CatchUp::standard()))));
    assert!(free[0] < -500.0 && free[1] > 500.0, "{free:?}");
    assert!(banded.iter().all(|lead| lead.abs() < 200.0), "{banded:?}");
}

#[test]
fn a_bad_file_is_refused_by_key() {
    for (from, to, words) in [
        ("ramp", "rampp", "did you mean `ramp`"),
        ("power = 0.1", "power = 2", "`behind`: `power` must be from 0 to 0.5"),
        ("response = 2", "response = nan", "`response`"),
        ("'catch-up'", "'pure'", "`kind`"),
        ("kind", "version = 2\nkind", "version 2"),
    ] {
        let message = CatchUp::from_toml(&BAND.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
