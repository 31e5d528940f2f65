use sepset::{CompileOptions, Engine, Error, Network, Tree};

use crate::shapes::grid;

fn options() -> CompileOptions {
    CompileOptions { adjustable: vec![4, 1], sets: vec![vec![0, 8], vec![2, 6, 7]], ..Default::default() }
}

fn engine(network: &Network, options: &CompileOptions) -> Engine {
    Engine::new(&Tree::compile_with(network, options).unwrap()).unwrap()
}

/// An engine that has something of every kind to save.
fn played(network: &Network) -> Engine {
    let mut engine = engine(network, &options());
    engine.observe(3, 2).unwrap();
    engine.set_likelihood(5, &[1e-300, 0.5, 3.0]).unwrap();
    engine.rule_out(7, 0).unwrap();
    engine.set_experience(1, &[2.0, f64::INFINITY, 0.5]).unwrap();
    engine.adapt(0.9).unwrap();
    engine.intervene(4, 1).unwrap();
    engine
}

fn answers(engine: &mut Engine) -> Vec<f64> {
    let mut numbers = vec![0.0; engine.tree().marginals_len()];
    engine.marginals(&mut numbers).unwrap();
    numbers.push(engine.log_evidence().unwrap());
    numbers
}

#[test]
fn a_restored_engine_goes_on_bit_for_bit_whatever_it_held() {
    for network in [grid(3, 3), grid(7, 3)] {
        let (mut first, mut second) = (played(&network), engine(&network, &options()));
        second.observe(0, 1).unwrap();
        second.intervene(1, 0).unwrap();
        second.set_counts(1, &[1.0; 27]).unwrap();
        for round in 0..3 {
            answers(&mut second);
            second.restore(&first.save()).unwrap();
            assert_eq!((second.save(), first.saved_len()), (first.save(), first.save().len()));
            for engine in [&mut first, &mut second].into_iter().filter(|_| round == 0) {
                engine.lift_intervention(4).unwrap();
                engine.adapt(0.5).unwrap();
            }
            assert_eq!(answers(&mut first), answers(&mut second));
            first.set_counts(0, &[1.0, 0.0, 2.0, 0.0, 0.0, 0.5, 1.0, 1.0, f64::from(round)]).unwrap();
        }
    }
}

#[test]
fn a_tree_with_other_tables_and_options_takes_what_it_can_hold() {
    let (mut network, mut first) = (grid(3, 3), played(&grid(3, 3)));
    first.set_counts(0, &[1.0; 9]).unwrap();
    network.set_table(4, &[1, 3], &[1.0 / 3.0; 27]).unwrap();
    let wider =
        CompileOptions { adjustable: vec![0, 1, 2, 4, 8], sets: vec![vec![5], vec![0, 8]], ..options() };
    let mut second = engine(&network, &wider);
    [0, 2, 8].into_iter().for_each(|variable| second.intervene(variable, 0).unwrap());
    second.restore(&first.save()).unwrap();
    crate::common::assert_close(&answers(&mut second), &answers(&mut first), 1e-12, "after restoring");

    let mut reparented = grid(3, 3);
    reparented.set_table(4, &[3, 1], &[1.0 / 3.0; 27]).unwrap();
    for mut other in [
        engine(&network, &CompileOptions { adjustable: vec![1], ..options() }),
        engine(&network, &CompileOptions { observes: Some(vec![3, 5]), ..options() }),
        engine(&network, &CompileOptions { sets: vec![vec![8, 0]], ..options() }),
        engine(&reparented, &options()),
        engine(&grid(3, 4), &options()),
    ] {
        let before = other.save();
        assert!(matches!(
            other.restore(&first.save()),
            Err(Error::NotCompiled(_) | Error::InvalidArgument(_))
        ));
        assert_eq!(other.save(), before);
    }
}

#[test]
fn changed_bytes_are_refused_or_harmless_even_with_a_right_checksum() {
    let (mut first, mut second) = (played(&grid(3, 3)), engine(&grid(3, 3), &options()));
    first.set_counts(0, &[1.0; 9]).unwrap();
    let (saved, blank, mut refused) = (first.save(), second.save(), 0);
    assert!(matches!(first.save_into(&mut vec![0; saved.len() - 1]), Err(Error::BufferTooSmall { .. })));
    for (at, byte) in (16..saved.len()).flat_map(|at| [(at, 0xff), (at, 0x7f), (at, 4)]) {
        let (mut bytes, mut crc) = (saved.clone(), flate2::Crc::new());
        bytes[at] ^= byte;
        assert!(second.restore(&bytes).is_err() && second.restore(&saved[..at]).is_err());
        crc.update(&bytes[16..]);
        bytes[12..16].copy_from_slice(&crc.sum().to_le_bytes());
        if second.restore(&bytes).is_err() {
            refused += 1;
            assert_eq!(second.save(), blank);
        } else {
            assert!(answers(&mut second).iter().all(|number| !number.is_nan()));
            second.restore(&blank).unwrap();
        }
    }
    assert!(refused > saved.len());
}

/// Saved games outlive versions of the library, so these bytes must always open.
#[test]
fn the_first_version_of_the_format_still_opens() {
    let mut engine = engine(&crate::shapes::network(1, 2, |_| Vec::new()), &CompileOptions::default());
    engine.set_likelihood(0, &[0.5, 2.0]).unwrap();
    let hex = "736570736574454e01000000c8b7742afacf61e8092892ecffffffff00000000\
               0000e03f00000000000000400000000000000000000000000000000000000000";
    let bytes: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    let expected = answers(&mut engine);
    engine.retract_all();
    engine.restore(&bytes).unwrap();
    assert_eq!(answers(&mut engine), expected);
}
