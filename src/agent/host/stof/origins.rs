//! Where each part of a rendered text came from.
//!
//! A prompt's nodes carry no lines, but Stof shares a string rather than copying it, so its address identifies it. The
//! author's literals are known from the start, and probes note each string that a render makes out of others.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use stof::arcstr::ArcStr;
use stof::model::Graph;
use stof::model::stof_std::StdIns;
use stof::runtime::instruction::{Instruction, Instructions};
use stof::runtime::instructions::Base;
use stof::runtime::instructions::ops::Op;
use stof::runtime::proc::ProcEnv;
use stof::runtime::{Error, Prompt, Type, Val, Variable};
use stof::typetag;

use super::library::{native, rewrite};
use crate::base::{Place, limits};
use crate::timeline::PieceKind;

/// A text that grows in a loop is noted at each turn. Past this much, the rest of a render goes unmapped.
const MOST_NOTED_BYTES: usize = 32 * limits::MB;

thread_local! {
    /// Set while a view renders. A probe is stored in the document, so it cannot hold this itself.
    static ACTIVE: RefCell<Option<Origins>> = const { RefCell::new(None) };
}

/// Some bytes of a text that all have one origin.
#[derive(Clone, Debug)]
pub struct TextRun {
    pub bytes: usize,
    pub kind: PieceKind,
    pub place: Option<Place>,
}

/// By address. Each string is kept alive, so that no other can take its address.
type Notes = HashMap<usize, (ArcStr, Vec<TextRun>)>;

/// The origins of a view's literals, and of the texts that a render makes from them.
#[derive(Default)]
pub struct Origins {
    literals: Notes,
    made: Notes,
    noted_bytes: usize,
}

impl Origins {
    pub fn add_literal(&mut self, text: &ArcStr, parts: Vec<TextRun>) {
        self.literals
            .insert(text.as_ptr().addr(), (text.clone(), parts));
    }

    /// Runs a render with the probes on, and forgets the one before.
    pub fn during<T>(&mut self, render: impl FnOnce() -> T) -> T {
        self.made.clear();
        self.noted_bytes = 0;
        ACTIVE.set(Some(std::mem::take(self)));
        let rendered = render();
        *self = ACTIVE.take().unwrap_or_default();
        rendered
    }

    /// The parts of a prompt as Stof prints it.
    pub fn add_parts_of(&self, prompt: &Prompt, is_memory: bool, parts: &mut Vec<TextRun>) {
        let tag = prompt.tag.as_deref().filter(|tag| !tag.is_empty());
        let is_memory = is_memory || tag == Some("memory");
        // A tag may be worked out from the state, like any other text.
        let mut name = prompt
            .tag
            .iter()
            .flat_map(|tag| self.parts_of_text(tag, None));
        let is_literal = name.all(|part| part.kind == PieceKind::Literal);
        let kind = if is_literal {
            PieceKind::Literal
        } else {
            PieceKind::Value
        };
        let markup = |around: &str| tag.map(|tag| part(tag.len() + around.len(), kind, None));
        parts.extend(markup("<>"));
        parts.extend(self.parts_of_text(&prompt.text, None).into_iter().map(
            |part| match part.kind {
                PieceKind::Value if is_memory => TextRun {
                    kind: PieceKind::Memory,
                    ..part
                },
                _ => part,
            },
        ));
        for child in &prompt.prompts {
            self.add_parts_of(child, is_memory, parts);
        }
        parts.extend(markup("</>"));
    }

    fn parts_of_text(&self, text: &ArcStr, place: Option<&Place>) -> Vec<TextRun> {
        let address = text.as_ptr().addr();
        match self
            .made
            .get(&address)
            .or_else(|| self.literals.get(&address))
        {
            _ if text.is_empty() => Vec::new(),
            Some((_, parts)) => parts.clone(),
            None => vec![part(text.len(), PieceKind::Value, place)],
        }
    }

    fn parts_of(&self, value: &Val, place: Option<&Place>, graph: &Graph) -> Vec<TextRun> {
        let mut parts = Vec::new();
        match value {
            Val::Str(text) => return self.parts_of_text(text, place),
            Val::Prompt(prompt) => self.add_parts_of(prompt, false, &mut parts),
            Val::Num(_) | Val::Bool(_) | Val::Ver(..) => {
                parts.push(part(value.print(graph).len(), PieceKind::Value, place));
            }
            _ => parts.push(part(value.print(graph).len(), PieceKind::Dump, place)),
        }
        parts
    }

    fn note(&mut self, text: &ArcStr, parts: Vec<TextRun>) {
        if !text.is_empty() && parts.iter().map(|part| part.bytes).sum::<usize>() == text.len() {
            self.noted_bytes += text.len() + size_of_val(&*parts);
            self.made
                .insert(text.as_ptr().addr(), (text.clone(), parts));
        }
    }
}

fn part(bytes: usize, kind: PieceKind, place: Option<&Place>) -> TextRun {
    TextRun {
        bytes,
        kind,
        place: place.cloned(),
    }
}

