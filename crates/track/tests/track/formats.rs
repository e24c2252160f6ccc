//! One ring, written in every format: 200 m in radius, anticlockwise, 4 m to the left edge and 7 m to the right.

use std::f64::consts::TAU;

use hairpin_track::{Surface, Track, TrackOptions};

use crate::support::*;

const COUNT: usize = 240;

fn rows(row: impl Fn(f64, f64) -> String) -> Vec<String> {
    circle(200.0, COUNT).into_iter().map(|[x, y]| row(x, y)).collect()
}

fn table(header: &str, row: impl Fn(f64, f64) -> String) -> String {
    format!("{header}\n{}\n", rows(row).join("\n"))
}

/// Latitude and longitude near 45° N, 10° E, where a degree of each is 111,132 m and 78,847 m.
fn degrees(x: f64, y: f64) -> (f64, f64) {
    (45.0 + y / 111_132.0, 10.0 + x / 78_847.0)
}

/// Checks the radii of the edges, and that the ring is not mirrored.
fn assert_ring(track: &Track, [inner, outer]: [f64; 2]) {
    assert!(track.is_closed(), "{track:?}");
    assert_sound(track);
    let radius = track.length() / TAU;
    for station in track.stations() {
        assert!((station.curvature * radius - 1.0).abs() < 0.03, "{station:?}");
        assert!((radius - station.width_left - inner).abs() < 0.05, "{station:?}");
        assert!((radius + station.width_right - outer).abs() < 0.05, "{station:?}");
    }
    assert!((track.at(0.0).heading - TAU / 4.0).abs() < 0.01);
}

#[test]
fn centre_lines_are_read_by_name_by_position_and_in_any_unit() {
    let tables = [
        table("# x_m,y_m,w_tr_right_m,w_tr_left_m", |x, y| format!("{x},{y},7,4")),
        table("# surveyed in spring", |x, y| format!("{x} {y} 7 4")),
        table("Ring\n\nLeft Width (cm);Y;X [km];Right Width", |x, y| {
            format!("400;{y};{};7", x / 1e3).replace('.', ",")
        }),
    ];
    for text in tables {
        assert_ring(&load("ring.txt", text).unwrap(), [196.0, 207.0]);
    }
}

#[test]
fn banking_is_read_in_radians_or_degrees() {
    for (name, value) in [("banking_rad", -0.1), ("Bank (deg)", -0.1f64.to_degrees())] {
        let track =
            load("bowl.csv", table(&format!("x,y,width,{name}"), |x, y| format!("{x},{y},10,{value}"))).unwrap();
        assert_ring(&track, [195.0, 205.0]);
        assert!((track.at(9.0).banking + 0.1).abs() < 1e-9);
    }
}

#[test]
fn a_racing_line_is_12_m_wide_unless_told_otherwise() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, table("# s_m; x_m; y_m; vx_mps", |x, y| format!("0;{x};{y};8"))).unwrap();
    assert_ring(&Track::load(&file).unwrap(), [194.0, 206.0]);
    let mut options = TrackOptions::default();
    options.width = Some(8.0);
    assert_ring(&Track::load_with(&file, &options).unwrap(), [196.0, 204.0]);
}

#[test]
fn edge_pairs_give_widths_and_banking_even_if_askew_or_mislabelled() {
    for [inner, outer] in [["left", "right"], ["right", "left"]] {
        let header = [inner, outer].map(|side| ["x", "y", "z"].map(|axis| format!("{side}_bound_{axis}")).join(","));
        let (sine, cosine) = libm::sincos(0.002);
        let text = table(&format!("{},pos_x,pos_y", header.join(",")), |x, y| {
            let turned = [x * cosine - y * sine, x * sine + y * cosine];
            format!("{},{},0,{},{},1.1,{x},{y}", 0.98 * x, 0.98 * y, 1.035 * turned[0], 1.035 * turned[1])
        });
        let track = load("edges.csv", text).unwrap();
        assert_ring(&track, [196.0, 207.0]);
        assert!((track.at(9.0).banking + libm::atan(0.1)).abs() < 1e-3);
    }
}

