//! GPX tracks and routes.

use hairpin_base::{Context, Result, ensure, invalid};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::globe::{self, Fix};
use crate::TrackOptions;
use crate::survey::Survey;

/// The points of one `<trk>` or `<rte>`, and the line of each.
#[derive(Default)]
struct Path {
    fixes: Vec<Fix>,
    lines: Vec<usize>,
}

/// Reads the track or route with the most points. Waypoints only mark places, and are passed over.
pub fn read(text: &str, options: &TrackOptions) -> Result<Survey> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut paths = vec![Path::default()];
    let mut open: Vec<String> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = reader.buffer_position() as usize;
        line += text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
        counted = position;
        let path = paths.last_mut().expect("there is a path from the start");
        match reader.read_event().map_err(|error| invalid!("line {line}: not valid XML: {error}"))? {
            Event::Start(tag) => {
                let name = tag.local_name().as_ref().to_lowercase();
                if is_point(&name) {
                    path.fixes.push(fix(&tag).within(format_args!("line {line}"))?);
                    path.lines.push(line);
                } else if name == "trk" || name == "rte" {
                    paths.push(Path::default());
                }
                open.push(name);
            }
            Event::Text(content) if matches!(&open[..], [.., point, last] if is_point(point) && last == "ele") => {
                if let Some(fix) = path.fixes.last_mut().filter(|_| !content.trim().is_empty()) {
                    fix.height = number(&content, "ele").within(format_args!("line {line}"))?;
                }
            }
            Event::End(_) => drop(open.pop()),
            Event::Eof => break,
            _ => {}
        }
    }
    let path = paths.into_iter().max_by_key(|path| path.fixes.len()).unwrap_or_default();
    ensure!(!path.fixes.is_empty(), "this XML has no GPX track points (<trkpt>) or route points (<rtept>)");
    ensure!(open.is_empty(), "line {line}: the file is cut short, inside <{}>", open[open.len() - 1]);
    globe::survey(&path.fixes, path.lines, options)
}

fn is_point(name: &str) -> bool {
    name == "trkpt" || name == "rtept"
}

fn fix(tag: &BytesStart) -> Result<Fix> {
    let degrees = |name: &str| {
        let found = tag.attributes().flatten().find(|found| found.key.local_name().as_ref().eq_ignore_ascii_case(name));
        number(&found.ok_or_else(|| invalid!("the point has no `{name}`"))?.value, name)
    };
    Ok(Fix { latitude: degrees("lat")?, longitude: degrees("lon")?, height: f64::NAN })
}

/// Some exporters write their locale's decimal comma.
fn number(text: &str, what: &str) -> Result<f64> {
    let shown = || text.chars().take(40).collect::<String>();
    text.trim().replace(',', ".").parse().map_err(|_| invalid!("{what} {:?} is not a number", shown()))
}
