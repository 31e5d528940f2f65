//! The `sepset` command, a module for each subcommand.

#![cfg(feature = "cli")]

mod check;
#[path = "../common/mod.rs"]
mod common;
mod convert;
mod info;
mod learning;
mod networks;
mod query;
mod questions;
