//! The three ways in which `cutline live` gets the caller's side: from a call, from standard input, from a model.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::destination::Destination;
use super::printing::Dialogue;
use crate::base::{Cancel, Problem, limits};
use crate::cli::asking::show_waiting;
use crate::live::{AskError, Client, Conversation, ConversationEvent, Cue, ModelCaller, cues_of};
use crate::script::{Action, Script};

/// Where the caller's turns come from.
pub enum Caller {
    Written,
    Typing,
    /// With the most turns that it takes.
    Model(ModelCaller, u16),
}

/// A conversation that is printed and saved as it goes.
pub struct PrintedConversation<'a> {
    pub conversation: Conversation<'a>,
    pub dialogue: Dialogue,
    pub destination: Option<Destination>,
    pub client: &'a Client,
    pub cancel: &'a Cancel,
}

impl PrintedConversation<'_> {
    /// Goes on until the caller has no more to say.
    pub fn hold(&mut self, caller: &Caller, source: &Script) -> Result<(), AskError> {
        match caller {
            Caller::Written => cues_of(source)
                .into_iter()
                .try_for_each(|cue| self.follow(cue)),
            Caller::Typing => self.with_typing_caller(),
            Caller::Model(caller, turns) => self.with_model_caller(caller, *turns),
        }
    }

    /// Writes the call so far, and says where if it did.
    pub fn save(&mut self, is_whole: bool) -> Result<Option<PathBuf>, Problem> {
        let reached = (!is_whole).then(|| self.reached());
        match &mut self.destination {
            Some(destination) => destination.save(&self.conversation.script, reached),
            None => Ok(None),
        }
    }

    /// The last step of the source that was played.
    fn reached(&self) -> usize {
        let last = self.conversation.source_steps.last();
        last.map_or(0, |(number, _)| *number)
    }

    fn with_typing_caller(&mut self) -> Result<(), AskError> {
        let lines = lines_of_input();
        let is_person = io::stdin().is_terminal();
        loop {
            if is_person {
                self.dialogue.invite();
            }
            let Some(line) = next_line(&lines, self.cancel)? else {
                return Ok(());
            };
            let words = line.trim_start_matches('\u{feff}').trim();
            if !words.is_empty() {
                self.say(words.to_owned())?;
                self.follow(Cue::Answer { after: 0 })?;
            }
        }
    }

    fn with_model_caller(&mut self, caller: &ModelCaller, turns: u16) -> Result<(), AskError> {
        for _ in 0..turns {
            let call = &self.conversation.script;
            let turn = caller.next_turn(call, self.client, self.cancel, &mut show_waiting)?;
            if let Some(words) = turn.words {
                self.say(words)?;
            }
            if turn.hangs_up {
                return self.play(Action::Hangup { hangup: true });
            }
            self.follow(Cue::Answer { after: 0 })?;
        }
        Ok(())
    }

    fn say(&mut self, caller: String) -> Result<(), AskError> {
        self.play(Action::Caller { caller })
    }

    fn play(&mut self, action: Action) -> Result<(), AskError> {
        let steps = vec![action.into()];
        self.conversation
            .play(steps, &mut |event| self.dialogue.show(event))
    }

    fn follow(&mut self, cue: Cue) -> Result<(), AskError> {
        let reached = self.reached();
        let mut file = self.destination.as_mut().filter(|file| file.is_a_file());
        let mut saved = Ok(None);
        self.conversation.follow(cue, &mut |event| {
            // Replies cost money, so each is saved before its tools run, in case the process is killed.
            if let (ConversationEvent::Answered(script), Some(file)) = (&event, &mut file) {
                saved = file.save(script, Some(reached));
            }
            self.dialogue.show(event);
        })?;
        saved?;
        Ok(())
    }
}

/// Reads on a thread of its own, so that Ctrl-C need not wait for a line.
fn lines_of_input() -> Receiver<Result<String, Problem>> {
    let (sender, receiver) = sync_channel(0);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            let mut bytes = Vec::new();
            let mut limited = input.by_ref().take(limits::TYPED_LINE.bytes as u64 + 1);
            let line = match limited.read_until(b'\n', &mut bytes) {
                Ok(0) => return,
                Ok(length) if length > limits::TYPED_LINE.bytes => {
                    Err(format!("a line is {}", limits::TYPED_LINE.refusal()))
                }
                Ok(_) => String::from_utf8(bytes).map_err(|_| "a line is not UTF-8".to_owned()),
                Err(error) => Err(error.to_string()),
            };
            let line =
                line.map_err(|why| Problem::usage(format!("cannot read standard input: {why}")));
            if sender.send(line).is_err() {
                return;
            }
        }
    });
    receiver
}

fn next_line(
    lines: &Receiver<Result<String, Problem>>,
    cancel: &Cancel,
) -> Result<Option<String>, AskError> {
    while !cancel.is_set() {
        match lines.recv_timeout(Duration::from_millis(20)) {
            Ok(line) => return Ok(Some(line?)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    Err(AskError::Cancelled)
}
