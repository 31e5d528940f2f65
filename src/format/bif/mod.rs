//! The Bayesian Interchange Format, in the dialects of JavaBayes, bnlearn, pgmpy and aGrUM.

mod list;
mod read;
mod table;

pub(super) use read::read;
