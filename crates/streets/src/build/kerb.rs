//! The edge of a junction's carriageway.

use super::plan::{Arm, Fate, Plan};
use crate::path::{Pose, steps};
use crate::plane::{Bounds, Point, Vector, meeting};

/// In a junction of many nodes, the kerb is drawn in to this far from the nearest link.
const MARGIN: f32 = 2.2;

impl Plan {
    /// Points along a hub's links.
    fn driven(&self, hub: usize) -> impl Iterator<Item = Point> {
        self.hubs[hub].links.iter().flat_map(|link| link.path.steps(1.0).map(|s| link.path.at(s).point()))
    }

    /// The widest circle that the links leave free in the middle of a roundabout inside a hub.
    pub fn island(&self, hub: usize) -> Option<(Point, f32)> {
        let folded = self.arms_of(hub, Fate::Folded).map(|arm| &self.streets[arm.street]);
        let ring = folded.filter(|street| street.way.is_roundabout).flat_map(|street| street.line.poses());
        let ring = Bounds::of(ring.map(Pose::point));
        let radius = self.driven(hub).map(|point| point.distance(ring.middle())).fold(f32::MAX, f32::min) - MARGIN;
        let is_whole = self.arms_of(hub, Fate::Open).all(|arm| !self.streets[arm.street].way.is_roundabout);
        (is_whole && (1.0..ring.size()[0].min(ring.size()[1]) / 2.0).contains(&radius))
            .then_some((ring.middle(), radius))
    }

    /// The mouths in turn, with a kerb from each to the next.
    pub fn outline(&self, hub: usize, arms: &[Arm]) -> Vec<Point> {
        let mut mouths: Vec<(Pose, f32)> =
            arms.iter().map(|&arm| (self.mouth(arm), self.streets[arm.street].way.half_width())).collect();
        let centre = Bounds::of(mouths.iter().map(|(mouth, half)| mouth.moved(-half, 0.0).point())).middle();
        let angle = |mouth: &Pose| [1.0, 0.0].angle_to(mouth.point().minus(centre).plus(mouth.facing.times(2.0)));
        mouths.sort_by(|a, b| angle(&a.0).total_cmp(&angle(&b.0)));
        let kerb = |(index, &(mouth, half)): (usize, &(Pose, f32))| {
            let (next, next_half) = mouths[(index + 1) % mouths.len()];
            let (from, to) = (mouth.moved(0.0, half), next.moved(0.0, -next_half));
            if self.hubs[hub].nodes.len() == 1 || from.point().distance(to.point()) < 8.0 {
                return corner(from, to);
            }
            self.beside_link(hub, [from.point(), to.point()]).unwrap_or_else(|| {
                let driven: Vec<Point> = self.driven(hub).collect();
                wrapped(&wrapped(&corner(from, to), &driven), &driven)
            })
        };
        mouths.iter().enumerate().flat_map(kerb).collect()
    }

    /// The edge of the link that runs between the lanes at two ends of a kerb, if one does.
    fn beside_link(&self, hub: usize, [from, to]: [Point; 2]) -> Option<Vec<Point>> {
        self.hubs[hub].links.iter().find_map(|link| {
            let mut poses: Vec<Pose> = link.path.steps(2.5).map(|s| link.path.at(s)).collect();
            if poses[0].point().distance(to) < poses[0].point().distance(from) {
                poses.reverse();
            }
            let (first, last) = (poses[0], poses[poses.len() - 1]);
            let offset = first.facing.cross(from.minus(first.point()));
            let edge = poses[1..poses.len() - 1].iter().map(|pose| pose.moved(0.0, offset).point());
            let is_beside = first.point().distance(from) < 2.6 && last.moved(0.0, offset).point().distance(to) < 1.0;
            is_beside.then(|| [from].into_iter().chain(edge).chain([to]).collect())
        })
    }
}

/// A kerb from the side of one mouth to that of another, curved if they make a corner.
fn corner(from: Pose, to: Pose) -> Vec<Point> {
    let (start, end) = (from.point(), to.point());
    let legs = meeting([start, from.facing], [end, to.facing]);
    let Some(legs) = legs.filter(|legs| legs.iter().all(|leg| (-1.5 * start.distance(end)..0.0).contains(leg))) else {
        return vec![start, end];
    };
    let apex = from.moved(legs[0], 0.0).point();
    steps([0.0, 1.0], 0.17).map(|share| start.towards(apex, share).towards(apex.towards(end, share), share)).collect()
}

/// A line with each point, and more between them, drawn in towards the nearest of some others.
fn wrapped(line: &[Point], inside: &[Point]) -> Vec<Point> {
    let legs = line.windows(2).flat_map(|leg| {
        steps([0.0, 1.0], 3.0 / leg[0].distance(leg[1]).max(1.0)).skip(1).map(|share| leg[0].towards(leg[1], share))
    });
    let drawn_in = |point: Point| {
        let nearest = inside.iter().copied().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        nearest.map_or(point, |nearest| nearest.towards(point, MARGIN / nearest.distance(point).max(MARGIN)))
    };
    let mut points: Vec<Point> = line[..1].iter().copied().chain(legs.map(drawn_in)).collect();
    points.dedup_by(|next, last| next.distance(*last) < 1.0);
    points.push(line[line.len() - 1]);
    points
}
