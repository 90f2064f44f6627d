//! The messages between cutline and a host. `docs/host-protocol.md` explains each field.

mod answer;
mod app;
mod fault;
mod request;

pub use answer::{Answer, ChannelRules, GateVerdict, HostBlocks, Piece, Question, Rendered};
pub use app::{AppBoot, AppLoad, AppRequest, Literal, StandInResponse, Stub};
pub use fault::{Fault, FaultKind, Notice};
pub use request::{CallFacts, Hook, HostRequest, Load, Render, Speaker, Supposition};
