//! The same numbers come out of a table however it was saved, and a spoilt one names its line.

use hairpin_base::table::{MAX_COLUMNS, Table};

const X: [f64; 3] = [1.5, -2.25, 1300.0];
const Y: [f64; 3] = [0.5, 4.0, -0.125];

fn column(table: &Table, key: &str) -> hairpin_base::Result<Vec<f64>> {
    table.numbers(table.find(&[key]).unwrap_or_else(|| panic!("no `{key}` in {:?}", table.columns())))
}

fn error(text: &str) -> String {
    Table::parse(text).and_then(|table| table.numbers(0).and(table.numbers(1))).unwrap_err().to_string()
}

#[test]
fn every_dialect_gives_the_same_numbers() {
    let dialects = [
        "x,y\n1.5,0.5\n-2.25,4\n1300,-0.125\n",
        "x,y\r\n1.5,0.5\r\n-2.25,4\r\n1300,-0.125",
        "x,y\r1.5,0.5\r-2.25,4\r1300,-0.125\r",
        "\u{feff}X;Y\n1,5;0,5\n-2,25;4\n1300;-0,125\n",
        "sep=;\nx;y;\n1,5;0,5;\n−2,25;4;\n1.300,0;-0,125;\n",
        "x;y\n1,5;0,5\n-2,25;4\n1.300;-0,125\n",
        "x\ty\n1,5\t0,5\n-2,25\t4\n1\u{a0}300\t-0,125\n",
        "x | y\n1.5 | .5\n-2.25 | +4\n1.3e3 | -0.125\n",
        "  x (m)   y (m)\n  1.5   0.5\n -2.25  4 # apex\n1300  -0.125\n",
        "x y\n1,5 0,5\n-2,25 4\n1300 -0,125\n",
        "\"x\",\"y\"\n\"1,5\",\"0,5\"\n\"-2,25\",4\n1300,\"-0,125\"\n",
        "x,y\n1.5,0.5\n-2.25,4\n\"1,300\",-0.125\n",
        "# made by hand\n# x_m, y_m\n1.5, 0.5\n\n-2.25, 4\n# pit entry\n1300, -0.125\n",
        "# x,y\n1.5 0.5\n-2.25 4\n1300 -0.125\n",
        "\"Lap 3\nDriver, Ada\nFormat,3\n,\nx,y\nm,m\n1.5,0.5\n-2.25,4\n1300,-0.125\nEnd of export\n",
        ",note,Y [m],x\n0,\"a, \"\"b\"\"\",0.5,1.5\n1,,4,-2.25\n2,Car #3,-0.125,1300\n",
        "x,y\n1.5,0.5\nx,y\n-2.25,4\n1300,-0.125\n",
    ];
    for text in dialects {
        let table = Table::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((column(&table, "x").unwrap(), column(&table, "y").unwrap()), (X.into(), Y.into()), "{text:?}");
    }
}

#[test]
fn utf16_files_are_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<_> = "\u{feff}x\ty\r\n1.5\t0.5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, bytes).unwrap();
    assert_eq!(column(&Table::read(file.path(), 1000).unwrap(), "y").unwrap(), [0.5]);
}

#[test]
fn without_a_header_no_row_is_lost() {
    let table = Table::parse("My circuit\n1.5,0.5\n-2.25,4\n1300,-0.125\n").unwrap();
    assert_eq!((table.numbers(0).unwrap(), table.has_plain_header()), (X.into(), false));
    assert_eq!(table.notes(), ["My circuit"]);
}

#[test]
fn units_are_parted_from_names() {
    let table = Table::parse("Width_Left (m),speed_kph,Height in ft,Time,s_m\n,,,s,\n1,2,3,4,5\n").unwrap();
    let parts: Vec<_> = table.columns().iter().map(|column| (column.key.as_str(), column.unit.as_str())).collect();
    assert_eq!(parts, [("widthleft", "m"), ("speed", "kph"), ("height", "ft"), ("time", "s"), ("s", "m")]);
}

#[test]
fn text_cells_and_gaps_are_kept() {
    let table = Table::parse("driver,session,time\nAda,\"Practice 1, wet\",99.5\nBen,Race,n/a\nCy,Race,98\n").unwrap();
    assert_eq!((table.len(), table.text(0, 1), table.line(2)), (3, "Practice 1, wet", 4));
    assert_eq!((table.number(0, 2).unwrap(), table.number(1, 2).unwrap()), (Some(99.5), None));
    assert!(table.numbers_with_gaps(2).unwrap()[1].is_nan());
}

#[test]
fn a_spoilt_row_is_an_error_that_names_its_line() {
    assert_eq!(error("x;width\n1;7\n\n2;7,5 m\n3;7\n4;7\n"), "line 4: width \"7,5 m\" is not a number");
    assert_eq!(error("x,y\r\nabout 1,2\r\n3,4\r\n5,6\r\n"), "line 2: x \"about 1\" is not a number");
    assert_eq!(error("x,y\n#DIV/0!,2\n3,4\n5,6\n"), "line 2: x \"#DIV/0!\" is not a number");
    assert_eq!(error("x,y\n1,2\n3,inf\n5,6\n7,8\n"), "line 3: y \"inf\" is not a number");
    assert_eq!(error("x,y\n1,2\n3,4\n5,6\n7,8\n9\n"), "line 6: y has no value");
    assert!(error("x,y\n1,5,2,5\n3,5,4,5\n").starts_with("line 2: expected 2 cells, found 4"));
    assert_eq!(error("\n# nothing\n"), "there are no rows of data");
    assert!(error(&"1,".repeat(2 * MAX_COLUMNS)).contains("at most"));
}

#[test]
fn no_text_makes_it_panic() {
    let pieces =
        ["1", "2.5", ",", ";", "\t", " ", "\"", "'", "\n", "\r", "#", "x", "é", "(", ")", "_m", "sep=", "-", "−"];
    let mut random = hairpin_base::random::Stream::new(0);
    for _ in 0..20_000 {
        let text: String = (0..random.below(30)).map(|_| pieces[random.below(pieces.len())]).collect();
        if let Ok(table) = Table::parse(&text) {
            (0..table.columns().len()).for_each(|column| drop(table.numbers(column)));
        }
    }
}
