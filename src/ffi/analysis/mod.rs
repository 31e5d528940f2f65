//! The questions that allocate, and so are not for the loop. A library built without the `analysis` feature lacks them.

mod engine;
mod network;
mod oneoff;
mod tree;
