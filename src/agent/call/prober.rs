//! What the agent's other calls have in their static region, and so how much of a call's own they can keep cached.
//!
//! One play cannot tell: its clock and its caller are fixed, and what the agent reads while it loads is read once. So
//! the agent is opened again, at other times and for another caller, and the texts are compared. These openings run no
//! hook outside the sandbox.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::cause::place_of_difference;
use super::play::{LATER_SECONDS, unstable};
use super::{PlayOptions, Player};
use crate::base::{Cancel, Problem, Rule};
use crate::script::{BlockName, Channel, Opening, Script};
use crate::timeline::other_calls::{Region, StaticPart, channel_of, is_shown, shows_state};
use crate::timeline::{OtherCalls, Text, Timeline, Tool};

/// How far apart two calls are. A time of day differs between them, and a date does not.
const SECONDS_APART: f64 = 97.0;
const ANOTHER_NUMBER: &str = "+12025550199";

/// Opens an agent as other calls would. Calls that open with the same static region share what it finds.
pub struct Prober {
    player: Player,
    known: HashMap<Vec<Arc<str>>, Arc<OtherCalls>>,
}

impl Prober {
    /// The player is its own, as the call's stays open for the next step.
    pub fn new(player: Player) -> Prober {
        Prober {
            player,
            known: HashMap::new(),
        }
    }

    pub fn other_calls(
        &mut self,
        call: &Timeline,
        options: &PlayOptions,
        cancel: &Cancel,
    ) -> Arc<OtherCalls> {
        if !self.player.is_current() {
            self.known.clear();
        }
        let definitions = call.agent.tools.iter().map(|tool| definition(tool).text);
        let blocks = BlockName::STATIC.map(|name| call.frames[0].blocks[name].text.clone());
        let key: Vec<_> = definitions.chain(blocks).collect();
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let found = Arc::new(self.compare(call, options, cancel));
        if !cancel.is_set() {
            self.known.insert(key, found.clone());
        }
        found
    }

    fn compare(&mut self, call: &Timeline, options: &PlayOptions, cancel: &Cancel) -> OtherCalls {
        let options = PlayOptions {
            run_code: options.run_code && self.player.agent().is_sandboxed(),
            probe: false,
            every_channel: true,
            today: Some(call.today),
            ..options.clone()
        };
        let mut open = |opening: &Opening, later: f64| {
            self.player.open_later(later);
            let script = Script {
                opening: opening.clone(),
                ..Script::default()
            };
            let opened = self.player.play(Arc::new(script), &options, cancel);
            opened.map(|opened| region_of(&opened)).unwrap_or_default()
        };
        let (caller, stranger) = (&call.script.opening, &another_caller(call));
        let mut others = OtherCalls {
            usual: open(caller, 0.0),
            ..OtherCalls::default()
        };
        let usual = &others.usual;
        let (mut by_time, mut by_caller) = (Region::new(), Region::new());
        // Nearly every agent is done with after this second opening.
        if open(stranger, LATER_SECONDS) != *usual {
            by_time = differences(usual, open(caller, LATER_SECONDS));
            by_caller = differences(usual, open(stranger, 0.0));
            // Midnight may lie on one side of this moment, but not on both.
            let earlier = differences(usual, open(caller, -SECONDS_APART));
            others.differing = differences(usual, open(caller, SECONDS_APART));
            others
                .differing
                .retain(|part, _| earlier.contains_key(part));
            others.differing.extend(by_caller.clone());
        }

        // A hook that was not run here may have put a value into the call's own opening.
        let opening = &call.frames[0];
        for name in BlockName::STATIC {
            let part = StaticPart::Block(name, channel_of(opening));
            if let Some(usual) = usual.get(&part)
                && shows_state(opening, name, usual)
            {
                by_caller.insert(part, opening.blocks[name].clone());
            }
        }
        by_caller.retain(|part, _| !by_time.contains_key(part));
        others.problems = problems(call, usual, &by_time, unstable);
        others
            .problems
            .extend(problems(call, usual, &by_caller, holds_own_data));
        others
    }
}

/// One problem for the definitions and one for each block, where they are among these parts.
fn problems(
    call: &Timeline,
    usual: &Region,
    differing: &Region,
    problem_with: fn(&str) -> Problem,
) -> Vec<Problem> {
    let mut tools = call.agent.tools.iter().enumerate();
    let tool = tools.find(|(index, _)| differing.contains_key(&StaticPart::Definition(*index)));
    let mut problems = Vec::new();
    problems.extend(tool.map(|(_, tool)| problem_with("definitions").or_at(tool.place().as_ref())));
    for name in BlockName::STATIC {
        let mut parts = (0..Channel::EVERY.len()).map(|channel| StaticPart::Block(name, channel));
        let texts = parts.find_map(|part| Some([&**usual.get(&part)?, &**differing.get(&part)?]));
        // The tools block only repeats the definitions.
        if let Some(texts) = texts.filter(|_| name != BlockName::Tools || tool.is_none()) {
            let place = place_of_difference(name, texts, &call.agent_file, &call.files);
            let problem = problem_with(name.into()).or_at(place.as_ref());
            problems.push(problem.or_at(call.agent.view.as_ref()));
        }
    }
    problems
}

fn holds_own_data(part: &str) -> Problem {
    let message = format!("`{part}` holds this call's own data, so no other call keeps it cached");
    Problem::new(Rule::StaticChanged, message).hint("move the text that changes into the view")
}

/// A channel on which the view fails has no blocks.
fn region_of(opened: &Timeline) -> Region {
    let mut region = Region::new();
    for (index, tool) in opened.agent.tools.iter().enumerate() {
        region.insert(StaticPart::Definition(index), Arc::new(definition(tool)));
    }
    let channels = opened.frames[0].channels.iter().flat_map(|all| all.iter());
    for (channel, blocks) in channels.enumerate() {
        let Ok(blocks) = blocks else { continue };
        for name in BlockName::STATIC {
            region.insert(StaticPart::Block(name, channel), blocks[name].clone());
        }
    }
    region
}

fn definition(tool: &Tool) -> Text {
    Text::plain(format!(
        "{} {} {}",
        tool.name, tool.description, tool.schema
    ))
}

fn differences(usual: &Region, mut other: Region) -> Region {
    other.retain(|part, text| usual.get(part).is_some_and(|usual| !usual.same_words(text)));
    other
}

/// The call's opening with another number, and with other values for those that its static blocks show. The rest stay,
/// as they may pick one of a few texts, which many calls share.
fn another_caller(call: &Timeline) -> Opening {
    let shown = call.frames[0].blocks.instructions().to_lowercase();
    let mut opening = call.script.opening.clone();
    opening.from = Some(ANOTHER_NUMBER.to_owned());
    let state = opening.state.iter_mut();
    let fields = state.filter_map(|(field, value)| (field != "stage").then_some(value));
    for value in fields
        .chain(&mut opening.contact)
        .chain(&mut opening.metadata)
    {
        alter(value, &shown);
    }
    opening
}

fn alter(value: &mut Value, shown: &str) {
    match value {
        _ if !is_shown(value, shown) => {}
        Value::String(words) => words.insert(0, '1'),
        Value::Array(items) => items.iter_mut().for_each(|item| alter(item, shown)),
        Value::Object(fields) => fields.values_mut().for_each(|field| alter(field, shown)),
        number => *number = 1.into(),
    }
}
