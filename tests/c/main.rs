//! The C ABI as C programs meet it: the header, the exported symbols, ffi-tests and examples-c.

#![cfg(target_os = "linux")]

mod answers;
#[path = "../common/mod.rs"]
mod common;
mod cpp;
#[cfg(feature = "cli")]
mod docs;
mod guest;
mod header;
mod programs;
mod toolchain;
