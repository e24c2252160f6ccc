//! The limits in docs/city-maps.md, and those of a sketch.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use hairpin_streets::*;
use prost::encoding::{bytes, uint32};

use crate::files::{gzipped, refusal};

const MB: usize = 1 << 20;

/// A length-delimited field of a protobuf message.
fn field(tag: u32, content: Vec<u8>) -> Vec<u8> {
    let mut field = Vec::new();
    bytes::encode(tag, &content, &mut field);
    field
}

fn zlib_blob(content: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    field(3, encoder.finish().unwrap())
}

/// A PBF file with an empty header, and then one blob so many times.
fn pbf(kind: &str, blob: &[u8], times: usize) -> Vec<u8> {
    let framed = |kind: &str, blob: &[u8]| {
        let mut header = field(1, kind.into());
        uint32::encode(3, &(blob.len() as u32), &mut header);
        [&(header.len() as u32).to_be_bytes()[..], &header, blob].concat()
    };
    [framed("OSMHeader", &field(1, Vec::new())), framed(kind, blob).repeat(times)].concat()
}

/// Way 1 is a road through nodes 1 to 4,000, and ways 2 and 3 lead to it and from it.
fn with_relations(members: &str, times: usize) -> Vec<u8> {
    let way = |id: u32, nodes: std::ops::RangeInclusive<u32>| {
        let nodes: String = nodes.map(|node| format!("<nd ref='{node}' lat='0' lon='{node}e-5'/>")).collect();
        format!("<way id='{id}'>{nodes}<tag k='highway' v='road'/></way>")
    };
    let tags = "<tag k='type' v='restriction'/><tag k='restriction' v='no_entry'/>";
    let relations: String = (0..times).map(|id| format!("<relation id='{id}'>{members}{tags}</relation>")).collect();
    format!("<osm>{}{}{}{relations}</osm>", way(1, 1..=4000), way(2, 0..=1), way(3, 4000..=4001)).into()
}

fn member(role: &str, way: u32) -> String {
    format!("<member type='way' ref='{way}' role='{role}'/>")
}

#[test]
fn what_unpacks_past_its_limit_is_refused() {
    let megabyte = vec![b' '; MB];
    for (file, cause) in [
        (gzipped(&megabyte).repeat(513), "more than the limit of 512 MB"),
        (pbf("Unread", &zlib_blob(&megabyte), 513), "more than the limit of 512 MB"),
        (pbf("OSMData", &zlib_blob(&megabyte.repeat(33)), 1), "more than the limit of 32 MB"),
        (pbf("OSMData", &field(1, megabyte.repeat(33)), 1), "over the limit of 32 MB"),
        (pbf("OSMData", &field(7, megabyte), 1), "not compressed with zlib"),
    ] {
        let refusal = refusal(&file);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn over_30_million_items_are_refused() {
    // A block holds a group, which holds a way, which has a million nodes.
    let block = field(2, field(3, field(8, vec![0; 1_000_000])));
    assert!(refusal(&pbf("OSMData", &zlib_blob(&block), 30)).contains("over 30000000 elements, members and tags"));
    assert!(refusal(&with_relations(&member("via", 1), 7501)).contains("relations run through over 30000000 nodes"));
}

#[test]
fn over_6_million_ways_relations_and_tags_are_refused_and_a_long_tag_counts_for_more() {
    let is_refused = |block: &[u8], times| {
        refusal(&pbf("OSMData", &zlib_blob(block), times)).contains("over 6000000 ways, relations and tags")
    };
    assert!(is_refused(&field(2, field(3, Vec::new()).repeat(100_000)), 61));
    for (name, is_too_long) in [("Mill Lane".to_owned(), false), ("🚗".repeat(255), true)] {
        let strings = ["", "name", &name].map(|text| field(1, text.into())).concat();
        let [ids, latitudes, longitudes] = [1, 8, 9].map(|tag| field(tag, vec![0; 200_000]));
        let nodes = [ids, latitudes, longitudes, field(10, [1, 2, 0].repeat(200_000))].concat();
        assert_eq!(is_refused(&[field(1, strings), field(2, field(2, nodes))].concat(), 1), is_too_long);
    }
}

#[test]
fn a_restriction_counts_once_for_each_of_its_turns() {
    let members = [member("from", 2).repeat(7), member("via", 1), member("to", 3).repeat(8)].concat();
    assert!(refusal(&with_relations(&members, 150)).contains("relations run through over 30000000 nodes"));
}

#[test]
fn a_grid_has_2_to_100_junctions_each_way() {
    for (columns, rows) in [(1, 5), (5, 0), (101, 2), (2, usize::MAX)] {
        let refusal = Streets::grid(columns, rows, Side::Right).unwrap_err().to_string();
        assert_eq!(refusal, format!("a grid has 2 to 100 junctions each way, not {columns}x{rows}"));
    }
}

#[test]
fn a_sketch_beyond_its_limits_is_refused() {
    let streets = |count: u16, east: f32, way: Way| {
        let mut sketch = Sketch::new(Side::Right);
        for north in (0..count).map(|row| 60.0 * f32::from(row)) {
            let ends = [0.0, east].map(|east| sketch.node([east, north]));
            sketch.way(&ends, way.clone());
        }
        sketch
    };
    for (sketch, cause) in [
        (streets(251, 20e3, Way::default()), "5020 km of streets; the most is 5000"),
        (streets(1, 20_001.0, Way::default()), "over 20000 m from the middle"),
        (streets(1, f32::NAN, Way::default()), "over 20000 m from the middle"),
        (streets(1, 90.0, Way { lanes: [7, 1], ..Way::default() }), "its number of lanes is 7, not 1 to 6"),
        (Sketch { nodes: Vec::new(), ..streets(1, 90.0, Way::default()) }, "node 0 is not in the sketch"),
        (streets(1, 10.0, Way::default()), "no street has room for 14 m of road"),
    ] {
        let refusal = sketch.build().unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
