//! What a log says of a two-slice network's tables without any inference.

use super::sequences::Log;
use crate::batch::UNOBSERVED;
use crate::circuit::evidence::with_ancestors;
use crate::error::Result;
use crate::factor::zeros;
use crate::network::Network;
use crate::network::slices::{Role, roles};
use crate::time::Sequence;

/// What each variable is to a log.
pub(super) struct Parts<'a> {
    pub network: &'a Network,
    pub roles: Vec<Role>,
    pub scaffolding: Vec<bool>,
    /// The variables whose tables the log bears on. The others keep theirs.
    pub learned: Vec<usize>,
    /// For each variable, its column, and where its table starts in a buffer of counts.
    columns: Vec<Option<usize>>,
    pub starts: Vec<usize>,
    /// The learned variables and the scaffolding, each after its parents.
    order: Vec<usize>,
}

/// A log's counts, and what is left for inference.
pub(super) struct Counted<'a> {
    /// Each family's counts over the steps that hold all of it.
    pub whole_families: Vec<f64>,
    /// For each variable, the share of the steps in which its state is known.
    pub coverage: Vec<f64>,
    /// Each sequence up to its last step with an unknown state.
    pub heads: Vec<Sequence<'a>>,
    /// The counts of all later steps, which no table changes.
    pub tails: Vec<f64>,
}

impl<'a> Parts<'a> {
    pub fn new(network: &'a Network, pairs: &[(usize, usize)], log: &Log) -> Result<Self> {
        log.require_own(network)?;
        let (roles, scaffolding) = (roles(network, pairs)?, network.scaffolding(pairs));
        let paired = pairs.iter().flat_map(|pair| [pair.0, pair.1]);
        let matters = with_ancestors(network, paired.chain(log.variables().iter().copied()), |_| false);
        let mut columns = vec![None; roles.len()];
        log.variables().iter().enumerate().for_each(|(column, &variable)| columns[variable] = Some(column));
        let lengths = network.factors().map(|factor| factor.1.len());
        Ok(Parts {
            learned: (0..roles.len()).filter(|&v| matters[v] && !scaffolding[v]).collect(),
            starts: lengths
                .scan(0, |start, length| Some(std::mem::replace(start, *start + length)))
                .collect(),
            order: network.topological_order().into_iter().filter(|&v| matters[v]).collect(),
            network,
            roles,
            scaffolding,
            columns,
        })
    }

    /// The variables of which each row could have a cell: all but those of earlier steps.
    pub fn in_each_row(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&v| {
            !self.scaffolding[v] && [Role::Repeated, Role::Previous { current: v }].contains(&self.roles[v])
        })
    }

    pub fn count<'b>(&self, log: &'b Log) -> Result<Counted<'b>> {
        let (mut whole_families, mut tails) =
            (zeros(self.network.tables_len())?, zeros(self.network.tables_len())?);
        let (mut known, mut heads, width) =
            (vec![0usize; self.roles.len()], Vec::new(), log.variables().len());
        for sequence in (0..log.sequence_count()).map(|number| log.sequence(number)) {
            let mut head = 0;
            self.walk(sequence, width, |step, states, is_complete| {
                head = if is_complete { head } else { step + 1 };
                self.add_families(step, states, &mut whole_families);
                for &v in &self.order {
                    known[v] += usize::from(states[v] != UNOBSERVED && (step > 0 || !self.scaffolding[v]));
                }
            });
            if head > 0 {
                heads.push(Sequence { steps: head, states: &sequence.states[..head * width], ..sequence });
            }
            if head < sequence.steps {
                self.walk(sequence, width, |step, states, _| {
                    if step >= head {
                        self.add_families(step, states, &mut tails);
                    }
                });
            }
        }
        let coverage = known.into_iter().map(|steps| steps as f64 / log.row_count() as f64).collect();
        Ok(Counted { whole_families, coverage, heads, tails })
    }

    /// Visits each step with the states that are known so far, and whether all are and its row only confirms those that
    /// the step before has settled.
    fn walk(&self, sequence: Sequence, width: usize, mut visit: impl FnMut(usize, &[u32], bool)) {
        let (mut last, mut states) = (vec![UNOBSERVED; self.roles.len()], vec![UNOBSERVED; self.roles.len()]);
        for step in 0..sequence.steps {
            let mut is_complete = true;
            for &v in &self.order {
                let own = self.columns[v].map_or(UNOBSERVED, |column| sequence.states[step * width + column]);
                let settled = match self.roles[v] {
                    Role::Initial if step > 0 => continue,
                    Role::Previous { current } if step > 0 => last[current],
                    Role::Previous { .. } if self.scaffolding[v] => 0,
                    Role::Repeated if self.scaffolding[v] => {
                        (states[self.network.parents(v)[0]] + 1).min(self.network.state_count(v) as u32 - 1)
                    }
                    _ => own,
                };
                is_complete &= settled != UNOBSERVED && (own == UNOBSERVED || own == settled);
                states[v] = if settled == UNOBSERVED { own } else { settled };
            }
            visit(step, &states, is_complete);
            std::mem::swap(&mut last, &mut states);
        }
    }

    /// Counts each family whose states are all known, if its table serves this step.
    fn add_families(&self, step: usize, states: &[u32], counts: &mut [f64]) {
        for &variable in self.learned.iter().filter(|&&v| step == 0 || self.roles[v] == Role::Repeated) {
            let entry = self.network.factor(variable).0.iter().try_fold(0, |entry, &member| {
                (states[member] != UNOBSERVED)
                    .then(|| entry * self.network.state_count(member) + states[member] as usize)
            });
            entry.into_iter().for_each(|entry| counts[self.starts[variable] + entry] += 1.0);
        }
    }
}
