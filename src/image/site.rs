//! Finds the table from which a joint is read.

use super::{Graph, Lists, Message, NodeId, PerMessage, Side, Step, Work};

/// Where a set of variables lies together.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    /// Each has one live state, so they are in no table and need none.
    Anywhere,
    Clique(NodeId),
    Edge(NodeId, Side),
}

/// A factor's site is the best of its home and this many other nodes, so that all of them take linear time.
const MOST_SITES_TRIED: usize = 128;

impl Site {
    /// The smallest table that holds the variables. `home` is a node that is known to hold them.
    pub fn find(
        graph: &Graph,
        steps: &PerMessage<Step>,
        sites: &Lists<NodeId>,
        variables: impl Iterator<Item = usize> + Clone,
        home: Option<NodeId>,
    ) -> Option<Site> {
        let open = variables.filter(|&v| graph.domains.card(v) > 1);
        let Some(nodes) = open.clone().map(|v| &sites[v]).min_by_key(|nodes| nodes.len()) else {
            return Some(Site::Anywhere);
        };
        let (wanted, least) =
            (open.clone().count(), open.clone().map(|v| f64::from(graph.domains.card(v))).product::<f64>());
        let is_used = |message: Message| !matches!(steps[message].work, Work::Unused);
        let mut best = (f64::INFINITY, None);
        for &node in nodes.iter().take(home.map_or(usize::MAX, |_| MOST_SITES_TRIED)).chain(&home) {
            // For each edge and then the clique: its entries, and how many of the variables it holds.
            let mut tables = [(1.0, 0); 4];
            for of in graph.loops(node) {
                let (card, is_wanted) =
                    (f64::from(graph.card(of.variable)), open.clone().any(|v| v == of.variable as usize));
                let [first, second, third] = of.slots.map(|slot| slot.is_some());
                for (table, _) in tables.iter_mut().zip([first, second, third, true]).filter(|table| table.1)
                {
                    *table = (table.0 * card, table.1 + usize::from(is_wanted));
                }
            }
            let inbound = graph.inbound[node.index()];
            let edges = Side::ALL.map(|side| {
                (Site::Edge(node, side), inbound[side as usize].both_ways().into_iter().all(is_used))
            });
            let sites = edges.into_iter().chain([(Site::Clique(node), inbound.into_iter().all(is_used))]);
            for ((site, used), (entries, held)) in sites.zip(tables) {
                best = if used && held == wanted && entries < best.0 { (entries, Some(site)) } else { best };
            }
            if best.0 == least {
                break;
            }
        }
        best.1
    }
}
