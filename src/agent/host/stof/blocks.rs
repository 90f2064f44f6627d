//! Sorts the children of a prompt tree into the four blocks, by tag.

use stof::runtime::Prompt;

use super::origins::Origins;
use crate::agent::host::protocol::{HostBlocks, Piece, Rendered};
use crate::timeline::PieceKind;

pub fn blocks_of(tree: &Prompt, origins: &Origins) -> HostBlocks {
    let [mut identity, mut knowledge, mut tools, mut view] = <[Rendered; 4]>::default();
    let own_text = Prompt::from(&tree.text);
    for child in std::iter::once(&own_text).chain(&tree.prompts) {
        let block = match child.tag.as_deref() {
            Some("role" | "identity" | "policy" | "rules") => &mut identity,
            Some("knowledge") => &mut knowledge,
            Some("tool" | "tools") => &mut tools,
            _ => &mut view,
        };
        add_line(block, child, origins);
    }
    HostBlocks {
        identity: Some(identity),
        knowledge: Some(knowledge),
        tools: Some(tools),
        view,
    }
}

fn add_line(block: &mut Rendered, child: &Prompt, origins: &Origins) {
    let printed = child.to_string();
    if printed.is_empty() {
        return;
    }
    if !block.text.is_empty() {
        block.text.push('\n');
        if let Some(last) = block.pieces.last_mut() {
            last.text.push('\n');
        }
    }
    block.text.push_str(&printed);

    let mut parts = Vec::new();
    origins.add_parts_of(child, false, &mut parts);
    let first = block.pieces.len();
    let mut rest = printed.as_str();
    for part in parts {
        let (text, after) = rest.split_at_checked(part.bytes).unwrap_or((rest, ""));
        rest = after;
        let (file, line) = part.place.map(|place| (place.file, place.line)).unzip();
        let piece = Piece {
            text: text.to_owned(),
            kind: part.kind,
            file,
            line,
        };
        match block.pieces[first..].last_mut() {
            Some(last) if is_one_literal(last, &piece) => {
                last.text.push_str(text);
                if last.line.is_none() {
                    (last.file, last.line) = (piece.file, piece.line);
                }
            }
            _ => block.pieces.push(piece),
        }
    }
}

/// A tag has no line of its own, so it joins the literal beside it.
fn is_one_literal(a: &Piece, b: &Piece) -> bool {
    let is_one_place =
        a.line.is_none() || b.line.is_none() || (a.line == b.line && a.file == b.file);
    a.kind == PieceKind::Literal && b.kind == PieceKind::Literal && is_one_place
}
