//! Bodies are tested in `billing`, which has the models, and against a stand-in server in `tests/cli/live`.

pub mod call;
mod streams;
