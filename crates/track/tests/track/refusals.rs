//! What cannot be a track gets a message that names the spot, and never a panic.

use hairpin_base::ErrorKind;
use hairpin_base::random::Stream;
use hairpin_track::{Points, Track};

use crate::support::*;

fn assert_refused(result: hairpin_base::Result<Track>, expected: &str) {
    let error = result.expect_err(expected);
    assert!(error.to_string().contains(expected) && error.kind() == ErrorKind::Invalid, "{expected}: {error}");
}

#[test]
fn a_bad_file_is_named_with_its_line() {
    let cases: [(&[u8], &str); 16] = [
        (b"x;y;width\n0;0;7\n50;0;7,5 m\n100;0;7\n150;0;7", "bad.csv, line 3: width \"7,5 m\" is not a number"),
        (b"x,y,width\n0,0,7\n50,0,-7\n", "line 3: widths must be 0 or more"),
        (b"x,y,width\n0,0,7\n50,0,700\n", "line 3: the road must be from 0.1 to 200 m wide"),
        (b"x,y,banking\n0,0,0\n50,0,18\n", "line 3: banking must be within 1 radian"),
        (b"x,y\n0,0\n1e300,0\n", "line 3: x and y must be within"),
        (b"x,y\n0,0\n50,0\n9e7,0\n", "line 4: the track is 90000000 m long, over the limit"),
        (b"x,y\n0,0\n100,0\n200,0\n150,0\n", "line 4: the track doubles back"),
        (b"x,y\n45.001,9.001\n45.002,9.002\n", "degrees need columns named lat and lon"),
        (b"x,y,roadwidth_a\n0,0,7\n50,0,7\n", "cannot tell what `roadwidth_a` is"),
        (b"x,y,X (m)\n0,0,7\n50,0,7\n", "mean the same"),
        (b"time,speed\n0,1\n1,2\n", "found time, speed"),
        (b"lat,lon\n45,9\n145,9\n", "line 3: latitude 145.0"),
        (b"<gpx><trk>\n<trkpt lat='45'/>", "line 2: the point has no `lon`"),
        (b"{\"type\": \"Point\",\n\"coordinates\": [9, 45]}", "found neither a GeoJSON LineString"),
        (b"\x89PNG\r\n\x1a\n", "occupancy map"),
        (b"image: map.png\nresolution: 0.05\n", "occupancy map"),
    ];
    for (content, expected) in cases {
        assert_refused(load("bad.csv", content), expected);
    }
    assert_refused(Track::load("missing.csv"), "cannot read missing.csv");
}

#[test]
fn bad_arrays_name_the_field_or_point() {
    let spoilt = |spoil: fn(&mut Points)| {
        let mut points = points(circle(100.0, 100));
        spoil(&mut points);
        Track::from_points("bad", points)
    };
    assert_refused(spoilt(|points| points.xy.truncate(1)), "needs from 2");
    assert_refused(spoilt(|points| points.xy.resize(2_000_001, [0.0; 2])), "not 2000001");
    assert_refused(spoilt(|points| points.xy[7][1] = f64::NAN), "point 7");
    assert_refused(spoilt(|points| points.z = Some(vec![0.0; 3])), "`z` has 3 values for 100 points");
    assert_refused(spoilt(|points| points.z = Some(vec![f64::NAN; 100])), "point 0: z is not a number");
    assert_refused(spoilt(|points| points.width_left = Some(vec![f64::NAN; 100])), "point 0: widths");
    assert_refused(spoilt(|points| points.width = Some(0.0)), "`width` must be from");
    assert_refused(spoilt(|points| points.xy.fill([1.0; 2])), "only 0.00 m long");
}

#[test]
fn a_cusp_is_beyond_repair_and_its_place_is_given() {
    let error = through(stadium(200.0, 0.4, 0.3)[..1200].to_vec()).unwrap_err().to_string();
    assert!(error.contains("at x = 19") || error.contains("at x = 200"), "{error}");
}

#[test]
fn any_scribble_is_either_sound_or_refused() {
    let mut random = Stream::new(0);
    for case in 0..500 {
        let (stride, wildness) = (libm::exp(random.uniform(-3.0, 5.0)), libm::exp(random.uniform(-3.0, 1.0)));
        let (count, mut heading, mut at) = (2 + random.below(60), 0.0, [0.0; 2]);
        let walk = (0..count).map(|_| {
            heading += wildness * random.normal();
            let step = stride * libm::exp(random.normal()) * f64::from(random.below(10) > 0);
            at = [at[0] + step * libm::cos(heading), at[1] + step * libm::sin(heading)];
            at
        });
        let mut points = points(walk.collect());
        points.width = Some(libm::exp(random.uniform(1.0, 4.0)));
        points.closed = [None, Some(true), Some(false)][random.below(3)];
        points.z = (random.below(2) == 0).then(|| (0..count).map(|_| stride * 0.1 * random.normal()).collect());
        if let Ok(track) = Track::from_points(&format!("scribble {case}"), points) {
            assert_sound(&track);
        }
    }
}
