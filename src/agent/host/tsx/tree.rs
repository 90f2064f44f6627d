//! A view whose components have been called, as `tree.ts` sends it.

use serde_json::Value;

use super::modules::Modules;
use super::sites::{Site, Sites};
use crate::timeline::PieceKind;

/// Where an element is written, if it is in a file that we compiled.
pub type ElementSite<'m> = Option<(&'m Sites, &'m Site)>;

/// One node of a rendered JSX tree.
pub enum ViewNode<'m> {
    /// `null` or `undefined`.
    Nothing,
    /// What `cond && …` leaves.
    Boolean,
    Text(String, PieceKind),
    List(Vec<ViewNode<'m>>),
    Tag {
        name: String,
        source: ElementSite<'m>,
        /// Only a `Section` has one.
        title: Option<Box<ViewNode<'m>>>,
        children: Box<ViewNode<'m>>,
    },
    /// What the component at this place returned.
    Component(ElementSite<'m>, Box<ViewNode<'m>>),
    /// The children that the component at this place was handed, met again inside it.
    Handed(ElementSite<'m>, Box<ViewNode<'m>>),
}

impl<'m> ViewNode<'m> {
    /// Reads the next node of a flat list, in which each is followed by those inside it.
    pub fn read(tokens: &mut impl Iterator<Item = Value>, modules: &'m Modules) -> ViewNode<'m> {
        let mark = match tokens.next() {
            Some(Value::String(text)) => return ViewNode::Text(text, PieceKind::Value),
            Some(Value::Bool(_)) => return ViewNode::Boolean,
            Some(mark @ Value::Array(_)) => mark,
            _ => return ViewNode::Nothing,
        };
        let text = mark[1].as_str().unwrap_or_default();
        let source = source_of(&mark, modules);
        let mut inner = || ViewNode::read(tokens, modules);
        match mark[0].as_str().unwrap_or_default() {
            "list" => {
                let count = mark[1].as_u64().unwrap_or_default();
                ViewNode::List((0..count).map(|_| inner()).collect())
            }
            "tag" => ViewNode::Tag {
                name: text.to_owned(),
                source,
                title: (text == "Section").then(|| Box::new(inner())),
                children: Box::new(inner()),
            },
            "component" => ViewNode::Component(source, Box::new(inner())),
            "handed" => ViewNode::Handed(source, Box::new(inner())),
            _ => ViewNode::Text(text.to_owned(), PieceKind::Dump),
        }
    }

    /// The items, if it is a list, whoever handed it on.
    pub fn items(&self) -> Option<&[ViewNode<'m>]> {
        match self {
            ViewNode::List(items) => Some(items),
            ViewNode::Handed(_, inner) => inner.items(),
            _ => None,
        }
    }
}

/// A mark is `[kind, name, file, line, column]`.
fn source_of<'m>(mark: &Value, modules: &'m Modules) -> ElementSite<'m> {
    let sites = &modules.compiled(mark[2].as_str()?)?.sites;
    let position = (mark[3].as_u64()? as u32, mark[4].as_u64()? as u32);
    Some((sites, sites.elements.get(&position)?))
}
