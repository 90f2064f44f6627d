//! A call's history as elements, each made once, and the order in which a layout sends them.
//!
//! Most layouts send the turns as they came. `pinecall` keeps recalls and searches apart, and moves them about. So there
//! are three lanes, each of which only grows, and a request takes a few ranges of them.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;
use serde_json::json;

use super::ToolNames;
use super::turn::TurnWriter;
use crate::api::Dialect;
use crate::base::Object;
use crate::timeline::{ElementList, History, Layout, Part, Stretch, ToolUse, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lane {
    Turns,
    Recalls,
    Searches,
}

impl Lane {
    const LOOKUPS: [Lane; 2] = [Lane::Recalls, Lane::Searches];
}

/// The history so far, as elements.
pub struct Lanes {
    is_pinecall: bool,
    writer: TurnWriter,
    lists: [Arc<ElementList>; 3],
    turns_taken: usize,
    now: Positions,
    /// The newest turn, with the positions before it. A `same_reply` step replaces that turn with a longer one.
    newest: Option<(Arc<Turn>, Positions)>,
}

/// Positions in the lanes. Each array is indexed by [`Lane`].
#[derive(Clone, Copy, Default)]
struct Positions {
    ends: [usize; 3],
    /// Where the latest summary is. The model reads no turn before it.
    first_turn: usize,
    newest_caller: Option<usize>,
    /// Whether the model has called a tool since the caller spoke.
    in_tool_rounds: bool,
    /// Where the lookups of the newest caller's turn start.
    lookups_start: [usize; 3],
    /// Lookups that follow the agent's words are for the caller's next turn. This is where those start.
    next_lookups_start: Option<[usize; 3]>,
}

/// A request's messages.
pub struct Order {
    /// What the next turn's request will start with too, and so is worth caching.
    pub lasting: Vec<Stretch>,
    pub passing: Vec<Stretch>,
}

impl Lanes {
    pub fn new(layout: Layout, today: Date, dialect: Dialect, names: Arc<ToolNames>) -> Lanes {
        let mut lanes = Lanes {
            is_pinecall: layout == Layout::Pinecall,
            writer: TurnWriter::new(dialect, names),
            lists: std::array::from_fn(|_| ElementList::of([])),
            turns_taken: 0,
            now: Positions {
                next_lookups_start: Some([0; 3]),
                ..Positions::default()
            },
            newest: None,
        };
        if lanes.is_pinecall {
            lanes.extend(Lane::Turns, &Turn::Lookup(current_date(today)));
        }
        lanes
    }

    /// Takes in the turns that are new.
    pub fn follow(&mut self, history: &History) {
        let turns = history.every_turn();
        if let Some((newest, before)) = &self.newest
            && !Arc::ptr_eq(newest, &turns[self.turns_taken - 1])
        {
            self.now = *before;
            self.turns_taken -= 1;
            let turns = Arc::make_mut(&mut self.lists[Lane::Turns as usize]);
            while turns.elements.len() > self.now.ends[Lane::Turns as usize] {
                turns.elements.pop_back();
            }
        }
        while let Some(turn) = turns.get(self.turns_taken) {
            self.newest = Some((turn.clone(), self.now));
            self.turns_taken += 1;
            self.take(turn);
        }
    }

    fn take(&mut self, turn: &Turn) {
        let before = self.now.ends;
        let position = before[Lane::Turns as usize];
        let lane = match turn {
            // Pinecall keeps its turns through a collapse.
            Turn::Summary(_) if self.is_pinecall => return,
            Turn::Lookup(lookup) if self.is_pinecall && lookup.name == "recall" => Lane::Recalls,
            Turn::Lookup(_) if self.is_pinecall => Lane::Searches,
            _ => Lane::Turns,
        };
        self.extend(lane, turn);

        let now = &mut self.now;
        match turn {
            Turn::Summary(_) => now.first_turn = position,
            // A blank turn is not sent.
            Turn::Caller(_) if now.ends != before => {
                now.lookups_start = now.next_lookups_start.take().unwrap_or(before);
                now.newest_caller = Some(position);
                now.in_tool_rounds = false;
            }
            Turn::Model(reply) if reply.calls.is_empty() => now.next_lookups_start = Some(before),
            Turn::Model(_) => {
                now.in_tool_rounds = true;
                now.next_lookups_start = None;
            }
            Turn::Caller(_) | Turn::Lookup(_) | Turn::Captured(_) => {}
        }
    }

    fn extend(&mut self, lane: Lane, turn: &Turn) {
        let elements = &mut Arc::make_mut(&mut self.lists[lane as usize]).elements;
        elements.extend(
            self.writer
                .elements(turn, self.turns_taken)
                .into_iter()
                .map(Arc::new),
        );
        self.now.ends[lane as usize] = elements.len();
    }

    /// The history as it is now, with the view in its place.
    pub fn order(&self, view: Option<Stretch>) -> Order {
        let now = &self.now;
        let end = now.ends[Lane::Turns as usize];
        let turns = |range| self.stretch(Lane::Turns, range);
        let view = Vec::from_iter(view);
        let mut lookups = Vec::new();
        for lane in Lane::LOOKUPS {
            let range = now.lookups_start[lane as usize]..now.ends[lane as usize];
            lookups.extend(self.stretch(lane, range));
        }
        match now.newest_caller.filter(|_| self.is_pinecall) {
            None => Order {
                lasting: turns(now.first_turn..end),
                passing: [lookups, view].concat(),
            },
            // Pinecall puts the view after the caller's newest words, and moves lookups to the end in tool rounds.
            Some(caller) if now.in_tool_rounds || lookups.is_empty() => Order {
                lasting: turns(0..caller + 1),
                passing: [view, turns(caller + 1..end), lookups].concat(),
            },
            Some(caller) => Order {
                lasting: turns(0..caller),
                passing: [
                    lookups,
                    turns(caller..caller + 1),
                    view,
                    turns(caller + 1..end),
                ]
                .concat(),
            },
        }
    }

    /// One stretch, or none if the range is empty.
    fn stretch(&self, lane: Lane, range: Range<usize>) -> Vec<Stretch> {
        let whole = || Stretch::of(Part::History, &self.lists[lane as usize]);
        Vec::from_iter((!range.is_empty()).then(|| Stretch { range, ..whole() }))
    }
}

/// Pinecall tells the model the date through a tool call that opens the history.
fn current_date(today: Date) -> ToolUse {
    let weekday = today.strftime("%A").to_string().to_lowercase();
    ToolUse {
        id: "clock_1".to_owned(),
        name: "current_date".to_owned(),
        args: Object::new(),
        result: json!({ "today": today.to_string(), "weekday": weekday }).to_string(),
        is_error: false,
    }
}