fn while_noting<T>(work: impl FnOnce(&mut Origins) -> Option<T>) -> Option<T> {
    ACTIVE.with_borrow_mut(|origins| {
        work(
            origins
                .as_mut()
                .filter(|origins| origins.noted_bytes < MOST_NOTED_BYTES)?,
        )
    })
}

/// Notes the parts of the text, or of the prompt's own text, that an instruction has just made.
fn note_result(result: Option<&Variable>, parts: Option<Vec<TextRun>>) {
    while_noting(|origins| {
        match &*result?.val.read() {
            Val::Str(text) | Val::Prompt(Prompt { text, .. }) => origins.note(text, parts?),
            _ => {}
        }
        Some(())
    });
}

/// An instruction that does what the author's did, and notes what came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub watches: Watched,
    pub place: Place,
}

/// An operation that makes a text out of others, and so gets a probe.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Watched {
    /// In place of `${…}`.
    Interpolation,
    /// In place of `+`.
    Sum,
    /// After an argument that `prompt` will print.
    PromptText,
    /// After what is pushed on a prompt, a list or a string.
    Pushed,
    /// Before `as str`.
    Cast,
}

#[typetag::serde(name = "CutlineProbe")]
impl Instruction for Probe {
    fn exec(&self, env: &mut ProcEnv, graph: &mut Graph) -> Result<Option<Instructions>, Error> {
        let parts;
        match self.watches {
            Watched::Interpolation => {
                parts = while_noting(|origins| {
                    Some(origins.parts_of(&env.stack.last()?.val.read(), Some(&self.place), graph))
                });
                StdIns::String(1).exec(env, graph)?;
            }
            Watched::Sum => {
                parts = while_noting(|origins| self.parts_of_sum(origins, env, graph));
                Base::Binary(Op::Add).exec(env, graph)?;
            }
            _ => parts = while_noting(|origins| self.print_argument(origins, env, graph)),
        }
        note_result(env.stack.last(), parts);
        Ok(None)
    }
}

impl Probe {
    fn parts_of_sum(
        &self,
        origins: &mut Origins,
        env: &ProcEnv,
        graph: &Graph,
    ) -> Option<Vec<TextRun>> {
        let [left, right] = env.stack.last_chunk::<2>()?.each_ref().map(Variable::get);
        if let (Val::Prompt(_), Val::Str(text)) = (&left, &right) {
            // The text becomes a child as it is.
            origins.note(text, origins.parts_of_text(text, Some(&self.place)));
        }
        let parts = [&left, &right]
            .into_iter()
            .flat_map(|side| origins.parts_of(side, Some(&self.place), graph));
        (!left.prompt() && (left.str() || right.str())).then(|| parts.collect())
    }

    /// Makes the text that Stof is about to make, while the value's type and line are still known.
    fn print_argument(
        &self,
        origins: &Origins,
        env: &mut ProcEnv,
        graph: &mut Graph,
    ) -> Option<Vec<TextRun>> {
        let (argument, below) = env.stack.split_last_mut()?;
        let mut value = argument.get();
        let is_printed = match self.watches {
            Watched::Pushed if value.str() => !argument.by_ref(),
            Watched::Pushed => {
                !value.prompt() && !value.empty() && below.last()?.val.read().prompt()
            }
            Watched::Cast => value.prompt(),
            _ => true,
        };
        let parts = is_printed.then(|| origins.parts_of(&value, Some(&self.place), graph))?;
        value.cast(&Type::Str, graph, None).ok()?;
        *argument = Variable::val(Val::Str(value.print(graph).into()));
        Some(parts)
    }
}

/// Has the library functions that copy texts into a new one note where they came from.
pub fn install(graph: &mut Graph) {
    type PartsOfCopy = fn(&Origins, &[Variable], &Graph) -> Option<Vec<TextRun>>;
    let first: PartsOfCopy =
        |origins, args, graph| Some(origins.parts_of(&args.first()?.val.read(), None, graph));
    let joined: PartsOfCopy = |origins, args, graph| {
        let (Val::List(items), between) = (args.first()?.get(), args.get(1)?.get()) else {
            return None;
        };
        let each: Vec<_> = items
            .iter()
            .map(|item| origins.parts_of(&item.read(), None, graph))
            .collect();
        Some(each.join(&*origins.parts_of(&between, None, graph)))
    };
    let all: PartsOfCopy = |origins, args, graph| {
        Some(
            args.iter()
                .flat_map(|arg| origins.parts_of(&arg.val.read(), None, graph))
                .collect(),
        )
    };
    let copiers = [
        ("Std", "prompt", first),
        ("Prompt", "str", first),
        ("List", "join", joined),
        ("Str", "push", all),
    ];
    for (library, name, sources) in copiers {
        rewrite(graph, library, name, move |body, count| {
            vec![native(move |env, graph| {
                let args = &env.stack[env.stack.len().saturating_sub(count)..];
                let parts = while_noting(|origins| sources(origins, args, graph));
                let changed_in_place = args.first().filter(|_| name == "push").cloned();
                // Each of these is one instruction, which is done when it returns.
                for instruction in &body {
                    instruction.exec(env, graph)?;
                }
                note_result(changed_in_place.as_ref().or(env.stack.last()), parts);
                Ok(())
            })]
        });
    }
}
