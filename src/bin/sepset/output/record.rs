//! One result made of named values.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::output::{Format, MINUS_INFINITY, write_json, write_table};

/// Writes a JSON object's fields: a line each for people, or a header and one row as TSV.
/// A null is the logarithm of zero, which JSON cannot hold.
pub fn write_record(out: &mut dyn Write, format: Format, record: Value) -> io::Result<()> {
    let fields = record.as_object().into_iter().flatten();
    let names = fields.clone().map(|(name, _)| name.as_str());
    let values = fields.map(|(_, value)| if value.is_null() { json!(MINUS_INFINITY) } else { value.clone() });
    match format {
        Format::Json => write_json(out, &record),
        Format::Tsv => write_table(out, format, &names.collect::<Vec<_>>(), [values.collect()]),
        Format::Human => {
            let rows = names.zip(values).map(|(name, value)| vec![json!(name.replace('_', " ")), value]);
            write_table(out, format, &["measure", "value"], rows)
        }
    }
}
