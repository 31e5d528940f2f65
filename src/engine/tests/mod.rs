//! Property tests against enumeration. They live here to compile small networks with every kind of step.

mod adjustable;
mod marginals;
mod queries;

use crate::testing::{for_models, oracle};
