//! A filter run over a log, from CSV to CSV.

use std::io::{BufWriter, Read, Write};
use std::path::Path;

use crate::batch::UNOBSERVED;
use crate::cases::csv::rows::{Evidence, Row, Rows};
use crate::cases::csv::source::Source;
use crate::cases::csv::spellings::Spellings;
use crate::cases::header::{Header, Roles};
use crate::cases::options::CsvOptions;
use crate::cases::progress::Stage;
use crate::compile::CompileOptions;
use crate::error::{Error, Result};
use crate::factor::check_distinct;
use crate::format::replace_file;
use crate::network::Network;
use crate::options::Extensible;
use crate::time::Filter;

/// What to make of an empty row in a log. Each row is a step, so dropping one changes the answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EmptyRows {
    /// Refuse the file, since either reading may be meant.
    #[default]
    Ask,
    /// It is no step.
    Skip,
    /// It is a step without findings.
    Step,
}

/// Options of [`Network::filter_log`].
#[derive(Clone, Debug, Default)]
pub struct LogOptions<'a> {
    /// The pairs (previous, current), as for [`Filter::new`].
    pub pairs: &'a [(usize, usize)],
    /// The variables whose distributions are written. If empty, the current variables of the pairs.
    pub targets: &'a [usize],
    /// Write each target's distribution this many steps after the row's.
    pub ahead: u64,
    /// For rows of bare separators, and blank lines in a log of one column. Those at its end raise no question.
    pub empty_rows: EmptyRows,
    /// How to read the log. An ignored column is no evidence, but is still copied.
    pub csv: CsvOptions<'a>,
    /// How to compile a step. Its `reads` and `observes` are replaced.
    pub compile: CompileOptions,
    #[doc(hidden)]
    pub extensible: Extensible,
}

impl Network {
    /// Copies a CSV log with one row per step to `output`, in constant memory. Each row gains the targets'
    /// distributions given the rows so far, and then the log-likelihood of those rows.
    ///
    /// If the input starts with its header, each row is answered and flushed as soon as it arrives.
    /// Returns the columns that name no variable and were not ignored, and so were only copied.
    pub fn filter_log(
        &self,
        mut input: impl Read,
        mut output: impl Write,
        options: &LogOptions,
    ) -> Result<Vec<String>> {
        self.filter_into(&mut input, &mut output, "the output".as_ref(), options)
    }

    /// As [`Network::filter_log`], into a file, gzipped if it ends in `.gz`. After a failure any old file is whole.
    pub fn filter_log_to_file(
        &self,
        mut input: impl Read,
        path: impl AsRef<Path>,
        options: &LogOptions,
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        replace_file(path, |file| self.filter_into(&mut input, &mut BufWriter::new(file), path, options))
    }

    fn filter_into(
        &self,
        input: &mut dyn Read,
        output: &mut dyn Write,
        output_name: &Path,
        options: &LogOptions,
    ) -> Result<Vec<String>> {
        let csv = CsvOptions { network: Some(self), ..options.csv };
        let mut rows = Rows::new(Source::live(input), &csv, Stage::Predicting)?;
        self.check_variables(options.targets)?;
        check_distinct(options.targets)?;
        let Roles { evidence, unknown: unknown_columns } = rows.header.roles(self, csv.ignore, &[])?;
        let mut evidence: Vec<_> = evidence.into_iter().map(|column| Evidence::new(self, column)).collect();
        let mut steps = Steps::new(
            self,
            evidence.iter().map(Evidence::variable).collect(),
            output,
            output_name,
            options,
        )?;
        steps.write_header(&rows.header)?;

        let mut spellings = vec![Spellings::default(); rows.header.names.len()];
        while let Some(row) = rows.next_row(options.empty_rows == EmptyRows::Step)? {
            let refuse =
                |message: &str| Error::Parse { line: rows.line(), column: 0, message: message.into() };
            match (row, options.empty_rows) {
                (Row::Case, _) => {
                    for column in &mut evidence {
                        match column.state(&rows)? {
                            UNOBSERVED => {}
                            state => steps.filter.observe(column.variable(), state as usize)?,
                        }
                    }
                }
                (_, EmptyRows::Step) => {}
                (Row::Empty, EmptyRows::Ask) => return Err(refuse(EMPTY_ROW)),
                _ => continue,
            }
            for (cell, known) in spellings.iter_mut().enumerate() {
                rows.copy(cell, known, &mut steps.text)?;
            }
            steps.finish().map_err(|error| match error {
                Error::ImpossibleEvidence => {
                    refuse("the network makes this row impossible, given those before it")
                }
                _ => error,
            })?;
            if rows.is_drained() {
                steps.output.flush().map_err(Error::io(output_name))?;
            }
        }
        output.flush().map_err(Error::io(output_name))?;
        Ok(unknown_columns)
    }
}

const EMPTY_ROW: &str = "an empty row comes before this one; if it is a step without findings set the \
                         empty-rows option to step, and if not to skip";

/// The filter, and the row that is being written.
struct Steps<'a> {
    filter: Filter,
    targets: Vec<usize>,
    ahead: u64,
    marginal: Vec<f64>,
    text: Vec<u8>,
    output: &'a mut dyn Write,
    output_name: &'a Path,
}

impl<'a> Steps<'a> {
    fn new(
        network: &Network,
        observed: Vec<usize>,
        output: &'a mut dyn Write,
        output_name: &'a Path,
        options: &LogOptions,
    ) -> Result<Self> {
        let targets: Vec<usize> = match options.targets {
            [] => options.pairs.iter().map(|pair| pair.1).collect(),
            chosen => chosen.into(),
        };
        let compile = CompileOptions {
            reads: Some(targets.clone()),
            observes: Some(observed),
            ..options.compile.clone()
        };
        let filter = Filter::new_with(network, options.pairs, &compile)?;
        let marginal = vec![0.0; filter.marginals_len()];
        Ok(Steps { filter, targets, ahead: options.ahead, marginal, text: Vec::new(), output, output_name })
    }

    fn write_header(&mut self, copied: &Header) -> Result<()> {
        let network = self.filter.network();
        let when = if self.ahead == 0 { String::new() } else { format!("@+{}", self.ahead) };
        let mut names = Vec::new();
        for &target in &self.targets {
            let name = network.variable_name(target);
            names.extend(network.state_names(target).map(|state| format!("P({name}{when}={state})")));
        }
        let line = copied.line_with(names.into_iter().chain(["ln P(e)".into()]));
        self.output.write_all(line.as_bytes()).map_err(Error::io(self.output_name))
    }

    /// Writes this step's answers after its copied cells, and advances.
    fn finish(&mut self) -> Result<()> {
        let mut digits = zmij::Buffer::new();
        for &target in &self.targets {
            self.filter.predict(self.ahead, target, &mut self.marginal)?;
            for &probability in &self.marginal[..self.filter.network().state_count(target)] {
                self.text.extend(digits.format(probability).bytes().chain([b',']));
            }
        }
        let log_likelihood = self.filter.log_likelihood()?;
        self.text.extend(digits.format(log_likelihood).bytes().chain([b'\n']));
        self.output.write_all(&self.text).map_err(Error::io(self.output_name))?;
        self.text.clear();
        self.filter.advance()
    }
}
