//! The file formats, and files that are damaged or foreign.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hairpin_base::Result;
use hairpin_streets::*;

const XML: &str = include_str!("../fixtures/village.osm");
const PBF: &[u8] = include_bytes!("../fixtures/village.osm.pbf");
/// Neither dense nor compressed.
const PLAIN_PBF: &[u8] = include_bytes!("../fixtures/village-plain.osm.pbf");

pub fn sketch(bytes: &[u8]) -> Result<Sketch> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("village.osm");
    std::fs::write(&path, bytes).unwrap();
    Sketch::load(&path, Side::Right)
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn refusal(bytes: &[u8]) -> String {
    sketch(bytes).and_then(|sketch| sketch.build()).unwrap_err().to_string()
}

#[test]
fn the_village_is_read_whole() {
    let village = crate::built::checked(&sketch(XML.as_bytes()).unwrap());
    let high_street =
        village.roads.iter().find(|road| road.name == "Smith & Söhne Road" && !road.exits.is_empty()).unwrap();
    assert_eq!(high_street.exits.iter().map(|exit| exit.turn).collect::<Vec<_>>(), [Turn::Right, Turn::Straight]);
    assert!(matches!(high_street.entry, Entry::Signal { .. }) && high_street.lanes.len() == 2);
    assert_eq!(village.roads.iter().filter(|road| road.entry == Entry::StopSign).count(), 1);
    assert_eq!(
        (village.crossings.len(), village.buildings[0].height, village.areas[0].kind),
        (1, 10.0, AreaKind::Park)
    );
    assert_eq!((&*village.name, village.stations[0].kind), ("village", Service::Fire));
    assert_eq!(village.warnings, ["roads cut where their nodes are missing: 1"]);
    // The fixture is 550 m by 400 m, by the lengths of a degree at 40° S: 85,394 m and 111,035 m.
    let [width, height] = village.bounds().size();
    assert!((width - 548.0).abs() < 0.5 && (height - 400.5).abs() < 1.5, "{width} by {height}");
}

#[test]
fn every_format_gives_the_same_map() {
    let utf16: Vec<u8> = format!("\u{feff}{XML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (ways, end) = (XML.find("<way").unwrap(), XML.find("</osm>").unwrap());
    let nodes = XML.find("<node").unwrap();
    let nodes_last = [&XML[..nodes], &XML[ways..end], &XML[nodes..ways], &XML[end..]].concat();
    let deleted = XML.replace("</osm>", "<node id='99' action='delete' lat='-40' lon='-29.99'/></osm>");
    let expected = format!("{:?}", sketch(XML.as_bytes()).unwrap());
    for bytes in
        [PBF, PLAIN_PBF, &gzipped(XML.as_bytes()), &gzipped(PBF), &utf16, nodes_last.as_bytes(), deleted.as_bytes()]
    {
        assert_eq!(format!("{:?}", sketch(bytes).unwrap()), expected);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for whole in [XML.trim_end().as_bytes(), &gzipped(XML.as_bytes())] {
        assert!((0..whole.len()).step_by(7).all(|length| sketch(&whole[..length]).is_err()));
    }
    // PBF has no mark at its end, so a file that ends after its ways is whole, and has no relations.
    assert_eq!((0..PBF.len()).filter(|&length| sketch(&PBF[..length]).is_ok()).count(), 1);
    assert!(refusal(&PBF[..PBF.len() - 9]).contains("cut short"));
}

#[test]
fn damage_never_panics() {
    let mut random = hairpin_base::random::Stream::new(1);
    let outcomes = (0..600).map(|round| {
        let mut bytes = [XML.as_bytes(), PLAIN_PBF, PBF][round % 3].to_vec();
        let place = random.below(bytes.len());
        bytes[place] ^= 1 << random.below(8);
        sketch(&bytes).is_ok()
    });
    assert!((100..500).contains(&outcomes.filter(|&is_read| is_read).count()));
}

#[test]
fn errors_name_the_cause() {
    let no_nodes = "<osm><way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='road'/></way></osm>";
    for (text, cause) in [
        ("", "village.osm: the file is empty"),
        ("x,y\n1,2\n", "neither OpenStreetMap XML nor PBF"),
        ("BZh91AY&SY", "packed with bzip2"),
        ("<gpx></gpx>", "this XML is <gpx>"),
        ("<osm></osm>", "no road that is open to cars"),
        (no_nodes, "none of their nodes"),
        ("<osm>\n<node id='1' lat='52,5' lon='0'/></osm>", "line 2: lat \"52,5\" is not a number"),
        ("<osm><node id='1' lat='NaN' lon='0'/></osm>", "not degrees on the globe"),
        ("<osm><node id='1' lat='1'/></osm>", "<node> has no `lon`"),
        ("<osm><way id='1'></osm>", "not valid XML"),
        (&"<osm>".repeat(99), "nested over 16 deep"),
    ] {
        assert!(refusal(text.as_bytes()).contains(cause), "{}", refusal(text.as_bytes()));
    }
}
