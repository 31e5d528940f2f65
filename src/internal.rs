//! What the command shares with the library. It is no part of the API.

pub use crate::cases::text::{csv_cell, quoted_cell, tsv_cell};
pub use crate::error::Bytes;
pub use crate::format::{check_replaceable, replace_file, source_line};
