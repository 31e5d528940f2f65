//! Python's values as the text that a CSV file would hold for them.

use std::borrow::Cow;

use pyo3::{
    prelude::*,
    types::{PyBytes, PyFloat, PyInt, PyString},
};
use rustc_hash::FxHashMap;
use sepset::{UNOBSERVED, learn::Cells};

use crate::{Object, arrays::Array, error::Result, keys::as_name};

/// The states that `pandas.read_csv` turns into gaps.
const READ_AS_GAPS: [&str; 10] = ["None", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan"];

/// A column of Python's: some texts, and for each row the place of one or `UNOBSERVED`.
#[derive(Default)]
pub struct Coded {
    texts: Vec<Option<String>>,
    codes: Vec<u32>,
    is_declared: bool,
    in_pandas: bool,
}

impl Coded {
    /// `None` unless pandas or NumPy can find the column's distinct values.
    pub fn factorised(column: &Object, in_pandas: bool) -> Result<Option<Coded>> {
        let found = python!(column.py(), "_frames", "factorise").call1((column, in_pandas))?;
        let Some((values, places, is_declared, in_pandas)) =
            found.extract::<Option<(Vec<Object>, Object, _, _)>>()?
        else {
            return Ok(None);
        };
        let texts =
            values.iter().map(|value| Ok(cell_text(value)?.map(Cow::into_owned))).collect::<Result<_>>()?;
        // The cast turns -1 into `UNOBSERVED`.
        let codes = Array::<i32>::read(&places)?.iter().map(|&place| place as u32).collect();
        Ok(Some(Coded { texts, codes, is_declared, in_pandas }))
    }

    pub fn listed(column: &Object) -> Result<Coded> {
        let (mut coded, mut known) = (Coded::default(), FxHashMap::<String, u32>::default());
        for value in column.try_iter()? {
            let code = cell_text(&value?)?.map_or(UNOBSERVED, |text| {
                known.get(&*text).copied().unwrap_or_else(|| {
                    coded.texts.push(Some(text.to_string()));
                    *known.entry(text.into_owned()).or_insert(coded.texts.len() as u32 - 1)
                })
            });
            coded.codes.push(code);
        }
        Ok(coded)
    }

    /// The states that this column may have held before pandas read them as gaps.
    pub fn may_have_lost(&self) -> impl Iterator<Item = &'static str> {
        let has_gaps = self.in_pandas && self.codes.contains(&UNOBSERVED);
        READ_AS_GAPS
            .into_iter()
            .filter(move |&word| has_gaps && !self.texts.iter().flatten().any(|text| text == word))
    }

    pub fn into_cells<'a>(self) -> Cells<'a> {
        let values = Cells::text(self.texts.iter().map(Option::as_deref));
        if self.is_declared {
            Cells::categorical(values, self.codes)
        } else {
            Cells::dictionary(values, self.codes)
        }
    }
}

/// A whole number has no fraction, since pandas turns integers into floats where a column has gaps.
fn float_text(number: f64) -> Option<String> {
    (!number.is_nan()).then(|| (number + 0.0).to_string())
}

/// Whether a value stands for none: None, NaN, or pandas's NA or NaT.
pub fn is_gap(value: &Object) -> Result<bool> {
    if value.is_exact_instance_of::<PyInt>() {
        return Ok(false);
    }
    // NA is the one value whose comparison with itself gives itself.
    let differs = value.rich_compare(value, pyo3::basic::CompareOp::Ne)?;
    Ok(value.is_none()
        || (differs.is(value) && differs.is_truthy().is_err())
        || differs.is_truthy().unwrap_or(false))
}

/// `None` for a gap.
pub fn cell_text<'a>(value: &'a Object) -> Result<Option<Cow<'a, str>>> {
    if value.is_exact_instance_of::<PyString>() {
        return Ok(as_name(value)?.map(Cow::from));
    }
    if let Ok(number) = value.cast::<PyFloat>() {
        return Ok(float_text(number.value()).map(Cow::from));
    }
    if let Some(text) = as_name(value)? {
        return Ok(Some(text.into()));
    }
    if let Ok(bytes) = value.cast::<PyBytes>() {
        return Ok(Some(String::from_utf8_lossy(bytes.as_bytes())));
    }
    if is_gap(value)? {
        return Ok(None);
    }
    let text = value.str()?.to_str()?.to_owned();
    // NumPy's narrower floats are no `float`. Their text has just the digits that they hold.
    let is_float =
        !value.is_instance_of::<PyInt>() && value.get_type().name()?.to_str()?.starts_with("float");
    Ok(match text.parse::<f64>() {
        Ok(number) if is_float => float_text(number).map(Cow::from),
        _ => Some(text.into()),
    })
}
