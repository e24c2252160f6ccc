//! Columns, units, faults and splitting, in tables of no known make.

use crate::support::*;

#[test]
fn units_are_found_from_speed_and_position() {
    for (metres, speed, second) in
        [(1.0, 1.0, 1.0), (1.0, 3.6, 1e3), (1.0, 2.236_94, 1.0), (100.0, 3.6, 1e6), (3.280_84, 2.236_94, 1.0)]
    {
        let row = |m: &Moment| format!("{},{},{},{}", second * m.time, metres * m.x, metres * m.y, speed * m.speed);
        assert_laps(&read(table("time,x,y,speed", &stint(10.0), row)), 3);
    }
}

#[test]
fn units_in_doubt_are_asked_for() {
    let odd = table("time,x,y,speed", &stint(10.0), |m| format!("{},{},{},{}", m.time, m.x, m.y, 7.0 * m.speed));
    assert_refused(read_with(odd, &[]), "`speed=speed [km/h]`");
    let large = table("time,x,y", &stint(10.0), |m| format!("{},{},{}", m.time, 10.0 * m.x, 10.0 * m.y));
    assert_refused(read_with(&large, &[]), "`x=x [dm]`");
    assert_laps(&read_with(large, &[("x", "x [dm]")]).unwrap().laps, 3);
}

#[test]
fn columns_can_be_named_with_units_signs_and_a_rate() {
    let text = table("Across;Down;Vel;Pedal", &stint(20.0), |m| {
        format!("{:.3};{:.3};{:.3};{:.0}", m.x, -m.y, m.speed / 0.44704, 1023.0 * m.throttle).replace('.', ",")
    });
    let named =
        [("x", "across"), ("y", "-Down"), ("speed", "Vel [mph]"), ("throttle", "Pedal [0-1023]"), ("rate", "20")];
    assert_laps(&read_with(&text, &named).unwrap().laps, 3);
    assert_refused(read_with(&text, &named[..4]), "`rate=60`");
    assert_refused(read_with(&text, &[("sped", "Vel")]), "did you mean `speed`?");
    assert_refused(read_with(&text, &[("x", "Acros")]), "did you mean `across`?");
    assert_refused(read_with(&text, &[("rate", "0")]), "`rate` must be");
    assert_refused(read_with(&text, &[named[0], named[1], named[4], ("speed", "Vel [mhp]")]), "unknown unit `mhp`");
    assert_refused(read_with(&text, &[named[0], named[1], named[4], ("throttle", "Pedal")]), "give its range");
}

#[test]
fn a_game_with_y_up_is_taken_as_right_handed_with_a_note() {
    let text = table("time,x,y,z", &stint(10.0), |m| format!("{},{},{},{}", m.time, m.x, m.z, m.y));
    let guessed = read_with(&text, &[]).unwrap();
    assert!(area(&guessed.laps[0]) > 0.0 && guessed.notes[0].contains("give `y=z`"));
    let told = read_with(&text, &[("y", "z")]).unwrap();
    assert_laps(&told.laps, 3);
    assert!(told.laps[0].samples().z.as_ref().unwrap().iter().all(|z| (7.0..=13.0).contains(z)));
}

#[test]
fn samples_between_the_lines_are_left_as_they_are() {
    let moments = stint(10.0);
    let laps =
        read(table("time,x,y,speed,lap", &moments, |m| format!("{},{},{},{},{}", m.time, m.x, m.y, m.speed, m.lap)));
    let (samples, second) = (laps[1].samples(), moments.iter().filter(|moment| moment.lap == 2));
    assert!(second.skip(1).all(|m| samples.xy.contains(&[m.x, m.y]) && samples.speed.contains(&m.speed)));
}

#[test]
fn missing_speed_is_the_rate_of_change_of_position() {
    let laps = read(table("time,x,y", &drive(0.0, 3.0, 10.0), |m| format!("{},{},{}", m.time, m.x, m.y)));
    assert_laps(&laps, 3);
    let samples = laps[1].samples();
    samples.time.iter().zip(&samples.speed).for_each(|(&time, &speed)| assert_near(speed, Moment::at(time).speed, 0.1));
}

#[test]
fn lost_fixes_are_gaps_and_wild_ones_are_forgotten() {
    let laps = read(table("time,lat,lon,speed,lap", &stint(10.0), |m| {
        let [lat, lon] = match m.time {
            ..-10.0 | 50.0..53.0 => [0.0; 2],
            90.0..90.3 => [HOME[0] + 0.1, HOME[1]],
            _ => m.degrees(),
        };
        format!("{},{lat},{lon},{},{}", m.time, m.speed, m.lap)
    }));
    assert_laps(&laps, 3);
    let longest = |lap: usize| laps[lap].samples().time.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    assert_near(longest(1), 3.1, 0.01);
    assert_near(longest(2), 0.1, 0.01);
}

