//! Loops over blocks of cases.
