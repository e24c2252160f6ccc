//! Numbers as different countries write them.

/// Marks that only ever group thousands.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether a cell says that there is no value.
pub fn is_missing(text: &str) -> bool {
    ["", "-", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// A finite number. `decimal_comma` settles only what could be read both ways, such as `1,250`.
pub fn parse(text: &str, decimal_comma: bool) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    if !decimal_comma && let Some(number) = finite(text) {
        return Some(number);
    }
    if text.len() > 64 || !text.ends_with(|letter: char| letter.is_ascii_digit() || letter == '.') {
        return None;
    }
    let text = text.replace(['−', '–'], "-");
    let (decimal, grouping) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let read = |decimal: char, grouping: char| {
        let (whole, fraction) = text.split_once(decimal).unwrap_or((&text, ""));
        finite(&format!("{}.{fraction}", ungrouped(whole, grouping)?))
    };
    read(decimal, grouping).or_else(|| read(grouping, decimal)).or_else(|| finite(&text))
}

/// Whether more of these cells show a decimal comma than a decimal point. Where every cell could be read both
/// ways, the mark is taken to be decimal.
pub fn prefers_decimal_comma<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (mut clear, mut doubtful) = (0, 0);
    for cell in cells {
        let Some(place) = cell.rfind([',', '.']) else { continue };
        let mark = char::from(cell.as_bytes()[place]);
        if cell.matches(mark).count() == 1 && parse(cell, mark == ',').is_some() {
            let votes = if ungrouped(cell, mark).is_some() { &mut doubtful } else { &mut clear };
            *votes += if mark == ',' { 1 } else { -1 };
        }
    }
    if clear == 0 { doubtful > 0 } else { clear > 0 }
}

/// A whole number without its thousands marks, if they are where such marks go.
fn ungrouped(whole: &str, mark: char) -> Option<String> {
    let is_mark = |letter: char| letter == mark || GROUP_MARKS.contains(&letter);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.trim_start_matches(['-', '+']).split(is_mark);
    let first = groups.next().filter(|first| digits(first))?;
    let may_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    groups.all(|group| may_lead && group.len() == 3 && digits(group)).then(|| whole.replace(is_mark, ""))
}
