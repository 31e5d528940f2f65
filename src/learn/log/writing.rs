//! The rows of a log, each with its answers.

use std::io::Write;
use std::path::Path;

use crate::cases::header::Header;
use crate::error::{Error, Result};
use crate::network::Network;

pub(super) struct Answers<'a> {
    /// The row that is being written. A comma follows each cell.
    pub row: Vec<u8>,
    output: &'a mut dyn Write,
    name: &'a Path,
}

impl<'a> Answers<'a> {
    pub fn new(output: &'a mut dyn Write, name: &'a Path) -> Self {
        Answers { row: Vec::new(), output, name }
    }

    pub fn header(&mut self, copied: &Header, added: impl IntoIterator<Item = String>) -> Result<()> {
        self.output.write_all(copied.line_with(added).as_bytes()).map_err(Error::io(self.name))
    }

    #[inline]
    pub fn numbers(&mut self, numbers: &[f64]) {
        let mut digits = zmij::Buffer::new();
        for &number in numbers {
            self.row.extend_from_slice(digits.format(number).as_bytes());
            self.row.push(b',');
        }
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        self.output.write_all(&self.row).map_err(Error::io(self.name))?;
        self.row.clear();
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(Error::io(self.name))
    }
}

/// The columns of the targets' posteriors and of the log-likelihood. `when` follows each variable's name.
pub(super) fn posterior_columns(network: &Network, targets: &[usize], when: &str) -> Vec<String> {
    let columns = targets.iter().flat_map(|&target| {
        let name = network.variable_name(target);
        network.state_names(target).map(move |state| format!("P({name}{when}={state})"))
    });
    columns.chain(["ln P(e)".into()]).collect()
}
