//! What `cutline trace` makes of a log.

mod bodies;
mod findings;
mod formats;
mod providers;
