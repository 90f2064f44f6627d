//! Turns the tree that a view returns into text, and says where each piece of it is written.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use rquickjs::{Coerced, Ctx, Exception, Function, Object, Result, Value};

use super::modules::Modules;
use super::sites::{Site, Sites};
use super::slot::{Literal, Slot};
use crate::base::limits;
use crate::host::protocol::{Piece, PieceKind, Rendered};

const DEEPEST: usize = 500;

pub fn render<'js>(
    ctx: &Ctx<'js>,
    tree: Value<'js>,
    modules: &Modules,
    deadline: Instant,
) -> Result<Rendered> {
    let mut writer = Writer {
        ctx,
        modules,
        deadline,
        pieces: Vec::new(),
        bytes: 0,
        depth: 0,
        handed: Vec::new(),
    };
    let mut blocks = Out::Blocks(Vec::new());
    writer.node(tree, Origin::default(), &mut blocks)?;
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

/// Where the node at hand is written.
#[derive(Clone, Copy, Default)]
struct Origin<'m> {
    element: Option<(&'m Sites, &'m Site)>,
    slot: Option<&'m Slot>,
}

struct Writer<'w, 'js> {
    ctx: &'w Ctx<'js>,
    modules: &'w Modules,
    deadline: Instant,
    pieces: Vec<Piece>,
    bytes: usize,
    depth: usize,
    /// The children that enclosing components were handed, so that they keep their own lines.
    handed: Vec<(Value<'js>, Origin<'w>)>,
}

impl<'w, 'js> Writer<'w, 'js> {
    fn node(&mut self, node: Value<'js>, origin: Origin<'w>, out: &mut Out) -> Result<()> {
        if self.depth > DEEPEST {
            return Err(Exception::throw_range(
                self.ctx,
                &format!("the view is nested over {DEEPEST} deep"),
            ));
        }
        if Instant::now() > self.deadline {
            return Err(Exception::throw_internal(self.ctx, "interrupted"));
        }
        self.depth += 1;
        let written = self.node_by_type(node, origin, out);
        self.depth -= 1;
        written
    }

    fn node_by_type(&mut self, node: Value<'js>, origin: Origin<'w>, out: &mut Out) -> Result<()> {
        let hole = match origin.slot {
            Some(Slot::Expression(hole)) => Some(hole),
            _ => None,
        };
        if hole.is_some_and(|hole| hole.forwards_children)
            && let Some(index) = self
                .handed
                .iter()
                .rposition(|(children, _)| *children == node)
        {
            // The children may forward an outer component's in turn, so this entry steps aside meanwhile.
            let (children, owner) = self.handed.remove(index);
            let written = self.children(children.clone(), owner, out);
            self.handed.insert(index, (children, owner));
            return written;
        }
        if node.is_null() || node.is_undefined() {
            if hole.is_some_and(|hole| hole.is_bare_read) && matches!(out, Out::Sentence(_)) {
                self.value_piece("", PieceKind::Nothing, origin);
            }
            Ok(())
        } else if node.is_bool() {
            Ok(())
        } else if let Some(items) = node.as_array() {
            items
                .iter()
                .try_for_each(|item| self.node(item?, origin, out))
        } else if let Some(function) = node.as_function() {
            self.node(
                function.call((Object::new(self.ctx.clone())?,))?,
                origin,
                out,
            )
        } else if node.is_promise() {
            Err(Exception::throw_type(
                self.ctx,
                "a view is synchronous, and this one gave a promise",
            ))
        } else if let Some(object) = node.as_object() {
            match object.get::<_, Option<bool>>("cutlineElement")? {
                Some(true) => self.element(object, out),
                _ => self.text(&string_of(node)?, PieceKind::Dump, origin, out),
            }
        } else {
            self.text(&string_of(node)?, PieceKind::Value, origin, out)
        }
    }

    fn element(&mut self, element: &Object<'js>, out: &mut Out) -> Result<()> {
        let origin = Origin {
            element: self.site_of(element)?,
            slot: None,
        };
        let (kind, props): (Value, Object) = (element.get("type")?, element.get("props")?);
        let children: Value = props.get("children")?;
        let tag = match kind.as_object() {
            Some(component) => component.get::<_, Value>("cutlineTag")?,
            None => kind.clone(),
        };
        if let Some(tag) = tag.as_string() {
            return match (tag.to_string()?.as_str(), &*out) {
                (tag, Out::Blocks(_)) => self.tag(tag, &props, children, origin, out),
                (_, Out::Sentence(_)) => self.children(children, origin, out),
            };
        }
        let Some(component) = kind.as_function() else {
            let error = Exception::throw_type(
                self.ctx,
                &format!("this tag is {}, not a component", kind.type_name()),
            );
            return Err(self.placed(error, origin));
        };
        let made = component
            .call((props,))
            .map_err(|error| self.placed(error, origin))?;
        self.handed.push((children, origin));
        let forwarded = self
            .handed
            .last()
            .is_some_and(|(children, _)| *children == made);
        let written = if forwarded {
            self.children(made, origin, out)
        } else {
            self.node(made, origin, out)
        };
        self.handed.pop();
        written
    }

