//! What several stages use.

pub(crate) mod encoder;
pub(crate) mod eval_set;
pub(crate) mod names;
pub(crate) mod shards;
