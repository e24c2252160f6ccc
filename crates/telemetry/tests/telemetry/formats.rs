//! Every format gives back the drive that was written in it.

use serde_json::{Value, json};

use crate::support::*;

fn clock(seconds: f64) -> String {
    format!("{:02}:{:02}:{:09.6}", (seconds / 3600.0) as u32 % 24, (seconds / 60.0) as u32 % 60, seconds % 60.0)
}

fn assetto_timer(seconds: f64) -> String {
    let thousandths = (seconds * 1e3).round() as u32;
    format!("{}:{:02}:{:03}", thousandths / 60_000, thousandths / 1000 % 60, thousandths % 1000)
}

const ASSETTO: &str = "# Car: kart\n# Track: wrong\n\
                       timestamp,currentTime,completedLaps,lastTime,carCoordinates,gas,brake,speedKmh,track";

/// `timer` and `last` are seconds, if they are running.
fn assetto_row(m: &Moment, start: f64, timer: Option<f64>, laps: i32, last: Option<f64>, track: &str) -> String {
    let [timer, last] = [timer, last].map(|time| time.map_or("-:--:---".to_owned(), assetto_timer));
    let place = format!("\"[{}, {}, {}]\"", m.x, m.z, -m.y);
    let (date, speed) = (clock(start + m.time), 3.6 * m.speed);
    format!("2024-07-30 {date},{timer},{laps},{last},{place},{},{},{speed},{track}", m.throttle, m.brake)
}

#[test]
fn assetto_corsa_is_right_handed_and_its_run_from_the_pits_is_no_lap() {
    let laps = read(table(ASSETTO, &drive(-0.9, 3.2, 10.0), |m| {
        assetto_row(m, 6e4, Some(m.lap_time), m.lap, (m.lap > 0).then_some(LAP), "ring")
    }));
    assert_laps(&laps, 3);
    assert_pedals(&laps);
    assert_near(laps[0].samples().z.as_ref().unwrap()[0], 10.0, 0.01);
    assert_eq!((laps[2].name(), laps[2].provenance().circuit.as_deref()), ("log, lap 3", Some("ring")));
}

#[test]
fn each_timed_run_of_a_stage_is_a_lap() {
    const RUN: f64 = 20.123;
    let run = |start: f64, end: f64, track: &str| {
        table(ASSETTO, &drive(-0.1, end, 2.5), |m| {
            let is_over = m.time > RUN;
            let timer = (m.time > 0.0 && !is_over).then_some(m.time);
            assetto_row(m, start, timer, is_over.into(), is_over.then_some(RUN), track)
        })
    };
    let runs = [run(100.0, 0.6, "hill"), run(300.0, 0.3, "hill"), run(500.0, 0.6, "hill"), run(530.0, 0.6, "dale")];
    let reading = read_with(runs.concat(), &[]).unwrap();
    let circuits: Vec<_> = reading.laps.iter().map(|lap| lap.provenance().circuit.clone().unwrap()).collect();
    assert_eq!(circuits, ["hill", "hill", "dale"]);
    reading.laps.iter().for_each(|lap| assert_near(lap.duration(), RUN, 1e-3));
    assert!(reading.notes[0].contains("left out 1 run"), "{:?}", reading.notes);
}

#[test]
fn garage_61_has_sixty_rows_a_second_and_no_clock() {
    let laps = read(table("Speed,LapDistPct,Lat,Lon,Brake,Throttle,ABSActive", &drive(0.0007, 0.9995, 60.0), |m| {
        let [lat, lon] = m.degrees();
        format!("{},{},{lat},{lon},{},{},false", m.speed, m.fraction, m.brake, m.throttle)
    }));
    assert_laps(&laps, 1);
    assert_pedals(&laps);
    let [lat, lon] = laps[0].provenance().origin.unwrap();
    assert_near(lat, Moment::at(0.0).degrees()[0], 1e-4);
    assert_near(lon, HOME[1], 1e-4);
}

