//! A call's history, weighed once, and the stretches of it that each request holds.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;
use serde_json::json;

use super::is_blank;
use super::tools::wire_name;
use crate::billing::meter::Meter;
use crate::billing::piece::{Piece, Role, Section};
use crate::billing::request::Strip;
use crate::billing::{Layout, Part};
use crate::prompt::Item;

type Stretch = (Arc<Strip>, Range<usize>);

pub struct History {
    layout: Layout,
    turns: Arc<Strip>,
    /// Recalls, then searches, in a layout that keeps them out of the turns.
    lookups: [Arc<Strip>; 2],
    /// One from before the first item, and one from after each.
    progress: Vec<Progress>,
}

#[derive(Clone, Default)]
struct Progress {
    turns: usize,
    newest_caller: Option<usize>,
    /// Whether the model has called a tool since the caller spoke.
    in_tool_rounds: bool,
    /// Those of the newest caller's turn.
    lookups: [Range<usize>; 2],
}

/// A request's messages.
pub struct Plan {
    /// What the next turn's request will start with too, and so is worth caching.
    pub lasting: Vec<Stretch>,
    pub passing: Vec<Stretch>,
}

impl Plan {
    pub fn first_role(&self) -> Option<Role> {
        let mut stretches = self.lasting.iter().chain(&self.passing);
        stretches
            .find_map(|(strip, range)| strip.pieces()[range.clone()].first())?
            .role()
    }
}

impl History {
    pub fn new(items: &[Item], layout: Layout, today: Date, meter: &mut Meter) -> History {
        let pinecall = layout == Layout::Pinecall;
        let mut turns = if pinecall {
            date_pair(today, meter).into()
        } else {
            Vec::new()
        };
        let mut lookups = [Vec::new(), Vec::new()];
        let mut now = Progress {
            turns: turns.len(),
            ..Progress::default()
        };
        let mut progress = vec![now.clone()];
        // Lookups that follow the agent's reply are for the caller's next turn; earlier ones end with this turn.
        let mut next_turn_lookups = Some([0, 0]);
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Summary { .. } if pinecall => {}
                Item::ToolCall {
                    name, lookup: true, ..
                }
                | Item::ToolResult {
                    name, lookup: true, ..
                } if pinecall => {
                    let kind = usize::from(name != "recall");
                    lookups[kind].extend(weigh(item, index, meter));
                    now.lookups[kind].end = lookups[kind].len();
                }
                _ => {
                    let so_far = lookups.each_ref().map(Vec::len);
                    let piece = weigh(item, index, meter);
                    match item {
                        Item::Caller { .. } if piece.is_some() => {
                            let starts = next_turn_lookups.take().unwrap_or(so_far);
                            now.lookups = [starts[0]..so_far[0], starts[1]..so_far[1]];
                            now.newest_caller = Some(turns.len());
                            now.in_tool_rounds = false;
                        }
                        Item::Agent { .. } => next_turn_lookups = Some(so_far),
                        Item::ToolCall { .. } => {
                            (now.in_tool_rounds, next_turn_lookups) = (true, None)
                        }
                        _ => {}
                    }
                    turns.extend(piece);
                    now.turns = turns.len();
                }
            }
            progress.push(now.clone());
        }
        History {
            layout,
            turns: Strip::of(turns),
            lookups: lookups.map(Strip::of),
            progress,
        }
    }

    pub fn plan(&self, items: Range<usize>, view: Option<Arc<Strip>>) -> Plan {
        let now = &self.progress[items.end];
        let turns = |range: Range<usize>| (self.turns.clone(), range);
        let view = view.map(|view| (view, 0..1));
        if self.layout != Layout::Pinecall {
            let lasting = vec![turns(self.progress[items.start].turns..now.turns)];
            return Plan {
                lasting,
                passing: view.into_iter().collect(),
            };
        }
        let lookups = self.lookups.iter().cloned().zip(now.lookups.clone());
        let Some(caller) = now.newest_caller else {
            return Plan {
                lasting: vec![turns(0..now.turns)],
                passing: lookups.chain(view).collect(),
            };
        };
        let answer = view.into_iter().chain([turns(caller + 1..now.turns)]);
        if now.in_tool_rounds || now.lookups.iter().all(Range::is_empty) {
            Plan {
                lasting: vec![turns(0..caller + 1)],
                passing: answer.chain(lookups).collect(),
            }
        } else {
            let passing = lookups
                .chain([turns(caller..caller + 1)])
                .chain(answer)
                .collect();
            Plan {
                lasting: vec![turns(0..caller)],
                passing,
            }
        }
    }
}

fn weigh(item: &Item, index: usize, meter: &mut Meter) -> Option<Piece> {
    let mut spoken = |role, text: &str| {
        (!is_blank(text))
            .then(|| meter.text(role, true, text.into(), Part::History, Section::Messages))
    };
    match item {
        Item::Caller { text } | Item::Summary { text } => spoken(Role::User, text),
        Item::Agent { text } => spoken(Role::Assistant, text),
        Item::ToolCall { name, args, .. } => Some(meter.call(
            &format!("call_{}", index + 1),
            &wire_name(name),
            &json!(args).to_string(),
        )),
        Item::ToolResult {
            name, text, error, ..
        } => {
            let text = if is_blank(text) { "" } else { text };
            Some(meter.result(&format!("call_{index}"), &wire_name(name), text, *error))
        }
    }
}

/// Pinecall tells the model the date through a tool call that opens the history.
fn date_pair(today: Date, meter: &mut Meter) -> [Piece; 2] {
    let (id, name) = ("clock_1", "current_date");
    let date = json!({ "today": today.to_string(), "weekday": today.strftime("%A").to_string().to_lowercase() });
    [
        meter.call(id, name, "{}"),
        meter.result(id, name, &date.to_string(), false),
    ]
}
