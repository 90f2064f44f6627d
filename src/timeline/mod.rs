//! A call or a log as plain data: a frame for each step, and the exchanges with a model.

mod blocks;
mod description;
mod exchange;
mod fingerprint;
mod frames;
mod history;
mod layout;
pub mod page;
mod part;
mod pool;
mod reasons;
pub mod regions;
mod request;
mod state;
mod text;

pub use blocks::{Blocks, paragraphs};
pub use description::{DeclaredKnowledge, Description, Field, LineRange, Tool};
pub use exchange::{Captured, Composed, Exchange, Output};
pub use fingerprint::Fingerprinter;
pub use frames::other_calls::{self, OtherCalls};
pub use frames::{Frame, LogLine, Timeline};
pub use history::{History, Item, ModelTurn, ToolUse, Turn, result_text};
pub use layout::Layout;
pub use part::Part;
pub use pool::ElementPool;
pub use request::{ElementList, JOINT, SharedRequest, Stretch};
pub use state::State;
pub use text::{PieceKind, Span, Text};
