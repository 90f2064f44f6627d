//! Prints a live call as it happens, with what each request was billed beside what was predicted.

use std::io::{self, Write};
use std::path::Path;

use crate::base::words::{self, grouped};
use crate::cli::asking::{remark, show_waiting};
use crate::cli::output::{self, BLUE, BOLD, DIM, GREEN, MAGENTA, RED};
use crate::live::{AskEvent, ConversationEvent, Spent};
use crate::script::Kind;
use crate::simulate::{Answered, Simulation};
use crate::timeline::Item;

/// Lines after a speaker's first stand under it.
const INDENT: &str = "         ";
const WIDEST_RESULT: usize = 100;

/// The printer of a live call.
pub struct Dialogue {
    /// With `--json` nothing is printed here but remarks, on standard error.
    out: Option<Box<dyn Write>>,
    /// Words have been printed, and their line has not ended.
    is_speaking: bool,
    /// A person types the caller's turn after an invitation, so it is on the screen already.
    has_invited: bool,
}

impl Dialogue {
    pub fn new(title: &str, json: bool) -> Dialogue {
        let mut dialogue = Dialogue {
            out: (!json).then(|| Box::new(output::stdout()) as Box<dyn Write>),
            is_speaking: false,
            has_invited: false,
        };
        dialogue.print(&format!("{BOLD}{}{BOLD:#}\n\n", words::printable(title)));
        dialogue
    }

    pub fn invite(&mut self) {
        self.print(&format!("{BLUE}{:8}{BLUE:#} ", "caller"));
        self.has_invited = true;
    }

    pub fn show(&mut self, event: ConversationEvent) {
        match event {
            ConversationEvent::Asking(AskEvent::Words(words)) => self.speak(&words),
            ConversationEvent::Asking(waiting) => show_waiting(waiting),
            ConversationEvent::Answered(_) => {}
            ConversationEvent::Played { simulation, first } => {
                self.end_line();
                for step in first..simulation.timeline.frames.len() {
                    self.show_step(simulation, step);
                }
                if let Some(ledger) = &simulation.ledger
                    && let Some(answered) =
                        Answered::of([ledger.at(first - 1)], &simulation.timeline)
                {
                    let figures = figures(&answered);
                    self.print(&format!("{INDENT}{DIM}{figures}{DIM:#}\n"));
                }
            }
        }
    }

    pub fn close(&mut self, spent: Spent, saved_to: Option<&Path>) {
        if self.is_speaking {
            self.print(&format!(" {RED}[cut off, and not kept]{RED:#}"));
        }
        self.is_speaking |= self.has_invited;
        self.end_line();
        let mut line = spent.to_string();
        if let Some(path) = saved_to {
            line += &format!(" · saved as {}", words::shown_path(path));
        }
        match self.out {
            Some(_) => self.print(&format!("\n{line}\n")),
            None => remark(&line),
        }
    }

    fn speak(&mut self, mut words: &str) {
        if !self.is_speaking {
            words = words.trim_start();
            if words.is_empty() {
                return;
            }
            self.print(&format!("{GREEN}{:8}{GREEN:#} ", "agent"));
            self.is_speaking = true;
        }
        self.print(&indented(words));
    }

    fn show_step(&mut self, simulation: &Simulation, index: usize) {
        let Some(step) = simulation.timeline.script.step(index) else {
            return;
        };
        let gist = step.action.gist();
        match step.action.kind() {
            // The agent's words were shown as they came.
            Kind::Agent => {}
            Kind::Caller if std::mem::take(&mut self.has_invited) => {}
            Kind::Caller => self.print(&format!(
                "{BLUE}{:8}{BLUE:#} {}\n",
                "caller",
                indented(&gist)
            )),
            Kind::Tool => {
                for item in &simulation.timeline.frames[index].added {
                    let style = match item {
                        Item::ToolResult { error: true, .. } => RED,
                        _ => MAGENTA,
                    };
                    let body = words::clip(&item.body(), WIDEST_RESULT);
                    self.print(&format!("{style}{:8}{style:#} {body}\n", item.label()));
                }
            }
            kind => {
                let line = format!("{kind:8} {}", words::clip(&gist, WIDEST_RESULT));
                self.print(&format!("{DIM}{}{DIM:#}\n", line.trim_end()));
            }
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_speaking) {
            self.print("\n");
        }
    }

    /// A terminal that has gone is no reason to lose the call, so a failed write is passed over.
    fn print(&mut self, text: &str) {
        if let Some(out) = &mut self.out {
            let _: io::Result<()> = out.write_all(text.as_bytes()).and_then(|()| out.flush());
        }
    }
}

fn indented(text: &str) -> String {
    words::printable(text).replace('\n', &format!("\n{INDENT}"))
}

/// `first token 412 ms · input 2,410 (predicted ≈2,395) · read 2,100 (≈2,100) · output 31 · $0.0012`
fn figures(answered: &Answered) -> String {
    let or_dash = |figure: &Option<String>| figure.clone().unwrap_or("–".to_owned());
    let [total, read] = [&answered.total, &answered.read]
        .map(|figure| [&figure.billed, &figure.predicted].map(or_dash));
    let wait = or_dash(&answered.first_tokens_ms.first().copied().map(grouped));
    let mut figures = vec![
        format!("first token {wait} ms"),
        format!("input {} (predicted {})", total[0], total[1]),
        format!("read {} ({})", read[0], read[1]),
        format!("output {}", or_dash(&answered.output)),
    ];
    figures.extend(answered.cost.billed.clone());
    figures.join(" · ")
}
