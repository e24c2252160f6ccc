//! The public Rust API, used as a program would use it. The Python tests cover the options and the command line.

use std::ops::ControlFlow;

use hairpin::ndarray::Array2;
use hairpin::{ErrorKind, Options, Policy, Start, TrackChoice, VecEnv};

#[test]
fn a_policy_trains_saves_and_races() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::new().set("track", "copper-bowl");
    let mut rounds = 0;
    let stop_early = |progress: &hairpin::Progress| {
        rounds += 1;
        if progress.env_steps < 800_000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let trained =
        hairpin::train("time-trial-ppo", &folder, &options.clone().set("steps", 1_000_000), stop_early).unwrap();
    assert!(rounds > 10 && trained.progress.share < 1.0);

    let saved = Policy::load(folder.path().join("policy.safetensors")).unwrap();
    assert_eq!(saved.to_bytes().unwrap(), trained.policy.to_bytes().unwrap());
    let mut options = options.set("opponents", "catch-up").set("grid", "first").set("races", 2).set("laps", 1);
    let report = hairpin::evaluate(&options.name_policy(&saved).unwrap(), &options).unwrap();
    assert_eq!((report.races.len(), report.races[0].cars, report.summary.finish_rate), (2, 8, 1.0));
}

#[test]
fn environments_step_over_arrays_of_any_layout_and_go_back_to_a_snapshot() {
    let mut envs = VecEnv::race(3, &Options::new().set("num_cars", 2)).unwrap();
    let mut start = Start::default();
    (start.track, start.s) = (Some(TrackChoice::Given(hairpin::track("generated:2").unwrap())), Some(100.0));
    envs.reset_each(&[Some(start), Some(Start::default()), Some(Start::default())]).unwrap();
    assert_eq!(envs.track(0).unwrap().name(), "generated:2");
    assert!((envs.state(0).unwrap()[0].s - 100.0).abs() < 0.01);

    let saved = envs.snapshot().unwrap();
    let by_columns = Array2::from_shape_fn((2, 3), |(entry, env)| [0.1 * env as f32, 1.0][entry]);
    let first = envs.step(by_columns.t()).unwrap().observations.to_owned();
    envs.restore(&saved).unwrap();
    assert_eq!(envs.step(by_columns.t().as_standard_layout().view()).unwrap().observations, first);
    assert_eq!(envs.step(by_columns.view()).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(envs.state(3).unwrap_err().kind(), ErrorKind::Invalid);
}

/// Batches of one shard draw the same random numbers on any device, so the two runs differ only by rounding.
#[cfg(feature = "wgpu")]
#[test]
fn both_algorithms_learn_the_same_policy_on_wgpu_as_on_the_cpu() {
    let ppo = serde_json::json!({ "envs": 32, "horizon": 16, "minibatch": 128, "learning_rate": 1e-3 });
    let qrsac = serde_json::json!({ "envs": 16, "updates": 1, "batch": 64, "warm_up": 1600, "learning_rate": 1e-3 });
    let base = Options::new().set("net.hidden", [48, 32]).set("selection.every", 0).set("ppo", ppo).set("qrsac", qrsac);
    let observations = VecEnv::time_trial(64, &Options::new()).unwrap().reset(0).unwrap().observations.to_owned();
    for (config, steps) in [("time-trial-ppo", 1024), ("time-trial-qrsac", 2048)] {
        let actions = |options: Options| {
            let (folder, options) = (tempfile::tempdir().unwrap(), options.set("steps", steps));
            let trained = hairpin::train(config, &folder, &options, |_| ControlFlow::Continue(())).unwrap();
            trained.policy.act(observations.view()).unwrap()
        };
        let [cpu, gpu] = ["cpu", "wgpu"].map(|device| actions(base.clone().set("device", device)));
        let untrained = actions(base.clone().set("ppo.learning_rate", 0).set("qrsac.learning_rate", 0));
        let largest = |apart: Array2<f32>| apart.fold(0.0, |most, value| value.abs().max(most));
        let (error, learnt) = (largest(&gpu - &cpu), largest(&cpu - &untrained));
        println!("{config}: actions differ by {error:e}, where learning moved them by {learnt:e}");
        assert!(error < 0.01 * learnt);
    }
}
