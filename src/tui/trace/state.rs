//! What the trace viewer shows, and how keys change that.

use crate::trace::{Finding, Sighting, Trace, TraceTotals, Traced};
use crate::tui::keymap::KeyAction;
use crate::tui::widgets::Viewport;

/// The pane that the up and down keys move in.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    Findings,
    Request,
}

pub struct Viewing {
    pub trace: Trace,
    /// These two take a pass over the log, so they are not worked out for each frame.
    pub totals: TraceTotals,
    pub verdicts: Vec<String>,
    pub focus: Focus,
    pub findings: Viewport,
    /// The list of requests shows only those of the selected finding.
    is_narrowed: bool,
    pub requests: Viewport,
    pub parts: Viewport,
    pub shows_whole_texts: bool,
}

impl Viewing {
    pub fn new(trace: Trace) -> Viewing {
        Viewing {
            totals: trace.totals(),
            verdicts: trace
                .findings
                .list
                .iter()
                .map(|finding| trace.verdict(finding))
                .collect(),
            focus: if trace.findings.list.is_empty() {
                Focus::Request
            } else {
                Focus::Findings
            },
            trace,
            findings: Viewport::default(),
            is_narrowed: false,
            requests: Viewport::default(),
            parts: Viewport::default(),
            shows_whole_texts: false,
        }
    }

    pub fn selected_finding(&self) -> Option<&Finding> {
        self.trace.findings.list.get(self.findings.selected)
    }

    /// The finding whose requests are listed, if the list is narrowed to one.
    pub fn chosen(&self) -> Option<&Finding> {
        self.selected_finding().filter(|_| self.is_narrowed)
    }

    pub fn listed_count(&self) -> usize {
        self.chosen()
            .map_or(self.trace.requests.len(), |finding| finding.sightings.len())
    }

    /// The index in the trace of the request on a row of the list.
    pub fn listed(&self, row: usize) -> usize {
        self.chosen()
            .map_or(row, |finding| finding.sightings[row].request)
    }

    pub fn current_index(&self) -> usize {
        self.listed(self.requests.selected)
    }

    /// None while the log is empty.
    pub fn current(&self) -> Option<&Traced> {
        self.trace.requests.get(self.current_index())
    }

    pub fn sighting(&self) -> Option<&Sighting> {
        self.chosen()?.sightings.get(self.requests.selected)
    }

    pub fn go_to(&mut self, row: usize) {
        self.requests.selected = row.min(self.listed_count().saturating_sub(1));
        self.parts.follow_anchor();
    }

    pub fn choose(&mut self, finding: usize) {
        if finding < self.trace.findings.list.len() {
            self.findings.selected = finding;
            self.is_narrowed = true;
            self.go_to(0);
        }
    }

    pub fn move_among_findings(&mut self, rows: isize) {
        let before = self.findings.selected;
        self.findings
            .select_by(rows, self.trace.findings.list.len());
        if self.is_narrowed && self.findings.selected != before {
            self.go_to(0);
        }
    }

    pub fn act(&mut self, action: KeyAction) {
        if let Some(row) = action.step_from(
            self.requests.selected,
            self.listed_count().saturating_sub(1),
        ) {
            return self.go_to(row);
        }
        match (action, action.rows(self.parts.page()), self.focus) {
            (_, Some(rows), Focus::Findings) => self.move_among_findings(rows),
            (_, Some(rows), Focus::Request) => self.parts.scroll(rows),
            (KeyAction::Choose, _, Focus::Findings) => self.choose(self.findings.selected),
            (KeyAction::Zoom | KeyAction::Choose, ..) => {
                self.shows_whole_texts = !self.shows_whole_texts;
                self.parts.follow_anchor();
            }
            (KeyAction::Back, ..) => {
                let request = self.current_index();
                self.is_narrowed = false;
                self.go_to(request);
            }
            (KeyAction::FocusNext | KeyAction::FocusPrevious, _, Focus::Request)
                if self.selected_finding().is_some() =>
            {
                self.focus = Focus::Findings;
            }
            (KeyAction::FocusNext | KeyAction::FocusPrevious, ..) => self.focus = Focus::Request,
            _ => {}
        }
    }

    /// Takes the log as it is now. The same finding and request stay selected, or the newest if the last one was.
    pub fn replace(&mut self, trace: Trace) {
        let was_at_end = self.requests.selected + 1 >= self.listed_count();
        let line = self.current().map(|traced| traced.line);
        let finding = self
            .selected_finding()
            .map(|finding| (finding.kind, finding.place.clone()));
        let mut fresh = Viewing::new(trace);
        let is_same = |other: &Finding| {
            finding
                .as_ref()
                .is_some_and(|(kind, place)| other.kind == *kind && other.place == *place)
        };
        if let Some(index) = fresh.trace.findings.list.iter().position(is_same) {
            fresh.findings.selected = index;
            fresh.is_narrowed = self.is_narrowed;
            fresh.focus = self.focus;
        }
        fresh.shows_whole_texts = self.shows_whole_texts;
        fresh.requests = self.requests.clone();
        let same_row = (0..fresh.listed_count())
            .find(|row| Some(fresh.trace.requests[fresh.listed(*row)].line) == line);
        match same_row.filter(|_| !was_at_end) {
            Some(row) => {
                fresh.requests.selected = row;
                fresh.parts = self.parts.clone();
            }
            None => fresh.go_to(usize::MAX),
        }
        *self = fresh;
    }
}
