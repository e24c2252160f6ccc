//! Forza's packets, from files and from a socket.

use std::net::UdpSocket;
use std::path::Path;

use hairpin_telemetry::{Columns, Counts, Lap, Recorder, read_laps};

use crate::support::*;

/// Seconds from the start of the race to the first crossing of the line.
const GRID: f64 = 2.0;

/// The dash's numbers, from the position to the race's time.
fn dash(m: &Moment) -> [f64; 17] {
    let (lap_time, last) = (if m.lap == 0 { m.time + GRID } else { m.lap_time }, if m.lap > 1 { LAP } else { 0.0 });
    let mut dash = [0.0; 17];
    dash[..4].copy_from_slice(&[m.x, m.z, m.y, m.speed]);
    dash[14..].copy_from_slice(&[last, lap_time, m.time + GRID]);
    dash
}

/// The lap number, and the pedals.
fn counters(m: &Moment) -> [u8; 3] {
    [(m.lap - 1).max(0) as u8, (255.0 * m.throttle).round() as u8, (255.0 * m.brake).round() as u8]
}

/// Its timestamp moves in steps of 32 ms, and wraps in the first lap.
fn packet(m: &Moment, size: usize) -> Vec<u8> {
    let (mut bytes, start) = (vec![0; size], if matches!(size, 323 | 324) { 244 } else { 232 });
    let stamp = (((m.time + GRID) * 1e3) as u32 / 32 * 32).wrapping_sub(9600);
    bytes[..8].copy_from_slice([1, stamp].map(u32::to_le_bytes).as_flattened());
    if size > 232 {
        bytes[start..][..68].copy_from_slice(dash(m).map(|value| (value as f32).to_le_bytes()).as_flattened());
        [bytes[start + 68], bytes[start + 71], bytes[start + 72]] = counters(m);
    }
    bytes
}

fn packets(start: f64, end: f64, size: usize) -> Vec<Vec<u8>> {
    drive(start, end, 60.0).iter().map(|moment| packet(moment, size)).collect()
}

fn race(laps: f64, size: usize) -> Vec<Vec<u8>> {
    packets(0.01 / LAP - GRID / LAP, laps, size)
}

fn menu(size: usize) -> Vec<Vec<u8>> {
    vec![vec![0; size]; 50]
}

/// Horizon outside a race, with its race clock running or not.
fn free_roam(has_clock: bool) -> Vec<Vec<u8>> {
    let mut packets = packets(0.0, 2.5, 324);
    for packet in &mut packets {
        packet[296..if has_clock { 308 } else { 312 }].fill(0);
        packet[312] = 0;
    }
    packets
}

/// Two laps with a pause and a rewind in them, half a lap, a restart, and one more lap.
fn eventful(size: usize) -> Vec<Vec<u8>> {
    let parts = [menu(size), race(0.5, size), menu(size), packets(0.5, 1.6, size), menu(size), packets(1.4, 2.5, size)];
    [parts.concat(), race(1.2, size), menu(size)].concat()
}

#[test]
fn every_size_of_packet_gives_the_laps_through_pauses_rewinds_and_restarts() {
    for size in [311, 323, 324, 331] {
        let laps = read(eventful(size).concat());
        assert_laps(&laps, 3);
        assert_pedals(&laps);
        assert_eq!(laps[0].provenance().circuit.as_deref(), (size == 331).then_some("Forza track 0"));
    }
}

#[test]
fn a_race_that_stops_just_short_of_the_line_keeps_its_last_lap() {
    assert_laps(&read([race(1.999, 311), menu(311)].concat().concat()), 2);
    assert_refused(read_with(race(0.9, 311).concat(), &[]), "no whole lap");
}

#[test]
fn a_rewind_over_the_line_makes_no_second_copy_of_the_lap() {
    assert_laps(&read([race(1.1, 311), packets(0.9, 2.1, 311)].concat().concat()), 2);
}

#[test]
fn a_free_roam_is_one_run_with_or_without_a_race_clock() {
    for has_clock in [true, false] {
        let laps = read(free_roam(has_clock).concat());
        assert_eq!(laps.len(), 1);
        assert_near(laps[0].duration(), 2.5 * LAP, 0.05);
    }
}

