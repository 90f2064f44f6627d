//! Reads the view's compiled code, to give each literal its line and to put the probes of `origins` in.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use stof::arcstr::ArcStr;
use stof::imbl::Vector;
use stof::model::stof_std::StdIns;
use stof::model::{DataRef, Func, Graph};
use stof::runtime::instructions::Base;
use stof::runtime::instructions::block::Block;
use stof::runtime::instructions::call::{FuncCall, NamedArg};
use stof::runtime::instructions::empty::{EmptyIns, ValueIns};
use stof::runtime::instructions::func::FuncLit;
use stof::runtime::instructions::ifs::IfIns;
use stof::runtime::instructions::list::ListIns;
use stof::runtime::instructions::nullcheck::NullcheckIns;
use stof::runtime::instructions::ops::{Op, OpIns};
use stof::runtime::instructions::ret::RetIns;
use stof::runtime::instructions::switch::SwitchIns;
use stof::runtime::instructions::trycatch::TryCatchIns;
use stof::runtime::instructions::whiles::WhileIns;
use stof::runtime::{Type, Val};

use super::origins::{Origins, Probe, TextRun, Watched};
use super::run::{Code, place};
use crate::base::Place;
use crate::files::read::Lines;
use crate::timeline::PieceKind;

/// How far past the last literal the next one is looked for.
const SEARCHED_BYTES: usize = 4096;

/// An instrumented view: its lines, and where it notes the origins of its texts.
#[derive(Default)]
pub struct View {
    pub origins: Origins,
    /// The lines whose literals are written straight into the prompt.
    pub lines: BTreeSet<Place>,
}

/// Instruments `render`, and every function that shares a name with one that it calls.
pub fn instrument(graph: &mut Graph, render: &DataRef, sources: &[(String, Arc<str>)]) -> View {
    let sources: HashMap<_, _> = sources
        .iter()
        .map(|(name, text)| (&**name, (&**text, Lines::of(text))))
        .collect();
    let mut unread = HashMap::<String, Vec<DataRef>>::new();
    for (id, data) in graph
        .data
        .iter()
        .filter(|(id, data)| data.is_type::<Func>() && *id != render)
    {
        unread
            .entry(data.name.to_string())
            .or_default()
            .push(id.clone());
    }
    let mut view = View::default();
    let mut pending = vec![(render.clone(), true)];
    while let Some((id, returns_text)) = pending.pop() {
        let Some(function) = graph.get_mut_stof_data::<Func>(&id) else {
            continue;
        };
        let located = function
            .src
            .as_ref()
            .and_then(|at| Some((sources.get(at.file.as_deref()?)?, place(at)?)));
        let Some(((source, lines), place)) = located else {
            continue;
        };
        let cursor = lines.start_of(place.line);
        let mut reader = FunctionWalker {
            view: &mut view,
            source,
            lines,
            place,
            cursor,
            returns_text,
            calls: Vec::new(),
        };
        function.instructions = reader.all(&function.instructions, false);
        for (name, is_text) in reader.calls {
            pending.extend(
                unread
                    .remove(&name)
                    .into_iter()
                    .flatten()
                    .map(|id| (id, is_text)),
            );
        }
    }
    view
}

/// Walks one function in source order. `is_text` says that an expression's value goes into the prompt as it is.
struct FunctionWalker<'a> {
    view: &'a mut View,
    source: &'a str,
    lines: &'a Lines,
    place: Place,
    cursor: usize,
    returns_text: bool,
    calls: Vec<(String, bool)>,
}

fn kind<T: 'static>(code: &Code) -> Option<&T> {
    code.as_dyn_any().downcast_ref()
}

fn block<const N: usize>(codes: [Code; N]) -> Code {
    Arc::new(Block {
        ins: codes.into_iter().collect(),
    })
}

/// Whether the value before this instruction is still on its way into a template's text.
fn passes_text_on(next: &Code) -> bool {
    matches!(kind(next), Some(Base::Binary(Op::Add) | Base::Literal(_)))
        || matches!(kind(next), Some(StdIns::String(1)))
        || kind::<Block>(next).is_some()
}

