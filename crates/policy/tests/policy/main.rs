//! Inference against plain arithmetic, and the policy file.

use hairpin_base::random::Stream;
use hairpin_env::Interface;
use hairpin_policy::{INPUT_LIMIT, Layer, Parts, Policy, Scaling};
use ndarray::{Array2, s};

fn parts(widths: &[usize]) -> Parts {
    let mut random = Stream::new(0);
    let mut draw = |count: usize| (0..count).map(|_| random.uniform(-0.4, 0.4) as f32).collect::<Vec<_>>();
    Parts {
        interface: Interface::new(
            [(format!("rays:count={}", widths[0]), widths[0])],
            vec!["steer".into(), "pedal".into()],
            6,
        ),
        scaling: Scaling { mean: draw(widths[0]), scale: draw(widths[0]) },
        layers: widths.windows(2).map(|pair| Layer { weight: draw(pair[0] * pair[1]), bias: draw(pair[1]) }).collect(),
        noise: None,
    }
}

fn observations(rows: usize, columns: usize) -> Array2<f32> {
    let mut random = Stream::new(1);
    Array2::from_shape_simple_fn((rows, columns), || 10.0 * random.normal() as f32)
}

#[test]
fn actions_match_plain_arithmetic_bit_for_bit_in_any_batch() {
    let (parts, observations) = (parts(&[7, 37, 16, 2]), observations(131, 7));
    let policy = parts.clone().assemble().unwrap();
    let actions = policy.act(observations.view()).unwrap();
    for (index, row) in observations.rows().into_iter().enumerate() {
        let scaled = (0..7)
            .map(|i| ((row[i] - parts.scaling.mean[i]) * parts.scaling.scale[i]).clamp(-INPUT_LIMIT, INPUT_LIMIT));
        let expected = parts.layers.iter().enumerate().fold(scaled.collect::<Vec<_>>(), |inputs, (depth, layer)| {
            let sums = layer.weight.chunks(inputs.len()).zip(&layer.bias).map(|(weights, bias)| {
                weights.iter().zip(&inputs).fold(*bias, |sum, (weight, input)| sum + weight * input)
            });
            sums.map(|sum| if depth < 2 { sum.max(0.0) } else { sum.clamp(-1.0, 1.0) }).collect()
        });
        assert_eq!(actions.row(index).to_vec(), expected);
        assert_eq!(policy.act(observations.slice(s![index..=index, ..])).unwrap().row(0).to_vec(), expected);
    }
    assert!(actions.iter().any(|action| action.abs() < 1.0));
}

#[test]
fn a_policy_survives_its_file() {
    let parts = parts(&[5, 9, 2]);
    let bytes = parts.clone().assemble().unwrap().to_bytes().unwrap();
    assert_eq!(Parts::of(&Policy::from_bytes(&bytes).unwrap()), &parts);
}

#[test]
fn a_damaged_file_is_refused_or_still_drives() {
    let (bytes, mut random) = (parts(&[5, 9, 2]).assemble().unwrap().to_bytes().unwrap(), Stream::new(2));
    let mut refused = 0;
    for _ in 0..5000 {
        let mut damaged = bytes.clone();
        damaged[random.below(bytes.len())] = b"0123456789\xff\x7f"[random.below(12)];
        match Policy::from_bytes(&damaged) {
            Ok(policy) => {
                assert!(policy.act(observations(3, 5).view()).unwrap().iter().all(|action| action.abs() <= 1.0))
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 1000);
}

#[test]
fn another_layout_is_refused_by_name() {
    let policy = parts(&[5, 9, 2]).assemble().unwrap();
    assert!(policy.act(observations(1, 6).view()).unwrap_err().to_string().contains("5 numbers (rays), not 6"));
    let error = policy.interface().check_matches(&parts(&[6, 2]).interface).unwrap_err().to_string();
    assert!(error.contains("`rays:count=5` (5), but the environment gives `rays:count=6` (6)"), "{error}");
}
