//! Cases from a network's prior.

use pyo3::prelude::*;

use crate::{arrays::Array, error::Result, network::Network, progress::in_parts, shared::Shared};

/// A stream of independent cases that depends on the network and the seed alone.
#[pyclass(frozen, weakref, module = "sepset")]
pub struct Sampler {
    inner: Shared<sepset::Sampler>,
    width: usize,
}

#[pymethods]
impl Sampler {
    #[new]
    #[pyo3(signature = (network, seed = 0))]
    fn new(py: Python, network: &Network, seed: u64) -> Result<Sampler> {
        let model = network.model(py)?;
        let sampler = py.detach(|| sepset::Sampler::new(&model.network, seed))?;
        Ok(Sampler { inner: Shared::new(sampler, false), width: model.len() })
    }

    /// The next cases, each a row of state numbers. `Network.to_frame` names them.
    fn sample<'py>(&self, py: Python<'py>, count: usize) -> Result<Array<'py, u32>> {
        let mut out = Array::empty(py, &[count, self.width])?;
        let (cells, sampler) = (&mut *out, &mut *self.inner.lock(py)?);
        in_parts(py, count, 1024, |rows| sampler.sample(rows.len(), &mut cells[rows.start * self.width..]))?;
        Ok(out)
    }
}
