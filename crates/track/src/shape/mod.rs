//! From a survey to stations. Each stage is a function over a chain of nodes, and [`build`] runs them in turn.

mod closure;
mod fairing;
mod relief;
mod repair;
mod tidy;
mod verges;

use std::collections::HashMap;

use hairpin_base::{Result, ensure};

use crate::plane::{cross, distance, norm, wrapped};
use crate::series::{Series, median};
use crate::spline::Spline;
use crate::station::Station;
use crate::survey::{Node, Origin, Survey};
use crate::{Points, Track, limits};

impl Track {
    /// The track through a centre line, cleaned and repaired as one from a file is.
    pub fn from_points(name: &str, points: Points) -> Result<Self> {
        let gap = points.z.iter().flatten().position(|z| z.is_nan());
        let survey = Survey::of_points(points)?;
        match gap {
            Some(index) => Err(survey.fault(&survey.nodes[index], "z is not a number")),
            None => build(name, survey),
        }
    }
}

/// The size of a track's details beside those of a full-size one, and the metres between its stations.
pub fn scale_for(width: f64) -> f64 {
    (width / 12.0).max((width - 3.0) / 4.0).min(1.0)
}

pub fn build(name: &str, mut survey: Survey) -> Result<Track> {
    survey.check()?;
    let mut nodes = std::mem::take(&mut survey.nodes);
    let width = median(nodes.iter().map(Node::width));
    let scale = scale_for(width);

    relief::fill_gaps(&mut nodes, survey.origin);
    let has_whole_heights = nodes.iter().all(|node| node.z.fract() == 0.0);
    let nodes = tidy::tidied(nodes, survey.origin, width);
    let (nodes, closed) = closure::resolve(nodes, survey.closed, width);
    check_course(&nodes, closed, width, &survey)?;

    let quality = fairing::Quality::of(&nodes, closed, survey.origin, scale);
    let nodes = if quality.is_sparse { fairing::filled_in(&nodes, closed, scale) } else { nodes };
    let mut nodes = resampled(&nodes, closed, scale);
    check_crowding(&nodes, scale, &survey)?;
    let is_designed = survey.origin == Origin::Design;
    if !is_designed {
        fairing::fair(&mut nodes, closed, &quality, scale);
    }
    // A very sharp corner takes more than one round.
    for _ in 0..4 {
        if !repair::ease_folds(&mut nodes, closed, scale) {
            break;
        }
        nodes = resampled(&nodes, closed, scale);
    }
    if !is_designed {
        let is_rough = survey.origin == Origin::Globe || quality.is_sparse || has_whole_heights;
        relief::smooth(&mut nodes, closed, is_rough, scale);
    }

    let (mut stations, sources, step) = stations(&nodes, closed, scale);
    let series = Series { len: stations.len(), closed };
    check_stations(&stations, &sources, step, closed, &survey)?;
    repair::trim_folds(&mut stations, series, step);
    verges::lay(&mut stations, series, step, scale);
    if !survey.verges.is_empty() {
        verges::adopt(&mut stations, sources.iter().map(|&source| survey.verges[source]));
    }
    Ok(Track::new(name, stations, step, closed))
}

/// The length of each link of a chain, with the one that closes a loop.
fn chords(nodes: &[Node], closed: bool) -> Vec<f64> {
    let links = nodes.len().saturating_sub(usize::from(!closed));
    (0..links).map(|index| distance(nodes[index].xy, nodes[(index + 1) % nodes.len()].xy)).collect()
}

/// The angle through which a chain turns at each node; 0 at the ends of a stage.
fn turns(nodes: &[Node], closed: bool) -> Vec<f64> {
    let series = Series { len: nodes.len(), closed };
    let turns = nodes.iter().enumerate().map(|(index, node)| {
        let [before, after] = [-1, 1].map(|by| nodes[series.shifted(index, by)].xy);
        crate::plane::turn_at(before, node.xy, after)
    });
    turns.collect()
}

