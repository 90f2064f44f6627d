//! `static-changed`: a static block changed in the middle of a call or from one call to the next, and so lost the cache.

use crate::agent::call::cause::place_of_difference;
use crate::agent::call::unstable;
use crate::base::{Problem, Rule};
use crate::billing::Ledger;
use crate::script::{BlockName, Kind};
use crate::timeline::Timeline;

/// What opening the agent for other calls showed, unless the play has said it already.
pub fn between_calls(timeline: &Timeline, _: Option<&Ledger>) -> Vec<(usize, Problem)> {
    let is_new = |found: &&Problem| {
        let mut said = timeline.frames.iter().flat_map(|frame| &frame.problems);
        !said.any(|said| said.message == found.message)
    };
    let problems = timeline.other_calls.problems.iter().filter(is_new);
    problems.map(|problem| (0, problem.clone())).collect()
}

pub fn find(timeline: &Timeline, index: usize, name: BlockName) -> Option<Problem> {
    let before = timeline.before(index)?;
    // A new channel brings a new note, which is meant.
    let is_by_design = name == BlockName::View || timeline.frames[index].kind == Kind::Channel;
    let was_unrendered = before.stale && before.blocks.text(name).is_empty();
    if is_by_design || was_unrendered || !timeline.text_changed(index, name) {
        return None;
    }
    // A clock that was found at the opening is the cause of this too.
    if timeline.frames[0]
        .problems
        .iter()
        .any(|said| said.message == unstable(name.into()).message)
    {
        return None;
    }
    let message = format!("`{name}` changed mid-call, so all that follows it is billed again");
    let problem =
        Problem::new(Rule::StaticChanged, message).hint("move the text that changes into the view");
    let texts = [&*timeline.frames[index].blocks[name], &*before.blocks[name]];
    let place = place_of_difference(name, texts, &timeline.agent_file, &timeline.files);
    Some(
        problem
            .or_at(place.as_ref())
            .or_at(timeline.agent.view.as_ref()),
    )
}
