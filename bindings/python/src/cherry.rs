//! The steps of learning a network's structure.

use pyo3::{prelude::*, types::PyDict};
use sepset::learn::{self, Progress, SearchOptions};

use crate::{
    Object,
    arrays::adjacency,
    data::Data,
    error::Result,
    network::Network,
    options::{Keywords, choice, positive},
    progress::watch,
};

/// The significance level of thinning, unless another is given.
pub const DEFAULT_ALPHA: f64 = 0.05;

/// The keyword arguments on how to look for a tree.
#[derive(Clone, Copy)]
pub struct Search {
    pub order: Option<usize>,
    method: learn::Search,
    pub smooth: f64,
    effort: f64,
    pub seed: u64,
}

impl Search {
    pub fn new(keywords: &mut Keywords) -> Result<Search> {
        use learn::Search::*;
        let (default, depth) = (SearchOptions::default(), positive("depth", keywords.take("depth")?, 2)?);
        let methods =
            [("regrow", Regrow), ("greedy", Greedy), ("lookahead", Lookahead(depth)), ("complete", Complete)];
        Ok(Search {
            order: positive("order", keywords.take("order")?, 0).map(|order| (order > 0).then_some(order))?,
            method: keywords
                .take::<String>("search")?
                .map_or(Ok(default.search), |word| choice(&word, &methods))?,
            smooth: keywords.take("smooth")?.unwrap_or(default.smooth),
            effort: keywords.take("effort")?.unwrap_or(default.effort),
            seed: keywords.take("seed")?.unwrap_or(default.seed),
        })
    }

    pub fn run(
        self,
        data: &learn::Data,
        raise: Option<&learn::CherryTree>,
        progress: Progress,
    ) -> sepset::Result<learn::CherryTree> {
        let (Search { method: search, smooth, effort, seed, .. }, default) = (self, SearchOptions::default());
        let order = self.order.unwrap_or(data.column_count().clamp(1, default.order));
        learn::CherryTree::learn(
            data,
            &SearchOptions { order, search, smooth, effort, seed, raise, progress, ..default },
        )
    }
}

/// The heaviest t-cherry junction tree that a search finds over the columns of a data set. It never changes.
///
/// `raise_from` is an unthinned tree of lower order, whose edges are kept. The other keywords are those of `Data`, and:
///
/// - `order`: the number of variables in a clique, 3 by default
/// - `search`: "regrow", the default, or "greedy", "lookahead" or "complete"
/// - `smooth`: added to every count, 0.1 by default
/// - `effort`: scales the work of "regrow"
/// - `depth`: the cliques in a batch of "lookahead", 2 by default
/// - `seed`: the same one gives the same tree
#[pyclass(frozen, weakref, module = "sepset")]
pub struct CherryTree {
    tree: learn::CherryTree,
    data: Data,
}

impl CherryTree {
    fn named(&self, sets: &[Vec<usize>]) -> Vec<Vec<&str>> {
        sets.iter().map(|set| set.iter().map(|&column| self.data.0.column_name(column)).collect()).collect()
    }
}

#[pymethods]
impl CherryTree {
    #[new]
    #[pyo3(signature = (data, *, raise_from = None, progress = None, **options))]
    fn new(
        py: Python,
        data: &Object,
        raise_from: Option<&CherryTree>,
        progress: Option<&Object>,
        options: Option<&Bound<PyDict>>,
    ) -> Result<CherryTree> {
        let mut keywords = Keywords::new(options)?;
        let search = Search::new(&mut keywords)?;
        let data = Data::of(data, None, progress, keywords)?;
        let tree =
            watch(py, progress, |progress| search.run(&data.0, raise_from.map(|base| &base.tree), progress))?;
        Ok(CherryTree { tree, data })
    }

    /// The data set that it was learned from.
    #[getter]
    fn data(&self) -> Data {
        Data(self.data.0.clone())
    }

    /// The tree without the edges whose test of conditional independence has a p-value of at least `alpha`.
    #[pyo3(signature = (alpha = 0.05, smooth = 0.1))]
    fn thin(&self, py: Python, alpha: f64, smooth: f64) -> Result<CherryTree> {
        Ok(CherryTree { tree: py.detach(|| self.tree.thin(&self.data.0, alpha, smooth))?, data: self.data() })
    }

    /// A network whose arcs lead away from `root`, by default the first column. Its tables are uniform until `fit`.
    #[pyo3(signature = (root = None))]
    fn to_network(&self, root: Option<&Object>) -> Result<Network> {
        Ok(self.tree.to_network(&self.data.0, root.map_or(Ok(0), |root| self.data.column(root))?)?.into())
    }

    /// The information of the cliques less that of the separators, in bits.
    #[getter]
    fn weight(&self) -> f64 {
        self.tree.weight()
    }

    /// The columns of each clique.
    fn cliques(&self) -> Vec<Vec<&str>> {
        self.named(self.tree.cliques())
    }

    /// The columns of each separator: one fewer than the cliques.
    fn separators(&self) -> Vec<Vec<&str>> {
        self.named(self.tree.separators())
    }

    /// `matrix[a, b]` is true where two columns share a clique.
    fn adjacency_matrix<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        adjacency(py, self.tree.variable_count(), |square| self.tree.adjacency_matrix(square))
    }
}
