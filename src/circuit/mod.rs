//! Sums of products over whole tables, to which small trees are lowered.
