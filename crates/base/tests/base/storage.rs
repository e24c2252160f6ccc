use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{files, settings};
use serde_json::json;

#[test]
fn a_write_makes_its_folder_replaces_the_file_and_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/file");
    files::write(&path, b"first").and_then(|()| files::write(&path, b"second")).unwrap();
    assert_eq!(files::read(&path, 6).unwrap(), b"second");
    assert_eq!(std::fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    assert!(files::read(&path, 5).unwrap_err().to_string().contains("over the limit"));
    assert!(files::write(&path.join("below"), b"").unwrap_err().to_string().contains("cannot write"));
}

#[test]
fn writers_of_new_files_at_once_each_get_a_name_of_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let names = || (0..40).map(|number| folder.path().join(format!("new/{number}")));
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                (0..10).for_each(|turn| drop(files::write_new(names(), &[10 * writer + turn]).unwrap()))
            });
        }
    });
    let mut written: Vec<_> = names().flat_map(|path| files::read(&path, 1).unwrap()).collect();
    written.sort_unstable();
    assert_eq!(written, Vec::from_iter(0..40));
    assert_eq!(std::fs::read_dir(folder.path().join("new")).unwrap().count(), 40);
    assert!(files::write_new(names(), b"").unwrap_err().to_string().contains("is taken"));
}

#[test]
fn tensors_come_back_whole_and_anything_else_is_refused() {
    let (format, mut tensors) = (Format { name: "thing", version: 2 }, Tensors::default());
    tensors.put("a", &[2, 1], vec![1.5, -2.0]);
    let bytes = tensors.encode(format, &7).unwrap();
    assert_eq!(Tensors::decode::<u32>(format, &bytes).unwrap(), (7, tensors.clone()));

    let refusal = |format, bytes: &[u8]| Tensors::decode::<u32>(format, bytes).unwrap_err().to_string();
    assert!(refusal(Format { version: 1, ..format }, &bytes).contains("upgrade Hairpin"));
    assert!(refusal(Format { name: "other", ..format }, &bytes).contains("a Hairpin thing, not a other"));
    (0..bytes.len()).for_each(|end| assert!(refusal(format, &bytes[..end]).contains("not a Hairpin thing")));
    tensors.put("b", &[1], vec![f32::NAN]);
    assert!(refusal(format, &tensors.encode(format, &7).unwrap()).contains("`b` holds NaN"));
}

#[test]
fn options_split_from_names_but_not_from_paths() {
    for (text, name, options) in [
        ("line", "line", json!({})),
        ("line:skill=.8, car=kart", "line", json!({ "skill": 0.8, "car": "kart" })),
        ("line:car=gt3:abs=false", "line", json!({ "car": "gt3:abs=false" })),
        (r"C:\laps\a=b.csv", r"C:\laps\a=b.csv", json!({})),
        (r"C:\laps\one.gpx:closed=true", r"C:\laps\one.gpx", json!({ "closed": true })),
    ] {
        assert_eq!(settings::split_options(text).unwrap(), (name, options.as_object().unwrap().clone()));
    }
}

#[test]
fn a_space_that_toml_does_not_take_is_named() {
    let read =
        |text| hairpin_base::settings::from_toml::<serde_json::Value>(text, 1).map_err(|error| error.to_string());
    let refusal = read("a = 1\nlaps =\u{a0}3").unwrap_err();
    assert!(refusal.starts_with("line 2") && refusal.contains("U+00A0"), "{refusal}");
    assert!(read("name = 'a\u{a0}b'").is_ok() && !read("laps = three").unwrap_err().contains("U+"));
}