#[test]
fn tables_and_lists_of_the_fields_are_read_as_packets() {
    let moments = drive(0.01 / LAP - GRID / LAP, 1.1, 9.3);
    let header = "\u{feff}IsRaceOn,TimestampMS,PositionX,PositionY,PositionZ,Speed,LastLapTime,CurrentLapTime,\
                  CurrentRaceTime,Lap,Accelerator,Brake";
    let text = table(header, &moments, |m| {
        let ([x, y, z, speed, .., last, lap_time, time], [lap, throttle, brake]) = (dash(m), counters(m));
        format!("True,5,{x:E},{y},{z},{speed},{last},{lap_time},{time},{lap},{throttle},{brake}")
    });
    let lists = moments.iter().map(|m| {
        let [lap, throttle, brake] = counters(m).map(f64::from);
        [&[1.0][..], &[0.0; 57], &dash(m), &[lap, 1.0, throttle, brake], &[0.0; 6]].concat()
    });
    for laps in [read(text), read(gzip(&serde_json::to_vec(&lists.collect::<Vec<_>>()).unwrap()))] {
        assert_laps(&laps, 1);
        assert_pedals(&laps);
    }
}

fn bind(out: &Path) -> (Recorder, UdpSocket) {
    let recorder = Recorder::bind("127.0.0.1:0".parse().unwrap(), out).unwrap();
    let game = UdpSocket::bind("127.0.0.1:0").unwrap();
    game.connect(recorder.address()).unwrap();
    (recorder, game)
}

/// Sends the datagrams at up to 300 times the game's rate, and gives the laps that polling then reports.
fn replay(recorder: &mut Recorder, game: &UdpSocket, datagrams: &[Vec<u8>]) -> Vec<Lap> {
    for burst in datagrams.chunks(20) {
        burst.iter().for_each(|datagram| assert!(game.send(datagram).is_ok()));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let mut laps = Vec::new();
    for _ in 0..100 {
        laps.extend(recorder.poll().unwrap());
        if recorder.counts().packets + recorder.counts().ignored == datagrams.len() as u64 {
            break;
        }
    }
    laps
}

#[test]
fn the_recorder_gives_the_laps_that_a_dump_does_and_counts_strays() {
    let folder = tempfile::tempdir().unwrap();
    let (out, packets) = (folder.path().join("me.laps"), eventful(331));
    let (mut recorder, game) = bind(&out);
    let strays = vec![b"hello".to_vec(), vec![0xff; 311], vec![0; 2000], Vec::new()];
    let polled = replay(&mut recorder, &game, &[strays, packets.clone()].concat());
    assert_eq!(recorder.counts(), Counts { packets: packets.len() as u64, ignored: 4, laps: 3 });
    // The file is whole though the recorder never finishes.
    drop(recorder);
    let saved = read_laps(&out, &Columns::new()).unwrap().laps;
    for laps in [&polled, &saved] {
        assert!(laps.iter().map(Lap::samples).eq(read(packets.concat()).iter().map(Lap::samples)));
    }
    assert_eq!(saved[2].name(), "me.laps, lap 3");
}

#[test]
fn finishing_saves_a_free_roam_and_not_part_of_a_lap() {
    let folder = tempfile::tempdir().unwrap();
    for (packets, is_kept) in [(free_roam(true), true), (race(0.5, 311), false)] {
        let (mut recorder, game) = bind(&folder.path().join("me.laps"));
        assert!(replay(&mut recorder, &game, &packets).is_empty());
        assert_eq!(recorder.finish().unwrap().is_some(), is_kept);
    }
    assert_eq!(read_laps(folder.path(), &Columns::new()).unwrap().laps.len(), 1);
}

#[test]
fn sled_packets_say_to_choose_dash() {
    assert_refused(
        read_with(race(1.0, 232).concat(), &[]),
        "no position; in the game, set Data Out Packet Format to Dash",
    );
    let folder = tempfile::tempdir().unwrap();
    let (mut recorder, game) = bind(&folder.path().join("me.laps"));
    game.send(&packet(&Moment::at(0.0), 232)).unwrap();
    assert_refused((0..100).try_for_each(|_| recorder.poll().map(drop)), "Dash");
    assert!(recorder.poll().unwrap().is_none());
}

#[test]
fn the_recorder_refuses_a_taken_port_and_a_file_that_is_not_for_laps() {
    let folder = tempfile::tempdir().unwrap();
    let (recorder, _) = bind(&folder.path().join("me.laps"));
    assert_refused(Recorder::bind(recorder.address(), &folder.path().join("you.laps")), "cannot listen on 127.0.0.1");
    std::fs::write(folder.path().join("notes"), "mine").unwrap();
    assert_refused(Recorder::bind("127.0.0.1:0".parse().unwrap(), &folder.path().join("notes")), "not a lap file");
}
