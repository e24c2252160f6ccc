//! Tests of `hairpin-view`, on the pixels.

use hairpin_track::{Points, Track};
use hairpin_view::{GapCurve, Sprite, Trace, frame, gap_chart, picture};
use tiny_skia::Pixmap;

const SIZE: [u32; 2] = [320, 400];

fn car_on(track: &Track, s: f64, offset: f64, length: f64) -> Sprite {
    let [x, y, _] = track.point(s, offset);
    Sprite { x, y, heading: track.at(s).heading, length, width: 0.4 * length }
}

/// A road to the north-east, with twice as much tarmac to the left of its centre line as to the right.
fn lopsided_road(scale: f64) -> Track {
    let mut points = Points::default();
    points.xy = vec![[0.0, 0.0], [300.0 * scale, 400.0 * scale]];
    (points.width_left, points.width_right) = (Some(vec![8.0 * scale; 2]), Some(vec![4.0 * scale; 2]));
    Track::from_points("road", points).unwrap()
}

fn lap(track: &Track, speed: impl Fn(f64) -> f64) -> Trace {
    let s: Vec<_> = (0..=500).map(|index| f64::from(index) * track.length() / 500.0).collect();
    let xy = s.iter().map(|&s| [track.at(s).x, track.at(s).y]).collect();
    Trace { label: "lap".into(), xy, speed: s.iter().map(|&s| speed(s)).collect(), s }
}

#[test]
fn a_frame_faces_the_way_the_car_does_unmirrored_and_at_the_cars_scale() {
    for scale in [1.0, 0.1] {
        let track = lopsided_road(scale);
        let bytes = frame(&track, &[car_on(&track, 200.0 * scale, 0.0, 4.0 * scale)], 0, SIZE);
        assert_eq!(bytes.len(), 320 * 400 * 3);
        // Sixteen car lengths span the 320 pixels, so the road runs from 40 left of the middle to 20 right of it.
        let top_row = &bytes.as_chunks::<3>().0[..320];
        let tarmac: Vec<_> = (0..320).filter(|&x| top_row[x].iter().all(|&part| part < 90)).collect();
        assert!(tarmac[0].abs_diff(120) <= 1 && tarmac[tarmac.len() - 1].abs_diff(179) <= 1, "{tarmac:?}");
    }
}

#[test]
fn a_rival_ahead_and_to_the_left_is_drawn_there() {
    let track = lopsided_road(1.0);
    let cars = [car_on(&track, 200.0, 0.0, 4.0), car_on(&track, 220.0, 5.0, 4.0)];
    let (alone, together) = (frame(&track, &cars[..1], 0, SIZE), frame(&track, &cars, 0, SIZE));
    let changed: Vec<_> = (0..alone.len()).filter(|&byte| alone[byte] != together[byte]).map(|byte| byte / 3).collect();
    assert!(!changed.is_empty());
    assert!(changed.iter().all(|pixel| (pixel % 320).abs_diff(135) <= 5 && (pixel / 320).abs_diff(188) <= 11));
}

#[test]
fn every_built_in_track_makes_a_png() {
    for track in Track::BUILT_IN.iter().flat_map(|name| Track::built_in(name)) {
        let image = Pixmap::decode_png(&picture(&track, track.name(), &[]).unwrap()).unwrap();
        let tarmac = image.pixels().iter().filter(|pixel| (pixel.red(), pixel.blue()) == (0x3b, 0x48)).count();
        assert!(tarmac > 10_000, "{track:?} covers {tarmac} pixels");
    }
}

#[test]
fn the_map_shows_where_the_trace_is_slow_and_fast() {
    let track = Track::built_in("copper-bowl").unwrap();
    let trace = lap(&track, |s| if track.at(s).x < 0.0 { 20.0 } else { 60.0 });
    let image = Pixmap::decode_png(&picture(&track, "", &[trace]).unwrap()).unwrap();
    let colours_in_column =
        |x| (110..900).flat_map(|y| image.pixel(x, y)).map(|at| (at.red(), at.green())).collect::<Vec<_>>();
    let (west, east) = (colours_in_column(600), colours_in_column(1200));
    let (is_blue, is_yellow) = (|at: &(u8, u8)| *at == (0x4f, 0x6b), |at: &(u8, u8)| at.0 == 0xff && at.1 == 0xf4);
    assert!(west.iter().any(is_blue) && !west.iter().any(is_yellow) && east.iter().any(is_yellow));
}

#[test]
fn a_gap_is_drawn_solid_as_far_as_it_goes_and_its_target_dashed() {
    let (lead, target) = ([Some(80.0), Some(80.0), None], [Some(-80.0); 3]);
    let curve = GapCurve { label: "leaders".into(), lead: &lead, target: Some(&target) };
    let image = Pixmap::decode_png(&gap_chart("", "", &[curve]).unwrap()).unwrap();
    let is_red = |x, y| image.pixel(x, y).is_some_and(|at| at.red() > 200 && at.green() < 150);
    let marked = |columns: std::ops::Range<u32>, rows: std::ops::Range<u32>| {
        columns.filter(|&x| rows.clone().any(|y| is_red(x, y))).count()
    };
    assert_eq!((marked(200..700, 100..450), marked(850..1350, 100..450)), (500, 0));
    assert!((200..400).contains(&marked(850..1350, 450..850)));
}

#[test]
fn odd_input_is_drawn_or_refused_without_a_panic() {
    let track = lopsided_road(1.0);
    for odd in [f64::NAN, f64::INFINITY, 1e300, -1e9, 0.0] {
        let car = car_on(&track, 10.0, 0.0, 4.0);
        let cars =
            [Sprite { x: odd, ..car }, Sprite { length: odd, ..car }, Sprite { heading: odd, width: odd, ..car }];
        (0..4).for_each(|follow| assert_eq!(frame(&track, &cars, follow, [7, 5]).len(), 105));
        let mut trace = lap(&track, |_| odd);
        (trace.xy[3], trace.s[4]) = ([odd; 2], odd);
        picture(&track, &"long title ".repeat(100), &[trace, Trace::default()]).unwrap();
        gap_chart("", "", &[GapCurve { label: String::new(), lead: &[Some(odd); 2], target: Some(&[]) }]).unwrap();
    }
    assert!(frame(&track, &[], 0, [0, 5]).is_empty());
    let uneven = Trace { s: vec![0.0], ..Trace::default() };
    assert!(picture(&track, "", &[uneven]).unwrap_err().to_string().contains("0 points, 1 distances"));
}
