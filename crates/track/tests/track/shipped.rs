//! The built-in and generated tracks.

use hairpin_base::random::digest;
use hairpin_track::{SegmentKind, Track};

use crate::support::*;

/// The least grass between two parts of the track that are far apart along it and at much the same height.
fn clearance(track: &Track) -> f64 {
    let probes: Vec<_> = track.stations().iter().step_by(6).collect();
    let pairs = (0..probes.len()).flat_map(|a| (a + 10..probes.len().min(a + probes.len() - 10)).map(move |b| (a, b)));
    let level = pairs.map(|(a, b)| (probes[a], probes[b])).filter(|(a, b)| (a.z - b.z).abs() < 6.0);
    -largest(
        level
            .map(|(a, b)| a.width_left + b.width_left - ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)).sqrt()),
    )
}

#[test]
fn built_in_tracks_are_sound_and_never_meet_themselves_on_the_level() {
    for name in Track::BUILT_IN {
        let track = Track::built_in(name).unwrap();
        assert_sound(&track);
        assert!(clearance(&track) > 5.0 * track.step() && sharpest_crest(&track) > 500.0, "{name}");
        assert_eq!((track.name(), track.is_closed()), (*name, *name != "raven-pass"));
    }
    assert!(Track::built_in("monza").is_none());
}

#[test]
fn generated_circuits_are_sound_and_varied() {
    let tracks: Vec<_> = (0..200).chain([u64::MAX]).map(Track::generate).collect();
    for track in &tracks {
        assert_sound(track);
        let widths = track.stations().iter().map(|station| station.width_left + station.width_right);
        assert!(widths.clone().all(|width| (8.0..=16.0).contains(&width)), "{track:?}");
        assert!(track.is_closed() && (2500.0..7000.0).contains(&track.length()), "{track:?}");
        let (clearance, crest) = (clearance(track), sharpest_crest(track));
        assert!(clearance > 5.0 && crest > 500.0, "{track:?} has {clearance} m of clearance and a {crest} m crest");
    }
    let share = |has: &dyn Fn(&Track) -> bool| tracks.iter().filter(|track| has(track)).count() as f64 / 201.0;
    let has_kind = |kind| move |track: &Track| track.segments().iter().any(|segment| segment.kind == kind);
    assert!(share(&has_kind(SegmentKind::Hairpin)) > 0.7 && share(&has_kind(SegmentKind::Chicane)) > 0.7);
    assert!((0.4..0.6).contains(&share(&|track| track.at(-1.0).heading > track.at(0.0).heading)));
    assert!((0.4..0.9).contains(&share(&|track| track.stations().iter().any(|station| station.z.abs() > 5.0))));
}

#[test]
fn a_rough_circuit_is_the_generated_one_with_ragged_edges() {
    for seed in (0..100).chain([u64::MAX]) {
        let (rough, smooth) = (Track::generate_rough(seed), Track::generate(seed));
        assert_sound(&rough);
        assert!(clearance(&rough) > 0.0 && (rough.length() / smooth.length() - 1.0).abs() < 0.01, "{rough:?}");
        assert!(largest(rough.stations().iter().map(|at| smooth.project([at.x, at.y]).1.abs())) < 3.0, "{rough:?}");
        assert!(largest(rough.stations().iter().map(|at| (at.width_left - at.width_right).abs())) > 0.5, "{rough:?}");
    }
}

/// Users train on these names and compare results, so they never change. An improvement needs a new name.
#[test]
fn names_keep_their_meaning() {
    let hash = |tracks: Vec<Track>| {
        digest(&tracks.iter().flat_map(|track| track.fingerprint().to_le_bytes()).collect::<Vec<_>>())
    };
    let generated = hash((0..20).map(Track::generate).collect());
    let built_in = hash(Track::BUILT_IN.iter().flat_map(|name| Track::built_in(name)).collect());
    assert_eq!(format!("{generated:016x} {built_in:016x}"), "46ad85fb81429af3 f1fdc8203d885bf2");
    assert_eq!(format!("{:016x}", hash((0..20).map(Track::generate_rough).collect())), "a98b09253d84a699");
}