#[test]
fn clocks_may_be_coarse_repeated_or_backwards() {
    let coarse: Vec<_> =
        drive(-5.0 / LAP, 3.2, 10.0).iter().map(|m| Moment { time: (m.time + 1e-6).floor(), ..*m }).collect();
    assert_laps(&read(plain(&coarse)), 3);
    let doubled: Vec<_> = stint(10.0).into_iter().flat_map(|moment| [moment; 2]).collect();
    assert_laps(&read(plain(&doubled)), 3);
    assert_laps(&read(plain(&stint(10.0).into_iter().rev().collect::<Vec<_>>())), 3);
}

#[test]
fn a_clock_that_starts_again_each_lap_gives_whole_laps() {
    for name in ["time", "lap_time"] {
        let row = |m: &Moment| format!("{},{},{},{}", m.lap_time, m.x, m.y, m.speed);
        assert_laps(&read(table(&format!("{name},x,y,speed"), &stint(10.0), row)), 3);
    }
}

#[test]
fn a_counter_that_covers_whole_laps_keeps_the_first_and_last() {
    assert_laps(&read(plain(&drive(0.0, 2.999, 10.0))), 3);
}

#[test]
fn a_slow_lap_is_kept() {
    let waits = |m: &Moment| Moment { time: m.time + if m.time > 60.0 { 30.0 } else { 0.0 }, ..*m };
    let laps = read(plain(&stint(10.0).iter().map(waits).collect::<Vec<_>>()));
    assert_near(laps[1].duration(), LAP + 30.0, 0.02);
}

#[test]
fn a_drive_with_no_laps_is_one_run() {
    let laps = read(table("time,x,y", &drive(0.0, 0.7, 10.0), |m| format!("{},{},{}", m.time, m.x, m.y)));
    assert_eq!(laps.len(), 1);
    assert_near(laps[0].duration(), 28.0, 1e-6);
}

#[test]
fn a_spreadsheet_may_mix_decimal_marks_and_add_percent_signs_and_totals() {
    let text = table("time;x;y;speed;throttle;brake;lap", &drive(-0.1, 1.1, 20.0), |m| {
        let [time, x, y, brake] = [m.time, m.x, m.y, m.brake].map(|value| format!("{value:.4}").replace('.', ","));
        let digits = if m.lap == 0 { 5 } else { 3 };
        format!("{time};{x};{y};{:.digits$};{:.0}%;{brake};{}", m.speed, 100.0 * m.throttle, m.lap)
    });
    let laps = read(text + "Total;0;0;7000;;48;");
    assert_laps(&laps, 1);
    assert_pedals(&laps);
}

#[test]
fn a_bad_cell_is_an_error_with_its_line() {
    let mut lines: Vec<_> = plain(&stint(10.0)).lines().map(str::to_owned).collect();
    lines[300] = "17.9,far,0,30,1".to_owned();
    assert_refused(read_with(lines.join("\n"), &[]), "line 301: x \"far\" is not a number");
}

#[test]
fn no_damage_makes_a_reader_panic() {
    const CELLS: [&str; 12] = ["", "0", "-1", "1e308", "-1e308", "1e-320", "1e15", "NaN", "0.999", "1:2:3", "é", "360"];
    let mut state = 1_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    let headers = [
        "time,x,y,speed,lap,lap_time,a",
        "time,x,y,a,b,c,lap_fraction",
        "time,x,y,speed,lap,a,b",
        "time,lat,lon,a,b,c,d",
        "time,x [m],y,speed [m/s],throttle,brake,z",
        "CurrentRaceTime,PositionX,PositionZ,Speed,Lap,CurrentLap,LastLap",
    ];
    for round in 0..1500 {
        let values =
            |m: &Moment| [m.time + 20.0, m.x / 3.0, m.y / 3.0, m.speed / 3.0, m.lap.into(), m.lap_time, m.fraction];
        let mut rows: Vec<_> = stint(2.0).iter().map(|m| values(m).map(|value| value.to_string())).collect();
        rows.truncate(1 + random(2 * rows.len()));
        for _ in 0..random(8) {
            let (first, column, cell, count) = (random(rows.len()), random(7), CELLS[random(12)], 1 << random(9));
            rows[first..].iter_mut().take(count).for_each(|row| row[column] = cell.to_owned());
        }
        let text = rows.iter().fold(headers[round % 6].to_owned(), |text, row| text + "\n" + &row.join(","));
        read_with(text, &[]).ok();
    }
}
