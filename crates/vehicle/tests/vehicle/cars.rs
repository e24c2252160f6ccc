use hairpin_base::ErrorKind;
use hairpin_vehicle::{Car, Rig};

use crate::all_cars;

fn load(contents: impl AsRef<[u8]>) -> hairpin_base::Result<Car> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.toml"), contents).unwrap();
    Car::load(&folder.path().join("mine.toml"))
}

#[test]
fn a_file_gives_only_what_differs_from_its_base() {
    let car = load("base = 'kart'\nmass = 180\n[rear_tyre]\nfriction = 1.2\n").unwrap();
    let mut expected = Car::built_in("kart").unwrap();
    (expected.name, expected.mass, expected.rear_tyre.friction) = ("mine".into(), 180.0, 1.2);
    assert_eq!(car, expected);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "# Fährt gut\nbase = 'road'\nmass = 1200\n";
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin = text.chars().map(|letter| letter as u8).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16, latin] {
        assert_eq!(load(bytes).unwrap(), load(text).unwrap());
    }
}

#[test]
fn an_impossible_car_is_refused_by_file_and_field() {
    for (text, expected) in [
        ("mass = -5", "`mass` must be from"),
        ("mass = nan", "`mass` must be a finite number"),
        ("mass = 'heavy'", "`mass`: invalid type"),
        ("mas = 5", "unknown key `mas`; did you mean `mass`?"),
        ("wheelbase = 9", "`wheelbase` must be from"),
        ("gears = []", "`gears` needs"),
        ("gears = [3, 9]", "`gears` must fall"),
        ("torque = [[5000, 100], [1000, 100]]", "`torque` must rise"),
        ("torque = [[1000, 0], [7000, 0]]", "off the line"),
        ("drive = 'read'", "`drive`: unknown value `read`; did you mean `rear`?"),
        ("[front_tyre]\nfriction = 0", "`front_tyre`: `friction`"),
        ("mass = 1,5", "mine.toml, line 2"),
        ("version = 2", "upgrade Hairpin"),
    ] {
        let error = load(format!("base = 'gt3'\n{text}")).unwrap_err();
        assert!(error.to_string().contains(expected) && error.to_string().contains("mine.toml"), "{error}");
        assert_eq!(error.kind(), ErrorKind::Invalid);
    }
    assert!(load("mass = 900").unwrap_err().to_string().contains("missing key `yaw_inertia`"));
}

/// Scales each number of each car by random factors; whatever is accepted must simulate.
#[test]
fn every_car_that_is_accepted_stays_finite() {
    fn scramble(value: &mut serde_json::Value, random: &mut hairpin_base::random::Stream) {
        match value {
            serde_json::Value::Object(keys) => keys.values_mut().for_each(|value| scramble(value, random)),
            serde_json::Value::Number(number) if random.below(6) == 0 => {
                *value = (number.as_f64().unwrap() * [0.0, 0.1, 0.4, 2.5, 10.0][random.below(5)]).into();
            }
            _ => {}
        }
    }
    let (mut random, mut accepted) = (hairpin_base::random::Stream::new(0), 0);
    for base in all_cars().collect::<Vec<_>>().iter().cycle().take(3000) {
        let mut keys = serde_json::json!(base);
        scramble(&mut keys, &mut random);
        let Ok(car) = base.with(keys.as_object().unwrap().clone()) else { continue };
        let mut rig = Rig::new(&car, 0.5 * car.speed_limit());
        for _ in 0..40 {
            let (steer, pedal) = (random.uniform(-1.0, 1.0) as f32, random.uniform(-1.0, 1.0) as f32);
            (0..20).for_each(|_| rig.tick(steer, pedal));
            assert!(rig.speed() < 1.1 * car.speed_limit(), "{} m/s in {car:?}", rig.speed());
        }
        accepted += 1;
    }
    assert!(accepted > 300, "{accepted}");
}
