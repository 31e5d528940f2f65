//! Many cases at once.
