//! Turns the tree that a view returns into text, and says where each piece of it is written.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::modules::Modules;
use super::slot::{Hole, Literal, Slot};
use super::tree::{ElementSite, ViewNode};
use crate::agent::host::protocol::{Fault, Piece, Rendered};
use crate::base::limits;
use crate::timeline::PieceKind;

/// `tokens` is the flat list that `tree.ts` makes of the view.
pub fn render(tokens: Vec<Value>, modules: &Modules) -> Result<Rendered, Fault> {
    let tree = ViewNode::read(&mut tokens.into_iter(), modules);
    let mut writer = Writer {
        modules,
        pieces: Vec::new(),
        bytes: 0,
    };
    let mut blocks = Out::Blocks(Vec::new());
    writer.node(&tree, NodePlace::default(), &mut blocks);
    if writer.bytes > limits::BLOCK.bytes {
        let refusal = limits::BLOCK.refusal();
        return Err(Fault::new(format!("the view is {refusal}")));
    }
    Ok(Rendered {
        text: blocks.joined("\n\n"),
        pieces: writer.pieces,
    })
}

/// Outside a sentence each string is a block of its own. Inside one, strings run together.
enum Out {
    Blocks(Vec<String>),
    Sentence(String),
}

impl Out {
    fn joined(self, separator: &str) -> String {
        match self {
            Out::Blocks(blocks) => blocks.join(separator),
            Out::Sentence(text) => fold_white_space(&text),
        }
    }
}

/// Where the node at hand is written: in which element, and as which of its children.
#[derive(Clone, Copy, Default)]
struct NodePlace<'m> {
    element: ElementSite<'m>,
    slot: Option<&'m Slot>,
}

impl<'m> NodePlace<'m> {
    fn of(element: ElementSite<'m>) -> Self {
        NodePlace {
            element,
            slot: None,
        }
    }

    fn in_slot(self, slot: Option<&'m Slot>) -> Self {
        NodePlace { slot, ..self }
    }

    fn hole(self) -> Option<&'m Hole> {
        match self.slot {
            Some(Slot::Expression(hole)) => Some(hole),
            _ => None,
        }
    }
}

/// The fixed texts that a tag puts around its content, and between the blocks in it.
struct Wrapping {
    before: &'static str,
    after: &'static str,
    /// With none, the content is one sentence.
    between: Option<&'static str>,
}

impl Wrapping {
    fn of(tag: &str) -> Option<Wrapping> {
        let (before, after, between) = match tag {
            "p" => ("", "", None),
            "Rule" => ("- ", "", None),
            "Rules" => ("<rules>\n", "\n</rules>", Some("\n")),
            "Protocols" => ("<protocols>\n", "\n</protocols>", Some("\n")),
            "Example" => ("<example>\n", "\n</example>", Some("\n\n")),
            _ => return None,
        };
        Some(Wrapping {
            before,
            after,
            between,
        })
    }
}

const HEADING: Wrapping = Wrapping {
    before: "## ",
    after: "",
    between: None,
};

struct Writer<'m> {
    modules: &'m Modules,
    pieces: Vec<Piece>,
    bytes: usize,
}

impl<'m> Writer<'m> {
    fn node(&mut self, node: &ViewNode<'m>, origin: NodePlace<'m>, out: &mut Out) {
        match node {
            ViewNode::Nothing => {
                let is_bare_read = origin.hole().is_some_and(|hole| hole.is_bare_read);
                if is_bare_read && matches!(out, Out::Sentence(_)) {
                    self.value_piece("", PieceKind::Nothing, origin);
                }
            }
            ViewNode::Boolean => {}
            ViewNode::Text(text, kind) => self.text(text, *kind, origin, out),
            ViewNode::List(items) => {
                for item in items {
                    self.node(item, origin, out);
                }
            }
            ViewNode::Tag {
                name,
                source,
                title,
                children,
            } => self.tag(
                name,
                title.as_deref(),
                children,
                NodePlace::of(*source),
                out,
            ),
            ViewNode::Component(source, made) => match &**made {
                ViewNode::Handed(owner, children) => {
                    self.children(children, NodePlace::of(*owner), out)
                }
                other => self.node(other, NodePlace::of(*source), out),
            },
            // Children that a component passes on keep the lines that they were written on.
            ViewNode::Handed(owner, children) => {
                if origin.hole().is_some_and(|hole| hole.forwards_children) {
                    self.children(children, NodePlace::of(*owner), out);
                } else {
                    self.node(children, origin, out);
                }
            }
        }
    }