/// Refuses a chain that is too short, too long or folded flat, before any work is done in proportion to its length.
fn check_course(nodes: &[Node], closed: bool, width: f64, survey: &Survey) -> Result<()> {
    let chords = chords(nodes, closed);
    let (length, longest) = (chords.iter().sum::<f64>().abs(), limits::STATIONS as f64 * scale_for(width));
    ensure!(
        length >= if closed { 3.0 * width } else { width },
        "the track is only {length:.2} m long, and {width:.2} m wide; x and y are read as metres, \
         and degrees need columns named lat and lon"
    );
    if length > longest {
        let leap = (0..chords.len()).max_by(|&a, &b| chords[a].total_cmp(&chords[b])).unwrap_or(0);
        let message = format!(
            "the track is {length:.0} m long, over the limit of {longest:.0} m at its width; \
             its longest step is {:.0} m",
            chords[leap]
        );
        return Err(survey.fault(&nodes[(leap + 1) % nodes.len()], &message));
    }
    match turns(nodes, closed).iter().position(|turn| turn.abs() > 172f64.to_radians()) {
        Some(index) => Err(survey.fault(&nodes[index], "the track doubles back on itself")),
        None => Ok(()),
    }
}

/// Refuses a scribble. Finding each node's neighbours takes longer the more road there is round it.
fn check_crowding(nodes: &[Node], step: f64, survey: &Survey) -> Result<()> {
    let (side, mut crowds) = (limits::SQUARE * step, HashMap::new());
    let square = |node: &Node| node.xy.map(|part| (part / side).floor() as i64);
    for run in nodes.chunk_by(|a, b| square(a) == square(b)) {
        let crowd = crowds.entry(square(&run[0])).or_insert(0);
        *crowd += run.len();
        if *crowd > limits::CROWD {
            let most = limits::CROWD as f64 * step;
            let message = format!("the track is a tangle, over the limit of {most:.0} m in a square of {side:.0} m");
            return Err(survey.fault(&run[0], &message));
        }
    }
    Ok(())
}

fn check_stations(stations: &[Station], sources: &[usize], step: f64, closed: bool, survey: &Survey) -> Result<()> {
    ensure!(stations.len() <= limits::STATIONS, "the track is over the limit of {} stations", limits::STATIONS);
    for (index, (station, &source)) in stations.iter().zip(sources).enumerate() {
        // Where a corner is over within a step or two, stations no longer describe what lies between them.
        let next = stations.get(index + 1).or(closed.then_some(&stations[0]));
        let surprise = |next: &Station| {
            wrapped(next.heading - station.heading - step * station.curvature.midpoint(next.curvature))
        };
        let fault = if !(station.curvature.abs() * step < 0.7 && next.map_or(0.0, surprise).abs() < 0.02) {
            let hint =
                if survey.assumes_width { "; if the track is narrower than assumed, give its width" } else { "" };
            format!("the track turns too sharply to drive{hint}")
        } else if station.slope.abs() > limits::SLOPE {
            format!("the slope is {:.0}%; z is read as metres", 100.0 * station.slope)
        } else {
            continue;
        };
        return Err(survey.fault(&Node { xy: station.xy(), source, ..Node::default() }, &fault));
    }
    Ok(())
}

/// Nodes evenly spaced along the spline through these.
fn resampled(nodes: &[Node], closed: bool, step: f64) -> Vec<Node> {
    let (samples, _) = Spline::new(nodes.iter().map(Node::channels).collect(), closed).evenly(step);
    samples.iter().map(|sample| Node::from_channels(sample.value, nodes[sample.nearest % nodes.len()].source)).collect()
}

/// Stations without verges, the source point of each, and the exact step between them.
fn stations(nodes: &[Node], closed: bool, step: f64) -> (Vec<Station>, Vec<usize>, f64) {
    let (samples, step) = Spline::new(nodes.iter().map(Node::channels).collect(), closed).evenly(step);
    let mut heading = 0.0;
    let stations = samples.iter().map(|sample| {
        let [x, y, z, left, right, banking] = sample.value;
        let (velocity, acceleration) = ([sample.first[0], sample.first[1]], [sample.second[0], sample.second[1]]);
        let speed = norm(velocity);
        heading += wrapped(libm::atan2(velocity[1], velocity[0]) - heading);
        let curvature = cross(velocity, acceleration) / (speed * speed * speed);
        let (width_left, width_right, slope) = (left.max(0.0), right.max(0.0), sample.first[2] / speed);
        Station { x, y, z, heading, curvature, width_left, width_right, slope, banking, ..Station::default() }
    });
    let sources = samples.iter().map(|sample| nodes[sample.nearest % nodes.len()].source);
    (stations.collect(), sources.collect(), step)
}
