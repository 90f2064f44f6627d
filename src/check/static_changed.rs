//! `static-changed`: a static block changed in the middle of a call, and so lost the cache.

use crate::base::{Problem, Rule};
use crate::call::Timeline;
use crate::script::{BlockName, Kind};

pub fn find(timeline: &Timeline, index: usize, name: BlockName) -> Option<Problem> {
    let before = timeline.before(index)?;
    // A new channel brings a new note, which is meant.
    let is_by_design = name == BlockName::View || timeline.frames[index].kind == Kind::Channel;
    let was_unrendered = before.stale && before.blocks.text(name).is_empty();
    if is_by_design || was_unrendered || !timeline.text_changed(index, name) {
        return None;
    }
    let message = format!("`{name}` changed mid-call, so all that follows it is billed again");
    let problem =
        Problem::new(Rule::StaticChanged, message).hint("move the text that changes into the view");
    Some(problem.or_at(timeline.agent.view.as_ref()))
}