    fn tag(
        &mut self,
        name: &str,
        title: Option<&ViewNode<'m>>,
        children: &ViewNode<'m>,
        origin: NodePlace<'m>,
        out: &mut Out,
    ) {
        if matches!(out, Out::Sentence(_)) {
            self.children(children, origin, out);
        } else if let Some(title) = title {
            let slot = origin.element.and_then(|(_, site)| site.title.as_ref());
            let mut halves = Out::Blocks(Vec::new());
            self.wrapped(&HEADING, &mut halves, |writer, inside| {
                writer.node(title, origin.in_slot(slot), inside);
            });
            self.children(children, origin, &mut halves);
            push_block(out, halves.joined("\n\n"));
        } else if let Some(wrapping) = Wrapping::of(name) {
            self.wrapped(&wrapping, out, |writer, inside| {
                writer.children(children, origin, inside);
            });
        } else {
            self.children(children, origin, out);
        }
    }

    /// Writes one block between two fixed texts. With nothing inside, it vanishes whole.
    fn wrapped(
        &mut self,
        wrapping: &Wrapping,
        out: &mut Out,
        write: impl FnOnce(&mut Self, &mut Out),
    ) {
        let Wrapping {
            before,
            after,
            between,
        } = wrapping;
        let mut inside = match between {
            Some(_) => Out::Blocks(Vec::new()),
            None => Out::Sentence(String::new()),
        };
        let first_piece = self.pieces.len();
        self.pieces
            .push(piece(&format!("\n{before}"), PieceKind::Literal, None));
        write(self, &mut inside);
        self.pieces
            .push(piece(&format!("{after}\n"), PieceKind::Literal, None));
        match inside.joined(between.unwrap_or_default()) {
            text if text.is_empty() => self.pieces.truncate(first_piece),
            text => push_block(out, format!("{before}{text}{after}")),
        }
    }

    /// Pairs an element's children with the slots that they are written in.
    fn children(&mut self, children: &ViewNode<'m>, origin: NodePlace<'m>, out: &mut Out) {
        let slots = origin.element.map_or(&[][..], |(_, site)| &site.children);
        match (slots, children.items()) {
            ([only], _) => self.node(children, origin.in_slot(Some(only)), out),
            (_, Some(items)) if items.len() == slots.len() => {
                for (item, slot) in items.iter().zip(slots) {
                    self.node(item, origin.in_slot(Some(slot)), out);
                }
            }
            _ => self.node(children, origin, out),
        }
    }

    fn text(&mut self, text: &str, kind: PieceKind, origin: NodePlace<'m>, out: &mut Out) {
        self.bytes += text.len();
        let written_here = match (origin.element, origin.slot) {
            (Some((sites, _)), Some(slot)) => slot.divide(text).map(|parts| (sites, parts)),
            // A string that a function returned in place of JSX.
            _ => self
                .modules
                .all_sites()
                .find_map(|sites| Some((sites, Literal::divide_by_any(&sites.returned, text)?))),
        };
        match written_here {
            Some((sites, parts)) => {
                for (text, kind, line) in parts.into_iter().filter(|part| !part.0.is_empty()) {
                    self.pieces
                        .push(piece(text, kind, Some((&sites.file, line))));
                }
            }
            None => self.value_piece(text, kind, origin),
        }
        match out {
            Out::Sentence(sentence) => sentence.push_str(text),
            Out::Blocks(_) => push_block(out, text.trim().to_owned()),
        }
    }

    fn value_piece(&mut self, text: &str, kind: PieceKind, origin: NodePlace) {
        let place = origin.element.map(|(sites, site)| {
            let line = origin.hole().map_or(site.line, |hole| hole.line);
            (&sites.file, line)
        });
        self.pieces.push(piece(text, kind, place));
    }
}

fn piece(text: &str, kind: PieceKind, place: Option<(&Arc<Path>, u32)>) -> Piece {
    Piece {
        text: text.to_owned(),
        kind,
        file: place.map(|(file, _)| file.clone()),
        line: place.map(|(_, line)| line),
    }
}

fn push_block(out: &mut Out, block: String) {
    if let Out::Blocks(blocks) = out {
        blocks.extend((!block.is_empty()).then_some(block));
    }
}

/// A run of white space becomes one space if it holds a newline, or two or more spaces and tabs.
fn fold_white_space(text: &str) -> String {
    let line = text
        .split('\n')
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let mut folded = String::with_capacity(line.len());
    let mut rest = line.as_str();
    while let Some(start) = rest.find([' ', '\t']) {
        let after = rest[start..].trim_start_matches([' ', '\t']);
        let run = &rest[start..rest.len() - after.len()];
        folded.extend([&rest[..start], if run == "\t" { run } else { " " }]);
        rest = after;
    }
    folded + rest
}
