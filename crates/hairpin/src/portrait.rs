//! Drivatars as tables and pictures.

use std::fmt::Write;

use hairpin_base::Result;
use hairpin_drivatar::{CircuitSummary, Drivatar, DrivatarSummary, LeftOut, Prediction, SegmentSummary};
use hairpin_judge::table;
use hairpin_line::RacingLine;
use hairpin_track::Track;
use hairpin_view::{Likeness, Trace};

const KPH: f64 = 3.6;

/// A Drivatar's traits, a table for each circuit, and the laps that it left out.
pub fn describe(summary: &DrivatarSummary) -> String {
    let DrivatarSummary { name, car, laps, traits, .. } = summary;
    let mut text = format!("{name}: {} in the {}\n", count(*laps, "lap"), plain(car));
    if traits.evidence_s > 0.0 {
        let (gap, passing, contacts) = (traits.following_s, 100.0 * traits.passing, traits.contacts_per_minute);
        write!(text, "follows at {gap:.2} s, attacks for {passing:.0}% of its time close behind, and causes {contacts:.2} contacts a minute in company").ok();
    } else {
        text += "no laps among other cars, so it races as a plain scripted driver does";
    }
    if !summary.friends.is_empty() {
        write!(text, "\nfriends: {}", summary.friends.join(", ")).ok();
    }
    for circuit in &summary.circuits {
        let header = ["segment", "from, m", "line, m left", "mean km/h", "slowest", "time, s", "lost, s"];
        let rows = circuit.segments.iter().map(|at| {
            vec![
                at.name.clone(),
                format!("{:.0}", at.start),
                format!("{:+.1} ± {:.1}", at.offset, at.offset_std),
                format!("{:.0} ± {:.1}", KPH * at.speed, KPH * at.speed_std),
                format!("{:.0}", KPH * at.slowest),
                format!("{:.2}", at.time_s),
                format!("{:+.2}", at.lost_s),
            ]
        });
        write!(
            text,
            "\n\n{}\n{}",
            headline(circuit),
            table(&[header.map(String::from).into()].into_iter().chain(rows).collect::<Vec<_>>(), &[0])
        )
        .ok();
    }
    text + &list_left_out(&summary.left_out)
}

pub fn headline(circuit: &CircuitSummary) -> String {
    let CircuitSummary { length_m, lap_time_s, reference_lap_s, .. } = circuit;
    let (name, laps) = (named(&circuit.name, circuit.has_guessed_edges), count(circuit.laps, "lap"));
    let over = 100.0 * (lap_time_s / reference_lap_s - 1.0);
    format!("{name}, {length_m:.0} m, {laps}: {lap_time_s:.2} s, {over:+.1}% on its car's reference lap")
}

fn named(circuit: &str, has_guessed_edges: bool) -> String {
    plain(circuit) + if has_guessed_edges { " (edges guessed)" } else { "" }
}

pub fn list_left_out(laps: &[LeftOut]) -> String {
    let lines = laps.iter().map(|lap| format!("\n  {}: {}", plain(&lap.lap), plain(&lap.reason)));
    if laps.is_empty() { String::new() } else { format!("\n\nleft out:{}", lines.collect::<String>()) }
}

/// Two Drivatars on one circuit, segment by segment.
pub fn contrast(names: [&str; 2], [first, second]: [&CircuitSummary; 2]) -> String {
    let [a, b] = names;
    let header = [
        "segment".into(),
        "from, m".into(),
        format!("{a}, km/h"),
        format!("{b}, km/h"),
        format!("{a}, m left"),
        format!("{b}, m left"),
        format!("{a} loses, s"),
    ];
    let rows = first.segments.iter().zip(&second.segments).map(|(ours, theirs)| {
        let speed = |at: &SegmentSummary| format!("{:.0} ± {:.1}", KPH * at.speed, KPH * at.speed_std);
        let line = |at: &SegmentSummary| format!("{:+.1} ± {:.1}", at.offset, at.offset_std);
        vec![
            ours.name.clone(),
            format!("{:.0}", ours.start),
            speed(ours),
            speed(theirs),
            line(ours),
            line(theirs),
            format!("{:+.2}", ours.time_s - theirs.time_s),
        ]
    });
    let rows: Vec<_> = [header.into()].into_iter().chain(rows).collect();
    format!("{a} on {}\n{b} on {}\n\n{}", headline(first), headline(second), table(&rows, &[0]))
}

/// A PNG image of a Drivatar on a track, against `another` or else its car's reference lap.
pub fn draw(drivatar: &Drivatar, another: Option<&Drivatar>, track: &Track) -> Result<Vec<u8>> {
    let likeness = |drivatar: &Drivatar| {
        let Prediction { s, xy, offset, offset_std, speed, speed_std, lap_time, .. } = drivatar.predict(track, None)?;
        let trace = Trace { label: format!("{}, {lap_time:.2} s", drivatar.name()), xy, s, speed };
        Ok(Likeness { trace, offset, offset_std, speed_std })
    };
    let reference = || {
        let line = RacingLine::reference(track, drivatar.car())?;
        Ok(Likeness { trace: trace("reference", &line), offset: line.offset().to_vec(), ..Likeness::default() })
    };
    let title = format!("{} on {}", drivatar.name(), named(track.name(), drivatar.has_guessed(track)));
    hairpin_view::portrait(track, &title, [&likeness(drivatar)?, &another.map_or_else(reference, likeness)?])
}

/// A racing line, ready to draw.
pub fn trace(name: &str, line: &RacingLine) -> Trace {
    let label = format!("{name}, {:.2} s", line.lap_time());
    Trace { label, xy: line.xy().to_vec(), s: line.s().to_vec(), speed: line.speed().to_vec() }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// Text from a stranger's file, without anything that a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