#[test]
fn places_on_the_globe_become_metres_in_every_format() {
    let on_globe = |row: fn(f64, f64) -> String| rows(|x, y| row(degrees(x, y).0, degrees(x, y).1));
    let positions = on_globe(|lat, lon| format!("[{lon},{lat},50]")).join(",");
    let feature = |line: &str| format!(r#"{{"geometry":{{"type":"LineString","coordinates":[{line}]}}}}"#);
    let geojson = format!(r#"{{"features":[{},{}]}}"#, feature("[10,45],[10,45.001]"), feature(&positions));
    let track_points = on_globe(|lat, lon| format!("<trkpt lat='{lat}' lon='{lon}'><ele>50</ele></trkpt>")).join("\n");
    let gpx = format!(
        "<gpx><wpt lat='1' lon='1'/><trk><trkseg>{track_points}</trkseg><trkseg>{track_points}</trkseg></trk></gpx>"
    );
    let mut timer = on_globe(|lat, lon| format!(r#"{{"lat":{:.0},"lon":{:.0},"elev":50000}}"#, lat * 1e7, lon * 1e7));
    timer[7] = timer[7].replace(":50000", ":0");
    timer[8] = timer[8].replace(r#","elev":50000"#, "");
    let timer = format!(r#"{{"pts":[{}]}}"#, timer.join(","));
    let csv = format!("Lat,Lon,Altitude\n{}", on_globe(|lat, lon| format!("{lat},{lon},50")).join("\n"));
    for text in [geojson, gpx, timer, csv] {
        let track = load("no-extension", text).unwrap();
        assert_ring(&track, [194.0, 206.0]);
        assert!(track.stations().iter().all(|station| (station.z - 50.0).abs() < 1e-6));
    }
}

fn fast_lane() -> Vec<u8> {
    let mut words = vec![7, COUNT as u32, 0, 0];
    for ([x, y], index) in circle(200.0, COUNT).into_iter().zip(0..) {
        words.extend([x as f32, 3.0, -y as f32, 0.0].map(f32::to_bits).into_iter().chain([index]));
    }
    words.push(COUNT as u32);
    for index in 0..COUNT {
        let mut details = [0.0; 18];
        (details[5], details[6]) = (4.0, if (100..106).contains(&index) { 29.0 } else { 7.0 });
        words.extend(details.map(f32::to_bits));
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_fast_lane_is_unmirrored_and_loses_its_spike() {
    let track = load("fast_lane.ai", fast_lane()).unwrap();
    assert_ring(&track, [196.0, 207.0]);
    assert!((track.at(0.0).z - 3.0).abs() < 1e-6);
    assert!(load("fast_lane.ai", &fast_lane()[..9000]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn a_table_may_state_its_own_verges() {
    let text = table("x,y,wall_left_m,runoff_left,kerb_right", |x, y| format!("{x},{y},0.5,Tarmac,2"));
    let at = load("street.csv", text).unwrap().at(100.0);
    assert_eq!((at.verge_left.wall, at.verge_left.runoff, at.verge_right.kerb), (0.5, Surface::Tarmac, 2.0));
}

fn saved(track: &Track) -> String {
    let folder = tempfile::tempdir().unwrap();
    track.save(folder.path().join("track.csv")).unwrap();
    std::fs::read_to_string(folder.path().join("track.csv")).unwrap()
}

#[test]
fn a_saved_track_comes_back_bit_for_bit() {
    for track in Track::BUILT_IN.iter().flat_map(|name| Track::built_in(name)).chain([Track::generate(1)]) {
        let back = load("other.csv", saved(&track)).unwrap();
        assert_eq!((back.name(), back.fingerprint()), (track.name(), track.fingerprint()));
        assert!(back.stations() == track.stations() && back.segments() == track.segments());
    }
}

#[test]
fn an_edited_saved_track_is_shaped_afresh() {
    let track = Track::built_in("larkhill").unwrap();
    let text = saved(&track);
    let thinned: Vec<_> = text.lines().take(6).chain(text.lines().skip(6).step_by(3)).collect();
    let back = load("edited.csv", thinned.join("\n")).unwrap();
    assert!((back.length() - track.length()).abs() < 0.1 && (back.at(900.0).z - track.at(900.0).z).abs() < 0.05);
    assert_eq!(back.at(420.0).verge_right.runoff, track.at(420.0).verge_right.runoff);
}

#[test]
fn a_newer_saved_track_asks_for_an_upgrade() {
    let text = saved(&Track::generate(1)).replace("hairpin-track: 1", "hairpin-track: 2");
    assert!(load("new.csv", text).unwrap_err().to_string().contains("version 2 is newer"));
}
