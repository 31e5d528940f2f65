use super::hidden_chain;
use crate::{
    network::Network,
    options::CompileOptions,
    testing::oracle::assert_close,
    time::{Crowd, CrowdOptions, Filter, FilterModel, FilterOptions},
};

/// Two coupled variables of two and three states and a sensor, declared and paired in either order.
fn coupled(reversed: bool, seed: u64) -> FilterModel {
    let mut names = ["a_before", "b_before", "a", "b", "seen"];
    if reversed {
        names.reverse();
    }
    let mut network = Network::new();
    for name in names {
        network.add_variable(name, &["x", "y", "z"][..if name.starts_with('b') { 3 } else { 2 }]).unwrap();
    }
    let [a_before, b_before, a, b, seen] =
        ["a_before", "b_before", "a", "b", "seen"].map(|name| network.variable(name).unwrap());
    for (variable, parents) in [(a, &[a_before, b_before][..]), (b, &[b_before]), (seen, &[a, b])] {
        let (states, rows) =
            (network.state_count(variable), parents.iter().map(|&v| network.state_count(v)).product());
        network.set_table(variable, parents, &vec![1.0 / states as f64; states].repeat(rows)).unwrap();
    }
    network.randomise_tables(1.0, seed).unwrap();
    let pairs = if reversed { [(b_before, b), (a_before, a)] } else { [(a_before, a), (b_before, b)] };
    let compile = CompileOptions { adjustable: vec![seen, b], ..CompileOptions::default() };
    FilterModel::new(&network, &pairs, &FilterOptions { compile, lag: 2, ..Default::default() }).unwrap()
}

fn after_some_steps(model: &FilterModel) -> Filter {
    let (mut filter, seen) = (Filter::on(model).unwrap(), model.network().variable("seen").unwrap());
    filter.set_table(seen, &[0.3, 0.7, 0.9, 0.1].repeat(3)).unwrap();
    for state in [0, 1, 1, 0] {
        filter.observe(seen, state).unwrap();
        filter.advance().unwrap();
    }
    filter
}

#[test]
fn a_reloaded_model_takes_the_belief_and_the_replaced_tables_and_keeps_its_other_tables() {
    let (old, new) = (after_some_steps(&coupled(false, 1)), coupled(true, 2));
    let (mut filter, mut crowd) = (
        Filter::on(&new).unwrap(),
        Crowd::new(&new, &CrowdOptions { agents: 2, ..Default::default() }).unwrap(),
    );
    filter.restore(&old.save()).unwrap();
    crowd.restore_agent(1, &old.save()).unwrap();
    let [mut before, mut after, mut agent] = [[0.0; 6]; 3];
    old.belief(&mut before).unwrap();
    filter.belief(&mut after).unwrap();
    crowd.belief(1, &mut agent).unwrap();
    assert_eq!([after, agent], [[0, 3, 1, 4, 2, 5].map(|at| before[at]); 2]);
    assert_eq!((filter.step(), filter.history(), crowd.steps(1).unwrap()), (4, 0, 4));

    let ([seen, b], mut table) = (["seen", "b"].map(|name| new.network().variable(name).unwrap()), [0.0; 12]);
    filter.table(seen, &mut table).unwrap();
    assert_eq!(table[..], [0.3, 0.7, 0.9, 0.1].repeat(3));
    filter.table(b, &mut table).unwrap();
    assert_eq!(&table[..9], new.network().table(b));

    // The tapes and the engine follow the same tables.
    let (mut joint, mut sensor) = ([0.0; 6], [0.0; 2]);
    filter.marginal(seen, &mut sensor).unwrap();
    filter.advance().unwrap();
    filter.belief(&mut joint).unwrap();
    assert_close(
        &sensor[..1],
        &[[0, 2, 4, 1, 3, 5].iter().zip([0.3, 0.9].iter().cycle()).map(|(&at, p)| joint[at] * p).sum()],
    );

    let mut bytes = vec![0; crowd.saved_agent_len()];
    assert_eq!(crowd.save_agent_into(1, &mut bytes).unwrap(), bytes.len());
    filter.restore(&bytes).unwrap();
    filter.belief(&mut after).unwrap();
    assert_eq!(after, agent);
    assert!(filter.restore(&crowd.save()).is_err() && crowd.restore(&filter.save()).is_err());
}

#[test]
fn bad_bytes_are_refused_or_harmless_and_change_nothing() {
    let mut filter = after_some_steps(&coupled(false, 1));
    filter.set_likelihood(4, &[0.2, 0.5]).unwrap();
    let saved = filter.save();
    let mut other = Filter::new(&hidden_chain([0.5; 2], [0.5; 4], [0.5; 4]), &[(0, 1)]).unwrap();
    assert!(other.restore(&saved).is_err() && filter.restore(&other.save()).is_err());
    for at in 0..saved.len() {
        let mut bytes = saved.clone();
        bytes[at] ^= 1 << (at % 8);
        assert!(filter.restore(&bytes).is_err() && filter.restore(&saved[..at]).is_err());
        assert!(filter.save() == saved);
    }
    // The same with a checksum that fits.
    for (at, word) in (16..saved.len())
        .step_by(8)
        .flat_map(|at| [0, 1, 3, u64::MAX, 1 << 63, 1 << 62, 0xc0f << 52].map(|word| (at, word)))
    {
        let (mut bytes, mut crc, mut trial) =
            (saved.clone(), flate2::Crc::new(), filter.try_clone().unwrap());
        bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
        crc.update(&bytes[16..]);
        bytes[12..16].copy_from_slice(&crc.sum().to_le_bytes());
        let mut out = [0.0; 2];
        if trial.restore(&bytes).is_err() {
            assert!(trial.save() == saved);
        } else if trial.smoothed(trial.history(), 2, &mut out).is_ok() {
            assert_close(&[out[0] + out[1]], &[1.0]);
        }
    }
}
