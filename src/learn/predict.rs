//! Posteriors for a stream of cases, from CSV to CSV.

use std::io::{Read, Write};
use std::path::Path;

use crate::batch::{Batch, BatchOptions, UNOBSERVED};
use crate::cases::csv::rows::{Evidence, Row, Rows};
use crate::cases::csv::source::Source;
use crate::cases::csv::spellings::Spellings;
use crate::cases::header::{Header, Roles};
use crate::cases::options::CsvOptions;
use crate::cases::progress::Stage;
use crate::cases::text::csv_cell;
use crate::compile::{CompileOptions, Tree};
use crate::error::{Error, Result};
use crate::factor::check_distinct;
use crate::format::replace_file;
use crate::network::Network;
use crate::options::Extensible;

/// The most rows, and roughly the most bytes of them and their answers, that are held at one time.
const ROWS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 1 << 22;

/// Options of [`Network::predict`].
#[derive(Clone, Debug, Default)]
pub struct PredictOptions<'a> {
    /// The variables to predict, whose own columns are then no evidence. If empty, every variable's
    /// posterior is written and every column is evidence.
    pub targets: &'a [usize],
    /// How to read the cases. An ignored column is no evidence, but is still copied.
    pub csv: CsvOptions<'a>,
    /// How to compile the network. Its `reads` and `observes` are replaced.
    pub compile: CompileOptions,
    /// How many threads share the cases. With 0 or 1, the caller's does all the work.
    pub threads: usize,
    #[doc(hidden)]
    pub extensible: Extensible,
}

/// What [`Network::predict`] met.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predictions {
    /// The number of cases.
    pub rows: u64,
    /// The cases that the network rules out. Their answers are left empty.
    pub impossible_rows: u64,
    /// The columns that name no variable and were not ignored, and so were only copied.
    pub unknown_columns: Vec<String>,
    /// The rows of bare separators that end the file as a spreadsheet's unused rows do, and so got no answer.
    pub padding_rows: u64,
}

impl Network {
    /// Copies a CSV file of cases to `output` in constant memory. Each row gains, for each target, its
    /// likeliest state and the posterior of each state, and then ln P(e).
    pub fn predict(
        &self,
        mut input: impl Read,
        mut output: impl Write,
        options: &PredictOptions,
    ) -> Result<Predictions> {
        self.predict_into(&mut input, &mut output, "the output".as_ref(), options)
    }

    /// As [`Network::predict`], into a file, gzipped if it ends in `.gz`. After a failure any old file is whole.
    pub fn predict_to_file(
        &self,
        mut input: impl Read,
        path: impl AsRef<Path>,
        options: &PredictOptions,
    ) -> Result<Predictions> {
        replace_file(path.as_ref(), |file| self.predict_into(&mut input, file, path.as_ref(), options))
    }

    fn predict_into(
        &self,
        input: &mut dyn Read,
        output: &mut dyn Write,
        output_name: &Path,
        options: &PredictOptions,
    ) -> Result<Predictions> {
        let mut write = |text: &[u8]| output.write_all(text).map_err(Error::io(output_name));
        self.check_variables(options.targets)?;
        check_distinct(options.targets)?;
        let csv = CsvOptions { network: Some(self), ..options.csv };
        let mut rows = Rows::new(Source::stream(input), &csv, Stage::Predicting)?;
        let Roles { evidence, unknown: unknown_columns } =
            rows.header.roles(self, csv.ignore, options.targets)?;
        let mut evidence: Vec<_> = evidence.into_iter().map(|column| Evidence::new(self, column)).collect();

        let columns = Some(evidence.iter().map(Evidence::variable).collect());
        let reads =
            Some(if options.targets.is_empty() { self.topological_order() } else { options.targets.into() });
        let compile =
            CompileOptions { reads: reads.clone(), observes: columns.clone(), ..options.compile.clone() };
        let batch = BatchOptions { columns, reads, threads: options.threads, ..BatchOptions::default() };
        let mut pending = Pending::new(self, Batch::new(&Tree::compile_with(self, &compile)?, &batch)?);
        write(pending.header(&rows.header).as_bytes())?;

        let mut summary = Predictions { unknown_columns, ..Predictions::default() };
        let mut copies = vec![Spellings::default(); rows.header.names.len()];
        loop {
            let row = rows.next_case()?;
            let has_row = row.is_some();
            if has_row {
                for column in &mut evidence {
                    pending.cases.push(if row == Some(Row::Case) {
                        column.state(&rows)?
                    } else {
                        UNOBSERVED
                    });
                }
                for (cell, known) in copies.iter_mut().enumerate() {
                    rows.copy(cell, known, &mut pending.copied)?;
                }
                pending.ends.push(pending.copied.len());
                summary.rows += 1;
            }
            if !has_row || pending.is_full() {
                summary.impossible_rows += pending.answer()?;
                write(&pending.text)?;
            }
            if !has_row {
                return Ok(Predictions { padding_rows: rows.padding_rows, ..summary });
            }
        }
    }
}

