//! The Bayesian Interchange Format, in the dialects of JavaBayes, bnlearn, pgmpy and aGrUM.

mod list;
mod read;
mod table;
mod write;

pub(super) use {read::read, write::write};
