//! A written call with the agent's side taken out: which of its steps are played, and where the model is asked.

use crate::script::{Kind, Script};

/// One instruction for playing a written call against a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Play the source's step with this number.
    Play(usize),
    /// Have the model answer. The number is that of the source's last step so far.
    Answer { after: usize },
}

/// The model answers each caller's turn once the recalls and searches after it have landed. It also opens a call that
/// opens with the agent, and answers a golden's event that has a `then`.
pub fn cues_of(source: &Script) -> Vec<Cue> {
    let mut cues = Vec::new();
    let mut is_answer_due = false;
    let mut has_anyone_spoken = false;
    for (index, step) in source.steps.iter().enumerate() {
        let kind = step.action.kind();
        let is_the_models = kind.is_the_models();
        is_answer_due |= is_the_models && !has_anyone_spoken;
        has_anyone_spoken |= is_the_models || kind == Kind::Caller;
        if is_answer_due && !matches!(kind, Kind::Recall | Kind::Search) {
            cues.push(Cue::Answer { after: index });
            is_answer_due = false;
        }
        if !is_the_models {
            cues.push(Cue::Play(index + 1));
        }
        let golden = source.origin.golden.as_ref();
        let has_a_then =
            golden.is_some_and(|golden| golden.then.iter().any(|then| then.step == index + 1));
        is_answer_due |= kind == Kind::Caller || has_a_then;
    }
    if is_answer_due {
        let after = source.steps.len();
        cues.push(Cue::Answer { after });
    }
    cues
}