#[test]
fn racechrono_loses_its_stubs_and_uses_the_speed_of_its_gps() {
    let header = "This file is created using RaceChrono Pro\nFormat,3\nTrack name,\"Ring\"\nNote,\n\n\
                  timestamp,lap_number,altitude,latitude,longitude,speed,speed,accelerator_pos\n\
                  unix time,,m,deg,deg,m/s,m/s,%\n,,100: gps,100: gps,100: gps,100: gps,200: obd,200: obd";
    for is_blank_outside in [false, true] {
        let laps = read(table(header, &stint(25.0), |m| {
            let ([lat, lon], time) = (m.degrees(), 1.7e9 + m.time);
            let lap = if is_blank_outside && !(1..=3).contains(&m.lap) { String::new() } else { m.lap.to_string() };
            format!("{time:.3},{lap},{},{lat},{lon},{},7,{}", m.z, m.speed, 100.0 * m.throttle)
        }));
        assert_laps(&laps, 3);
        assert_eq!(laps[0].provenance().circuit.as_deref(), Some("Ring"));
        assert!(laps[0].samples().brake.is_none());
    }
}

#[test]
fn vbo_is_cut_at_its_finish_line_and_runs_past_midnight() {
    let minutes = |y: f64| {
        let [lat, lon] = Moment { y, ..Moment::at(0.0) }.degrees();
        [60.0 * lat, -60.0 * lon]
    };
    let ([a, b], [c, d]) = (minutes(RADIUS - 8.0), minutes(RADIUS + 8.0));
    for line in [format!("{a:+} {b:+} {c:+} {d:+}"), format!("{b:+} {a:+} {d:+} {c:+}")] {
        let header = format!(
            "File created on 11/04/2026\n\n[comments]\nVenue : Ring\n\n[laptiming]\nStart {line} ¬ Start / Finish\n\n\
             [column names]\nsats time lat long velocity height\n\n[data]"
        );
        let text = table(&header, &stint(25.0), |m| {
            let ([lat, lon], time) = (m.degrees(), clock(86_350.0 + m.time).replace(':', ""));
            format!("009 {time} {:+012.5} {:+012.5} {:07.3} {:+.2}", 60.0 * lat, -60.0 * lon, 3.6 * m.speed, m.z)
        });
        let laps = read(text.replace('\n', "\r\n"));
        assert_laps(&laps, 3);
        assert_near(laps[0].samples().speed[0], Moment::at(0.0).speed, 0.01);
        assert_eq!(laps[0].provenance().circuit.as_deref(), Some("Ring"));
    }
}

#[test]
fn dovex_is_cut_where_its_lap_times_say() {
    // A clock that runs ever slower makes each lap's time depend on where the line is.
    let warp = |time: f64| time + 1e-3 * time * time;
    let times = [0.0, 1.0, 2.0].map(|lap| warp((lap + 1.0) * LAP) - warp(lap * LAP));
    let listed = times.map(|time| format!("{:.0}", 1e3 * time)).join(",");
    let padding = "\n".repeat(4000);
    let header =
        format!("driver,course,short_name\nme  ,Long,RING\nlaps_ms\n{listed}{padding}timestamp,lat,lng,speed_mph");
    let laps = read(table(&header, &stint(25.0), |m| {
        let ([lat, lon], speed) = (m.degrees(), m.speed / (1.0 + 2e-3 * m.time) / 0.44704);
        format!("{:.0},{lat},{lon},{speed}", 1.7e12 + 1e3 * warp(m.time))
    }));
    assert_eq!((laps.len(), laps[0].provenance().circuit.as_deref()), (3, Some("RING Long")));
    for (lap, time) in laps.iter().zip(times) {
        assert_near(lap.duration(), time, 0.02);
        assert_near(lap.length(), LENGTH, 2.0);
    }
}

#[test]
fn gran_turismo_laps_come_oldest_first() {
    let moments = drive(0.0, 1.0, 60.0);
    let list = |field: &dyn Fn(&Moment) -> f64| moments.iter().map(field).collect::<Value>();
    let lap = |height: f64| {
        json!({
            "lap_finish_time": 1e3 * LAP, "data_time": list(&|m| 0.13 + 1.01 * m.time),
            "data_position_x": list(&|m| m.x), "data_position_y": list(&|_| height), "data_position_z": list(&|m| -m.y),
            "data_speed": list(&|m| 3.6 * m.speed),
            "data_throttle": list(&|m| 100.0 * m.throttle), "data_braking": list(&|m| 100.0 * m.brake),
        })
    };
    let laps = read(json!([lap(2.0), lap(1.0)]).to_string());
    assert_laps(&laps, 2);
    assert_pedals(&laps);
    assert_near(laps[0].samples().z.as_ref().unwrap()[5], 1.0, 1e-9);
}