/// Rows that wait to be answered together.
struct Pending<'a> {
    network: &'a Network,
    batch: Batch,
    /// For each target, its states as cells.
    states: Vec<Vec<String>>,
    cases: Vec<u32>,
    /// The rows' own cells as they are written, and where each row ends.
    copied: Vec<u8>,
    ends: Vec<usize>,
    marginals: Vec<f64>,
    text: Vec<u8>,
}

impl<'a> Pending<'a> {
    fn new(network: &'a Network, batch: Batch) -> Pending<'a> {
        let cells =
            |&target: &usize| network.state_names(target).map(|state| csv_cell(state).into()).collect();
        let states = batch.reads().iter().map(cells).collect();
        let (cases, copied, ends, marginals, text) = Default::default();
        Pending { network, batch, states, cases, copied, ends, marginals, text }
    }

    fn header(&self, copied: &Header) -> String {
        let mut names = Vec::new();
        for &target in self.batch.reads() {
            let name = self.network.variable_name(target);
            names.push(format!("best({name})"));
            names.extend(self.network.state_names(target).map(|state| format!("P({name}={state})")));
        }
        copied.line_with(names.into_iter().chain(["ln P(e)".into()]))
    }

    fn is_full(&self) -> bool {
        let answer_bytes = self.ends.len() * self.batch.marginals_len() * size_of::<f64>();
        self.ends.len() == ROWS_AT_ONCE || self.copied.len() + answer_bytes > BYTES_AT_ONCE
    }

    /// Turns the waiting rows into `text`, and returns how many are impossible.
    fn answer(&mut self) -> Result<u64> {
        let Pending { batch, states, cases, copied, ends, marginals, text, .. } = self;
        let mut log_evidence = [0.0; ROWS_AT_ONCE];
        marginals.resize(ends.len() * batch.marginals_len(), 0.0);
        let impossible = batch.run(cases, ends.len(), marginals, &mut log_evidence)?;

        text.clear();
        let (mut start, mut rest, mut digits) = (0, marginals.as_slice(), zmij::Buffer::new());
        for (end, logarithm) in ends.drain(..).zip(log_evidence) {
            text.extend_from_slice(&copied[std::mem::replace(&mut start, end)..end]);
            let mut put = |cell: &str, after: u8| {
                text.extend_from_slice(if logarithm.is_finite() { cell.as_bytes() } else { b"" });
                text.push(after);
            };
            for names in states.iter() {
                let marginal = rest.split_off(..names.len()).expect("each row has every target's marginal");
                let best =
                    (1..names.len()).fold(0, |best, s| if marginal[s] > marginal[best] { s } else { best });
                put(&names[best], b',');
                marginal.iter().for_each(|&probability| put(digits.format(probability), b','));
            }
            put(digits.format(logarithm), b'\n');
        }
        cases.clear();
        copied.clear();
        Ok(impossible as u64)
    }
}
