//! Describes a compiled tree in the textbook's terms.

use super::{
    Tree,
    plan::{NO_SLOT, NONE, Plan, Work},
};

/// The junction tree of maximal cliques that a [`Tree`]'s steps make up.
///
/// A variable that has only one possible state gets a clique of its own. Variables that the
/// compile hints pruned appear nowhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Structure {
    /// An elimination order whose cliques all lie within these.
    pub elimination_order: Vec<usize>,
    /// Each clique's variables, ascending.
    pub cliques: Vec<Vec<usize>>,
    /// Separator `i` joins clique `i + 1` to an earlier one. Components are joined by empty separators.
    pub separators: Vec<Separator>,
    /// The size of the largest clique, less one.
    pub width: usize,
    /// The multiply-adds of a propagation that can skip nothing. Findings and zeros only lower it.
    pub operations: f64,
}

/// An edge of a [`Structure`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Separator {
    /// The two cliques, the earlier first.
    pub cliques: [usize; 2],
    /// The variables that they share, ascending.
    pub variables: Vec<usize>,
}

impl Tree {
    /// The elimination order, cliques, separators, width and work of this tree.
    pub fn structure(&self) -> &Structure {
        self.plan.structure.get_or_init(|| Structure::of(&self.plan))
    }
}

impl Structure {
    fn of(plan: &Plan) -> Structure {
        let mut structure = Structure {
            elimination_order: Vec::new(),
            cliques: Vec::new(),
            separators: Vec::new(),
            width: 0,
            operations: operations(plan),
        };
        // Walking away from a leaf, each node opens a clique, grows the one before it, or adds nothing.
        let mut clique_behind = vec![None; plan.steps.len()];
        for &message in &plan.order[plan.order.len() / 2..] {
            let back = plan.step(message ^ 1);
            if back.node == NONE {
                continue;
            }
            let (mut shared, mut new) = (Vec::new(), Vec::new());
            for of in plan.loops_of(back.node) {
                let seen = of.slots[usize::from(back.side)] != NO_SLOT && plan.step(message).node != NONE;
                if seen { &mut shared } else { &mut new }.push(of.variable as usize);
            }
            let behind = clique_behind[message as usize];
            let clique = if new.is_empty() { behind } else { Some(structure.add(behind, shared, &new)) };
            plan.step(message).users.into_iter().for_each(|user| clique_behind[user as usize] = clique);
        }
        for (variable, of) in plan.variables[..plan.network.variable_count()].iter().enumerate() {
            if of.live.len == 1 && of.message != NONE {
                structure.add(None, Vec::new(), &[variable]);
            }
        }
        structure.elimination_order.reverse();
        structure.width = structure.cliques.iter().map(|clique| clique.len() - 1).max().unwrap_or(0);
        structure
    }

    /// Adds `new` variables that meet clique `behind` in `shared`, and returns their clique.
    fn add(&mut self, behind: Option<usize>, shared: Vec<usize>, new: &[usize]) -> usize {
        self.elimination_order.extend(new);
        let mut variables = [&shared, new].concat();
        variables.sort_unstable();
        if let Some(behind) = behind.filter(|&behind| self.cliques[behind] == shared) {
            self.cliques[behind] = variables;
            return behind;
        }
        if !self.cliques.is_empty() {
            self.separators
                .push(Separator { cliques: [behind.unwrap_or(0), self.cliques.len()], variables: shared });
        }
        self.cliques.push(variables);
        self.cliques.len() - 1
    }
}

pub(super) fn operations(plan: &Plan) -> f64 {
    let computed = plan
        .steps
        .iter()
        .filter(|step| matches!(step.work, Work::Pick { .. } | Work::Flat(_) | Work::Dense { .. }));
    computed
        .map(|step| {
            plan.loops_of(step.node).iter().map(|of| f64::from(plan.card(of.variable))).product::<f64>()
        })
        .sum()
}