/// One lap with a row on the line at each end, as FastF1 gives it.
fn formula_1_lap() -> Vec<Moment> {
    [drive(0.0, 1.0, 7.7), vec![Moment::at(LAP)]].concat()
}

#[test]
fn formula_1_positions_are_decimetres_and_throttle_104_is_missing() {
    let numbered = |lap| formula_1_lap().into_iter().map(move |moment| Moment { lap, ..moment });
    let moments: Vec<_> = (0..2).flat_map(numbered).collect();
    let text = table("lap,time,x,y,z,speed,throttle,brake", &moments, |m| {
        let throttle = if (5.0..6.0).contains(&m.time) { 104.0 } else { 100.0 * m.throttle };
        let [x, y, z] = [m.x, m.y, m.z].map(|metres| 10.0 * metres);
        format!("{},{},{x},{y},{z},{},{throttle},{}", m.lap, m.time, 3.6 * m.speed, m.brake)
    });
    let laps = read(gzip(text.as_bytes()));
    assert_laps(&laps, 2);
    assert_pedals(&laps);
    assert_near(laps[1].samples().z.as_ref().unwrap()[0], 10.0, 1e-6);
}

#[test]
fn json_may_be_lists_or_rows() {
    let moments = formula_1_lap();
    let list = |field: fn(&Moment) -> f64| moments.iter().map(field).collect::<Value>();
    let mut lists = json!({"tel": {
        "time": list(|m| m.time), "x": list(|m| 10.0 * m.x), "y": list(|m| 10.0 * m.y),
        "speed": list(|m| 3.6 * m.speed), "dataKey": "2025",
    }});
    (lists["tel"]["speed"][7], lists["tel"]["x"][9]) = ("None".into(), Value::Null);
    assert_laps(&read(lists.to_string().replace("null", "NaN")), 1);
    let rows = moments.iter().map(|m| json!({"t": m.time, "x": m.x, "y": m.y}));
    assert_laps(&read(rows.clone().collect::<Value>().to_string()), 1);
    assert_laps(&read(rows.map(|row| row.to_string() + "\n").collect::<String>()), 1);
}

#[test]
fn fastf1_exports_have_durations_and_flags() {
    let laps = read(table(",Date,DriverAhead,Time,RPM,Speed,Throttle,Brake,Source,X,Y,Z", &formula_1_lap(), |m| {
        let (date, time, brake) = (clock(5e4 + m.time), clock(m.time), if m.brake > 0.1 { "True" } else { "False" });
        let [x, y, z, speed] = [10.0 * m.x, 10.0 * m.y, 10.0 * m.z, 3.6 * m.speed];
        format!("2,2025-03-16 {date},,0 days {time},9000,{speed},{},{brake},pos,{x},{y},{z}", 100.0 * m.throttle)
    }));
    assert_laps(&laps, 1);
    let brake = laps[0].samples().brake.as_ref().unwrap();
    assert_eq!((brake[77], brake[231]), (1.0, 0.0));
}

#[test]
fn gr86_has_blank_speeds_held_positions_and_a_brake_in_bar() {
    let moments = [drive(0.0, 1.0, 25.0), vec![Moment::at(LAP)]].concat();
    let laps = read(table("t,lat,lon,speed_kmh,throttle_pct,brake_f_bar,brake_r_bar", &moments, |m| {
        let row = (m.time * 25.0).round() as u32;
        let [lat, lon] = Moment::at(f64::from(row - row % 3) / 25.0).degrees();
        let speed = if row % 5 == 2 { (3.6 * m.speed).to_string() } else { String::new() };
        format!("{},{lat},{lon},{speed},{},{},0", m.time, 100.0 * m.throttle, 150.0 * m.brake)
    }));
    assert_laps(&laps, 1);
    assert_pedals(&laps);
    let samples = laps[0].samples();
    assert_eq!(samples.time.len(), moments.len());
    for ([x, y], moment) in samples.xy.iter().zip(moments) {
        assert_near(libm::hypot(x - moment.x, y + RADIUS - moment.y), 0.0, 0.2);
    }
}

#[test]
fn files_with_no_position_say_so() {
    assert_refused(read_with([[0x40].as_slice(), &[0; 2000]].concat(), &[]), "no position");
    let text = table("time,speed,rpm", &stint(5.0), |m| format!("{},{},9000", m.time, m.speed));
    assert_refused(read_with(text, &[]), "there is no position among the columns (time, speed, rpm)");
}