impl FunctionWalker<'_> {
    fn all(&mut self, codes: &Vector<Code>, is_text: bool) -> Vector<Code> {
        let each = codes.iter().enumerate();
        each.map(|(index, code)| {
            self.one(
                code,
                is_text && codes.get(index + 1).is_none_or(passes_text_on),
            )
        })
        .collect()
    }

    fn maybe(&mut self, code: &Option<Code>, is_text: bool) -> Option<Code> {
        code.as_ref().map(|code| self.one(code, is_text))
    }

    fn one(&mut self, code: &Code, is_text: bool) -> Code {
        self.expression(code, is_text)
            .or_else(|| self.statement(code, is_text))
            .unwrap_or_else(|| code.clone())
    }

    fn expression(&mut self, code: &Code, is_text: bool) -> Option<Code> {
        Some(if let Some(base) = kind::<Base>(code) {
            match base {
                Base::Src(line, column) => self.move_to(*line, *column),
                Base::Literal(Val::Str(text)) => self.literal(text, is_text),
                Base::Binary(Op::Add) => return Some(self.probe(Watched::Sum)),
                Base::Cast(Type::Str) => {
                    return Some(block([self.probe(Watched::Cast), code.clone()]));
                }
                _ => {}
            }
            code.clone()
        } else if let Some(StdIns::String(1)) = kind(code) {
            self.probe(Watched::Interpolation)
        } else if let Some(OpIns {
            lhs,
            rhs,
            op: Op::Add,
        }) = kind(code)
        {
            block([
                self.one(lhs, is_text),
                self.one(rhs, is_text),
                self.probe(Watched::Sum),
            ])
        } else if let Some(OpIns { lhs, rhs, op }) = kind(code) {
            Arc::new(OpIns {
                lhs: self.one(lhs, false),
                rhs: self.one(rhs, false),
                op: op.clone(),
            })
        } else if let Some(call) = kind::<FuncCall>(code) {
            self.call(call, is_text)
        } else if let Some(ValueIns { ins }) = kind(code) {
            Arc::new(ValueIns {
                ins: self.one(ins, is_text),
            })
        } else if let Some(NullcheckIns { ins, ifnull, .. }) = kind(code) {
            Arc::new(NullcheckIns::new(
                self.one(ins, is_text),
                self.one(ifnull, is_text),
            ))
        } else if let Some(ListIns::AppendList(item)) = kind(code) {
            Arc::new(ListIns::AppendList(self.one(item, false)))
        } else {
            let mut arrow = kind::<FuncLit>(code)?.clone();
            let returns_text = std::mem::take(&mut self.returns_text);
            arrow.func.instructions = self.all(&arrow.func.instructions, false);
            self.returns_text = returns_text;
            Arc::new(arrow)
        })
    }

    fn statement(&mut self, code: &Code, is_text: bool) -> Option<Code> {
        Some(if let Some(Block { ins }) = kind(code) {
            Arc::new(Block {
                ins: self.all(ins, is_text),
            })
        } else if let Some(EmptyIns { ins }) = kind(code) {
            Arc::new(EmptyIns {
                ins: self.one(ins, false),
            })
        } else if let Some(RetIns { expr }) = kind(code) {
            Arc::new(RetIns {
                expr: self.maybe(expr, self.returns_text),
            })
        } else if let Some(IfIns {
            if_test,
            if_ins,
            el_ins,
        }) = kind(code)
        {
            let if_test = self.maybe(if_test, false);
            Arc::new(IfIns {
                if_test,
                if_ins: self.all(if_ins, is_text),
                el_ins: self.all(el_ins, is_text),
            })
        } else if let Some(repeat) = kind::<WhileIns>(code) {
            let declare = self.maybe(&repeat.declare, false);
            Arc::new(WhileIns {
                declare,
                ins: self.all(&repeat.ins, false),
                ..repeat.clone()
            })
        } else if let Some(attempt) = kind::<TryCatchIns>(code) {
            let (try_ins, catch_ins) = (
                self.all(&attempt.try_ins, false),
                self.all(&attempt.catch_ins, false),
            );
            Arc::new(TryCatchIns {
                try_ins,
                catch_ins,
                err_ins: attempt.err_ins.clone(),
            })
        } else {
            let mut switch = kind::<SwitchIns>(code)?.clone();
            // The cases come in no order, so each is looked for from the top.
            let top = self.cursor;
            for case in switch.map.values_mut() {
                *case = self.one(case, is_text);
                self.cursor = top;
            }
            switch.def = switch.def.map(|default| self.all(&default, is_text));
            Arc::new(switch)
        })
    }

    fn call(&mut self, call: &FuncCall, is_text: bool) -> Code {
        let name = call
            .search
            .as_deref()
            .and_then(|path| path.rsplit(['.', ':']).next())
            .unwrap_or_default();
        self.calls.push((name.to_owned(), is_text));
        let args = call
            .args
            .iter()
            .enumerate()
            .map(|(index, argument)| -> Code {
                let named = kind::<NamedArg>(argument);
                let is_first = named.map_or(index == 0, |named| {
                    matches!(named.name.as_str(), "text" | "other")
                });
                let value = named.map_or(argument, |named| &named.ins);
                let value = match name {
                    "prompt" if is_first => {
                        block([self.one(value, true), self.probe(Watched::PromptText)])
                    }
                    "push" | "push_back" if is_first => {
                        block([self.one(value, name == "push"), self.probe(Watched::Pushed)])
                    }
                    _ => self.one(value, false),
                };
                match named {
                    Some(named) => Arc::new(NamedArg {
                        name: named.name.clone(),
                        ins: value,
                    }),
                    None => value,
                }
            });
        Arc::new(FuncCall {
            args: args.collect(),
            ..call.clone()
        })
    }

    fn probe(&self, watches: Watched) -> Code {
        Arc::new(Probe {
            watches,
            place: self.place.clone(),
        })
    }

    fn move_to(&mut self, line: u32, column: u32) {
        self.place.line = line;
        self.cursor = self
            .source
            .floor_char_boundary(self.lines.start_of(line) + column.saturating_sub(1) as usize);
    }

    /// Stof marks only where a statement starts, so each line of a literal is looked for in the source from there.
    fn literal(&mut self, text: &ArcStr, is_text: bool) {
        let parts = text.split_inclusive('\n').map(|line| {
            let plain = line
                .split(['\\', '\n', '\r', '\t', '\'', '"', '`', '$'])
                .max_by_key(|run| run.len());
            let plain = plain.unwrap_or_default().trim();
            let ahead = &self.source[self.cursor
                ..self
                    .source
                    .floor_char_boundary(self.cursor + plain.len() + SEARCHED_BYTES)];
            if let Some(found) = ahead.find(plain).filter(|_| !plain.is_empty()) {
                self.place.line = self.lines.line_at(self.cursor + found);
                self.cursor += found + plain.len();
                if is_text {
                    self.view.lines.insert(self.place.clone());
                }
            }
            TextRun {
                bytes: line.len(),
                kind: PieceKind::Literal,
                place: Some(self.place.clone()),
            }
        });
        let parts = parts.collect();
        self.view.origins.add_literal(text, parts);
    }
}
