use hairpin_base::random::Stream;
use hairpin_base::simd::{LANES, Lanes, dispatch, gather, gather_between, gather_pairs, levels, scatter};

#[test]
fn trigonometry_matches_libm_with_the_same_bits_at_every_level() {
    let mut random = Stream::new(0);
    for _ in 0..2000 {
        let [x, y] = [0, 1].map(|_| Lanes(std::array::from_fn(|_| random.uniform(-1.57, 1.57) as f32)));
        let compute = |level| {
            dispatch!(level, simd => {
                let (sin, cos) = x.load(simd).sin_cos();
                [sin.store(), cos.store(), y.load(simd).atan2(x.load(simd)).store(), (x.load(simd) * 99.0).round().store()]
            })
        };
        let results: Vec<_> = levels().into_iter().map(|(_, level)| compute(level)).collect();
        assert!(results.iter().all(|result| *result == results[0]));
        for lane in 0..LANES {
            let [sin, cos, angle, whole] = results[0].map(|result| result[lane]);
            assert!((sin - libm::sinf(x[lane])).abs() < 2e-5 && (cos - libm::cosf(x[lane])).abs() < 2e-5);
            assert!((angle - libm::atan2f(y[lane], x[lane])).abs() < 2e-5);
            assert_eq!(whole, (x[lane] * 99.0).round_ties_even());
        }
    }
}

#[test]
fn gathering_and_scattering_transpose() {
    let row = |lane: usize| [0, 1, 2, 3].map(|part| (10 * lane + part) as f32);
    for (_, level) in levels() {
        let columns = dispatch!(level, simd => gather(simd, row).map(|column| column.store()));
        let pairs =
            dispatch!(level, simd => gather_pairs(simd, |lane| [row(lane)[0], row(lane)[1]]).map(|c| c.store()));
        assert_eq!(pairs, columns[..2]);
        let (shares, ends) = (Lanes::each(|lane| lane as f32 / 8.0), |lane| [row(lane), row(lane + 8)]);
        let between = dispatch!(level, simd => gather_between(shares.load(simd), ends).map(|column| column.store()));
        for lane in 0..LANES {
            assert_eq!(columns.map(|column| column[lane]), row(lane));
            assert_eq!(between.map(|column| column[lane]), row(2 * lane));
            assert_eq!(dispatch!(level, simd => scatter(simd, &columns))[lane], row(lane));
        }
    }
}

#[test]
fn a_multiply_add_rounds_once_at_every_level() {
    // (1 + e)(1 - e) - 1 is -e², all of which is lost if the product is rounded first.
    let small = |lane: usize| 1.0 / (1 << (13 + lane)) as f32;
    let (more, less) = (Lanes::each(|lane| 1.0 + small(lane)), Lanes::each(|lane| 1.0 - small(lane)));
    for (name, level) in levels() {
        let result = dispatch!(level, simd => more.load(simd).mul_add(less, -1.0).store());
        assert_eq!(result, Lanes::each(|lane| -small(lane) * small(lane)), "{name}");
    }
}
