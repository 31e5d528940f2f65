//! A crowd, or one of its agents, as bytes.

use std::ops::Range;

use super::{Crowd, setup::CrowdSetup};
use crate::{
    error::{Error, Result},
    time::saved::{Saved, Saving},
};

impl Crowd {
    fn saving(&self, rows: Range<usize>, whole: bool) -> Saving<'_> {
        let (CrowdSetup { arrangement, stride, .. }, tables) = (&*self.setup, whole.then_some(&self.tables));
        let records = [&self.records.cells()[rows.start * stride..rows.end * stride], &[]];
        Saving { process: self.process(), arrangement, stride: *stride, records, tables, findings: None }
    }

    /// The bytes that [`save_into`](Self::save_into) writes. They grow with [`rows`](Self::rows).
    pub fn saved_len(&self) -> usize {
        self.saving(0..self.len, true).len()
    }

    /// Writes all agents and adjustable tables as bytes, and returns how many.
    pub fn save_into(&self, out: &mut [u8]) -> Result<usize> {
        self.saving(0..self.len, true).write(out)
    }

    /// As [`save_into`](Self::save_into), in a new vector.
    pub fn save(&self) -> Vec<u8> {
        self.saving(0..self.len, true).to_vec()
    }

    /// Takes on what a crowd saved. Its model may have had other tables, but must have had the same groups of current
    /// variables, by name. Refused bytes change nothing.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let process = self.setup.model.0.clone();
        let saved = Saved::open(bytes, &process, &self.setup.arrangement)?;
        saved.check_tables()?;
        if saved.has_findings() {
            return Err(Error::InvalidArgument("these bytes hold a filter, which can only become one agent"));
        }
        self.resize(saved.records())?;
        self.taken = 0;
        (0..self.len).for_each(|agent| saved.load(agent, &self.setup.arrangement, self.record(agent)));
        saved.load_tables(&mut self.tables);
        Ok(())
    }

    /// The bytes that [`save_agent_into`](Self::save_agent_into) writes.
    pub fn saved_agent_len(&self) -> usize {
        self.saving(0..0, false).len() + self.setup.stride * size_of::<f64>()
    }

    /// Writes one agent as bytes, and returns how many. Any agent or filter with the same groups can take them on.
    pub fn save_agent_into(&self, agent: usize, out: &mut [u8]) -> Result<usize> {
        self.agent(agent)?;
        self.saving(agent..agent + 1, false).write(out)
    }

    /// Makes an agent what another was, or a filter that had no findings at its step.
    pub fn restore_agent(&mut self, agent: usize, bytes: &[u8]) -> Result<()> {
        let (record, saved) =
            (self.agent(agent)?, Saved::open(bytes, self.process(), &self.setup.arrangement)?);
        let latest = saved.latest()?;
        if saved.findings(latest).next().is_some() {
            return Err(Error::InvalidArgument(
                "this filter was saved with findings, which an agent cannot hold",
            ));
        }
        saved.load(latest, &self.setup.arrangement, record);
        Ok(())
    }
}
