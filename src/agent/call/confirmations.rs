//! Which `confirm` tools may run, so that no edit and no reopening books a second appointment without a question.

use std::collections::HashSet;

/// A tool's name, and which of its uses in the call this is.
pub type ConfirmUse = (String, usize);

/// Which uses of `confirm` tools have run, are held, or have been allowed to run again.
#[derive(Clone, Default)]
pub struct Confirmations {
    /// What ran before the call was reopened is not known, so each use waits for a yes.
    pub may_all_have_run: bool,
    have_run: HashSet<ConfirmUse>,
    /// Those of the last play, which the user is asked about.
    held: HashSet<ConfirmUse>,
    allowed: HashSet<ConfirmUse>,
}

impl Confirmations {
    pub fn start_play(&mut self) {
        self.held.clear();
    }

    /// Holds the use if it needs a yes, and says whether it does.
    pub fn hold(&mut self, this: &ConfirmUse) -> bool {
        let needs_a_yes =
            self.have_run.contains(this) || self.may_all_have_run && !self.allowed.contains(this);
        if needs_a_yes {
            self.held.insert(this.clone());
        }
        needs_a_yes
    }

    pub fn note_run(&mut self, this: ConfirmUse) {
        self.allowed.remove(&this);
        self.have_run.insert(this);
    }

    pub fn allow_again(&mut self) {
        self.allowed.extend(self.held.drain());
        self.have_run.clear();
    }
}