    fn tag(
        &mut self,
        tag: &str,
        props: &Object<'js>,
        children: Value<'js>,
        origin: Origin<'w>,
        out: &mut Out,
    ) -> Result<()> {
        let sentence = || Out::Sentence(String::new());
        let (before, after, separator, inside) = match tag {
            "p" => ("", "", "", sentence()),
            "Rule" => ("- ", "", "", sentence()),
            "Rules" => ("<rules>\n", "\n</rules>", "\n", Out::Blocks(Vec::new())),
            "Protocols" => (
                "<protocols>\n",
                "\n</protocols>",
                "\n",
                Out::Blocks(Vec::new()),
            ),
            "Example" => (
                "<example>\n",
                "\n</example>",
                "\n\n",
                Out::Blocks(Vec::new()),
            ),
            "Section" => {
                let title = Origin {
                    slot: origin.element.and_then(|(_, site)| site.title.as_ref()),
                    ..origin
                };
                let mut halves = Out::Blocks(Vec::new());
                self.wrapped(("## ", "", ""), sentence(), &mut halves, |writer, out| {
                    writer.node(props.get("title")?, title, out)
                })?;
                self.children(children, origin, &mut halves)?;
                push_block(out, halves.joined("\n\n"));
                return Ok(());
            }
            _ => return self.children(children, origin, out),
        };
        self.wrapped((before, after, separator), inside, out, |writer, out| {
            writer.children(children, origin, out)
        })
    }

    /// Writes one block between two fixed texts. With nothing inside, it vanishes whole.
    fn wrapped(
        &mut self,
        (before, after, separator): (&str, &str, &str),
        mut inside: Out,
        out: &mut Out,
        write: impl FnOnce(&mut Self, &mut Out) -> Result<()>,
    ) -> Result<()> {
        let first_piece = self.pieces.len();
        self.pieces.push(Piece {
            text: format!("\n{before}"),
            ..Piece::default()
        });
        write(self, &mut inside)?;
        self.pieces.push(Piece {
            text: format!("{after}\n"),
            ..Piece::default()
        });
        match inside.joined(separator) {
            text if text.is_empty() => self.pieces.truncate(first_piece),
            text => push_block(out, format!("{before}{text}{after}")),
        }
        Ok(())
    }

    fn children(&mut self, children: Value<'js>, origin: Origin<'w>, out: &mut Out) -> Result<()> {
        let slots = origin.element.map_or(&[][..], |(_, site)| &site.children);
        match (slots, children.as_array()) {
            ([only], _) => self.node(
                children,
                Origin {
                    slot: Some(only),
                    ..origin
                },
                out,
            ),
            (_, Some(items)) if items.len() == slots.len() => (items.iter().zip(slots))
                .try_for_each(|(item, slot)| {
                    self.node(
                        item?,
                        Origin {
                            slot: Some(slot),
                            ..origin
                        },
                        out,
                    )
                }),
            _ => self.node(children, origin, out),
        }
    }

    fn text(
        &mut self,
        text: &str,
        kind: PieceKind,
        origin: Origin<'w>,
        out: &mut Out,
    ) -> Result<()> {
        self.bytes += text.len();
        if self.bytes > limits::BLOCK.bytes {
            return Err(Exception::throw_range(
                self.ctx,
                &format!("the view is {}", limits::BLOCK.refusal()),
            ));
        }
        let in_slot = origin
            .element
            .zip(origin.slot)
            .and_then(|((sites, _), slot)| Some((sites, slot.divide(text)?)));
        let returned = || {
            let mut everywhere = self.modules.all_sites().filter(|_| origin.slot.is_none());
            everywhere
                .find_map(|sites| Some((sites, Literal::divide_by_any(&sites.returned, text)?)))
        };
        match in_slot.or_else(returned) {
            Some((sites, parts)) => {
                let parts = parts.into_iter().filter(|(text, ..)| !text.is_empty());
                self.pieces.extend(
                    parts.map(|(text, kind, line)| piece(text, kind, Some((&sites.file, line)))),
                );
            }
            None => self.value_piece(text, kind, origin),
        }
        match out {
            Out::Sentence(sentence) => sentence.push_str(text),
            Out::Blocks(_) => push_block(out, text.trim().to_owned()),
        }
        Ok(())
    }

    fn value_piece(&mut self, text: &str, kind: PieceKind, origin: Origin) {
        let place = origin.element.map(|(sites, site)| match origin.slot {
            Some(Slot::Expression(hole)) => (&sites.file, hole.line),
            _ => (&sites.file, site.line),
        });
        self.pieces.push(piece(text, kind, place));
    }

    fn site_of(&self, element: &Object<'js>) -> Result<Option<(&'w Sites, &'w Site)>> {
        let Some(source) = element.get::<_, Option<Object>>("source")? else {
            return Ok(None);
        };
        let position = (source.get("lineNumber")?, source.get("columnNumber")?);
        let sites = self
            .modules
            .compiled(&source.get::<_, String>("fileName")?)
            .map(|module| &module.sites);
        Ok(sites.and_then(|sites| Some((sites, sites.elements.get(&position)?))))
    }

    /// No JavaScript frame stands for an element, so an error in using one is told the element's line.
    fn placed(&self, error: rquickjs::Error, origin: Origin) -> rquickjs::Error {
        let Some((sites, site)) = origin.element.filter(|_| error.is_exception()) else {
            return error;
        };
        let thrown = self.ctx.catch();
        if let Some(exception) = thrown.as_exception()
            && self
                .modules
                .place_in(&exception.stack().unwrap_or_default())
                .is_none()
        {
            let _ = exception
                .set("file", sites.file.to_string_lossy().as_ref())
                .and(exception.set("line", site.line));
        }
        self.ctx.throw(thrown)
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

fn string_of(value: Value) -> Result<String> {
    let text = value.get::<Coerced<rquickjs::String>>()?.0;
    text.to_string().or_else(|_| {
        // Half an emoji, as `slice` can leave, is no UTF-8.
        value
            .ctx()
            .eval::<Function, _>("(text) => text.toWellFormed()")?
            .call((text,))
    })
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
