//! The tools that are open at other steps than they were: one change for each tool.

use super::changes::{Change, Topic};
use crate::timeline::Timeline;

/// One call's name, and its timelines at the base and today.
pub type BothSides<'c> = (&'c str, [&'c Timeline; 2]);

/// Each change comes with its tool's name.
pub fn changes(calls: &[BothSides]) -> Vec<(String, Change)> {
    let Some((_, [then, today])) = calls.first() else {
        return Vec::new();
    };
    let removed = then.agent.tools.iter();
    let removed = removed.filter(|tool| today.agent.tool(&tool.name).is_none());
    let mut changes = Vec::new();
    for tool in today.agent.tools.iter().chain(removed) {
        let name = &tool.name;
        let [mut change, mut closed, mut opened] = [Topic::OpenTools; 3].map(Change::new);
        for (call, [then, today]) in calls {
            for (step, (then, today)) in then.frames.iter().zip(&today.frames).enumerate() {
                let is_open = today.open_tools.contains(name);
                if then.open_tools.contains(name) != is_open {
                    let direction = if is_open { &mut opened } else { &mut closed };
                    direction.shows_at(call, step..step + 1);
                    change.shows_at(call, step..step + 1);
                }
            }
        }
        let in_words = |side: &Timeline, only_here: &Change| {
            if side.agent.tool(name).is_none() {
                String::new()
            } else if only_here.showings.is_empty() {
                format!("{name} is closed")
            } else if only_here.showings == change.showings {
                format!("{name} is open")
            } else {
                format!("{name} is open in {}", only_here.steps_in_words())
            }
        };
        (change.before, change.after) = (in_words(then, &closed), in_words(today, &opened));
        change.source = today.agent.tool(name).and_then(|tool| tool.place());
        if !change.showings.is_empty() {
            changes.push((name.clone(), change));
        }
    }
    changes
}
