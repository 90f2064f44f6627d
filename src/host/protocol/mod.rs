//! The messages between cutline and a host. `docs/host-protocol.md` explains each field.

mod answer;
mod description;
mod fault;
mod request;

pub use answer::{
    Answer, ChannelRules, GateVerdict, HostBlocks, Piece, PieceKind, Question, Rendered,
};
pub use description::{DeclaredKnowledge, Description, Field, LineRange, Tool};
pub use fault::{Fault, FaultKind, Notice};
pub use request::{CallFacts, Hook, HostRequest, Load, Render, Speaker, Supposition};
