//! Hugin's NET language, as Hugin, SamIam, UnBBayes, bnlearn, pgmpy and aGrUM write it.

mod read;
mod write;

pub(super) use {
    read::{read, recognises},
    write::write,
};
