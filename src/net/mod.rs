//! HTTP: the one client, the one server, and the thread that they run on. It knows no provider.

mod client;
mod runtime;
mod server;
mod tls;

pub use client::{HttpClient, HttpOptions};
pub use runtime::Runtime;
pub use server::serve;
