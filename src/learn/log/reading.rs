//! A CSV log as a stream of steps.

use std::io::Read;

use super::{EmptyRows, LogOptions};
use crate::batch::UNOBSERVED;
use crate::cases::csv::rows::{Evidence, Row, Rows, SequenceColumn};
use crate::cases::csv::source::Source;
use crate::cases::header::Roles;
use crate::cases::options::CsvOptions;
use crate::cases::progress::Stage;
use crate::error::{Error, Result};
use crate::network::Network;

const EMPTY_ROW: &str = "an empty row comes before this one; if it is a step without findings set the \
                         empty-rows option to step, and if not to skip";
const NAMELESS_STEP: &str = "an empty row names no sequence, so with a sequence column it cannot be a step";

pub(super) struct Steps<'a> {
    pub rows: Rows<'a>,
    /// The variables that have a column, and their states in the current row.
    pub variables: Vec<usize>,
    pub states: Vec<u32>,
    pub unknown_columns: Vec<String>,
    evidence: Vec<Evidence<'a>>,
    sequence: Option<SequenceColumn>,
    empty_rows: EmptyRows,
}

impl<'a> Steps<'a> {
    /// Reads up to the header.
    pub fn new(
        input: &'a mut dyn Read,
        network: &'a Network,
        options: &LogOptions<'a>,
        stage: Stage,
    ) -> Result<Self> {
        let empty_rows = match (options.sequence, options.empty_rows) {
            (Some(_), EmptyRows::Step) => return Err(Error::InvalidArgument(NAMELESS_STEP)),
            (Some(_), _) => EmptyRows::Skip,
            (None, chosen) => chosen,
        };
        let csv = CsvOptions { network: Some(network), ..options.csv };
        let mut rows = Rows::new(Source::live(input), &csv, stage)?;
        rows.keeps_blank_lines = true;
        let (Roles { evidence, unknown }, sequence) =
            rows.header.roles_in_log(network, csv.ignore, &[], options.sequence)?;
        Ok(Steps {
            rows,
            variables: evidence.iter().map(|&(_, variable)| variable).collect(),
            states: vec![UNOBSERVED; evidence.len()],
            unknown_columns: unknown,
            evidence: evidence.into_iter().map(|column| Evidence::new(network, column)).collect(),
            sequence: sequence.map(|cell| SequenceColumn::new(cell, csv.letter_case)),
            empty_rows,
        })
    }

    /// Moves to the next step, and returns the number of its sequence. Those are numbered as they first appear.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<u32>> {
        while let Some(row) = self.rows.next_row(self.empty_rows == EmptyRows::Step)? {
            match (row, self.empty_rows) {
                (Row::Case, _) => {
                    for (state, column) in self.states.iter_mut().zip(&mut self.evidence) {
                        *state = column.state(&self.rows)?;
                    }
                }
                (_, EmptyRows::Step) => self.states.fill(UNOBSERVED),
                (Row::Empty, EmptyRows::Ask) => {
                    return Err(Error::Parse {
                        line: self.rows.line(),
                        column: 0,
                        message: EMPTY_ROW.into(),
                    });
                }
                _ => continue,
            }
            return self.sequence.as_mut().map_or(Ok(0), |column| column.number(&self.rows)).map(Some);
        }
        Ok(None)
    }

    /// The memory that the names of the sequences take.
    pub fn bytes(&self) -> usize {
        self.sequence.as_ref().map_or(0, |column| column.names.bytes)
    }
}
