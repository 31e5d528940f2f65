//! The C ABI as C programs meet it: the header, the exported symbols, ffi-tests and examples-c.

#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod header;
mod programs;
mod toolchain;
