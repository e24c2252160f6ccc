//! A report as a page. Its tables are written here as they are for a terminal, and its charts are drawn in the browser.

use std::collections::BTreeMap;

use hairpin_base::Result;
use hairpin_pages::Page;
use hairpin_replay::Replay;
use serde_json::json;

use crate::summary::FIGURES;
use crate::{Report, text};

impl Report {
    /// One page with the results, their charts and the replay, which needs nothing else.
    pub fn to_html(&self) -> Result<String> {
        let summary = json!(self.summary);
        let written = FIGURES.iter().map(|figure| {
            let interval = self.summary.intervals.get(figure.key).copied().flatten();
            (
                figure.key,
                [figure.kind.write(summary[figure.key].as_f64(), false), figure.kind.write_interval(interval, false)],
            )
        });
        let mut finishes = vec![0; self.cars()];
        for race in self.races.iter().filter(|race| race.finished) {
            finishes.get_mut(race.position as usize - 1).into_iter().for_each(|count| *count += 1);
        }
        // For each kind: those that the driver was in, those that it was blamed for, and all.
        let mut incidents = BTreeMap::<_, [usize; 3]>::new();
        for incident in &self.incidents {
            let counted = [incident.car == 0 || incident.other == Some(0), incident.at_fault == Some(0), true];
            let counts = incidents.entry(&incident.kind).or_default().iter_mut();
            counts.zip(counted).for_each(|(count, is_counted)| *count += usize::from(is_counted));
        }
        let first: Vec<_> = self.classification.iter().take_while(|car| car.race == 0).cloned().collect();
        let data = json!({
            "report": self,
            "written": written.collect::<BTreeMap<_, _>>(),
            "figures": text::figures(self),
            "tracks": text::tracks(&self.tracks),
            "classification": text::classification(&first),
            "finishes": finishes,
            "incidents": incidents,
            "replay": self.replay.as_ref().map(Replay::to_base64).transpose()?,
        });
        let driver = self.replay.as_ref().map_or("Report", |replay| &replay.footage().scene.cars[0].name);
        Ok(Page::Report.html(driver, &data))
    }
}
