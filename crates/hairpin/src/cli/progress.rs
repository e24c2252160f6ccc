//! Showing how training is going.

use hairpin_learn::Progress;
use indicatif::ProgressStyle;

const TICKS: u64 = 1000;
/// Where stderr is not a terminal, a line is printed this many times in a run.
const LINES: f64 = 10.0;

/// A bar on stderr, or a line now and then where that is not a terminal.
pub struct ProgressBar {
    bar: indicatif::ProgressBar,
    /// `None` until the run has begun.
    lines: Option<u32>,
}

impl Default for ProgressBar {
    fn default() -> Self {
        let style = ProgressStyle::with_template("training {bar:28.cyan/blue} {percent:>3}%  {wide_msg}");
        let bar = indicatif::ProgressBar::new(TICKS).with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(indicatif::ProgressFinish::AndClear), lines: None }
    }
}

impl ProgressBar {
    /// Shows the latest.
    pub fn show(&mut self, progress: &Progress) {
        if self.lines.is_none() && progress.replay_bytes > 0 {
            let megabytes = progress.replay_bytes.div_ceil(1_000_000);
            self.bar.suspend(|| super::note(format_args!("replay memory will grow to {megabytes} MB, and no further")));
        }
        let figure = |name| progress.figures.iter().find(|figure| figure.0 == name).map_or(0.0, |figure| figure.1);
        let message = format!(
            "{:.0} s, {:.1} M steps, {:.0} km/h, {:.2} mishaps a minute",
            progress.seconds,
            progress.env_steps as f64 / 1e6,
            3.6 * figure("drive/speed"),
            figure("drive/mishaps_per_minute")
        );
        let line = (progress.share * LINES) as u32;
        if line > *self.lines.get_or_insert(0) && self.bar.is_hidden() && !progress.figures.is_empty() {
            self.lines = Some(line);
            super::note(format_args!("training {:>3.0}%  {message}", 100.0 * progress.share));
        }
        self.bar.set_position((progress.share * TICKS as f64) as u64);
        self.bar.set_message(message);
    }
}
