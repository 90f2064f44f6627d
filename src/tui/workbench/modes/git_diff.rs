//! What the model reads differently at the cursor's step than it did at the last commit.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::mode::{Listing, Mode};
use crate::base::diff::LineChange;
use crate::base::{Problem, words};
use crate::diff::changes::{Change, marked_lines};
use crate::diff::{Base, Comparison, Status, Terms, compare_one, summary};
use crate::simulate::Simulation;
use crate::tui::keymap::Binding;
use crate::tui::scene::Scene;
use crate::tui::shell::Task;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;

pub const LISTING: Listing = Listing {
    binding: Binding::own("D", "diff", "diff with the last commit"),
    open: |_| Box::<GitDiff>::default(),
};

const BASE: &str = "HEAD";

#[derive(Default)]
struct GitDiff {
    /// The scene that the task, and then the outcome, is for.
    scene: Option<Arc<Scene>>,
    task: Option<Task<Comparison>>,
    outcome: Option<Result<Comparison, Problem>>,
    viewport: [Viewport; 1],
}

impl Mode for GitDiff {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let title = format!("Step {} against {BASE}", bench.step());
        let inside = chrome::padded(chrome::frame(canvas.buffer, area, &title, "", true));
        let comparison = match (bench.failure(), &self.outcome) {
            (Some(problem), _) | (None, Some(Err(problem))) => {
                return chrome::prose(
                    canvas.buffer,
                    inside,
                    &[Passage::error(problem.to_string())],
                );
            }
            (None, None) => return chrome::placeholder(canvas.buffer, inside, "Comparing…"),
            (None, Some(Ok(comparison))) => comparison,
        };
        let mut passages = about_the_call(comparison);
        passages.extend(changes_at(comparison, bench.step()));
        let passage = |index: usize| passages[index].clone();
        let rows = Passages(passages.len(), &passage);
        canvas.show(&mut self.viewport[0], inside, &rows, Anchor::Passage(0));
    }

    fn viewports(&mut self) -> &mut [Viewport] {
        &mut self.viewport
    }

    fn catch_up(&mut self, bench: &mut Workbench) {
        let billed = bench
            .playback
            .scene
            .clone()
            .filter(|scene| scene.ledger.is_some());
        if billed.as_ref().map(Arc::as_ptr) != self.scene.as_ref().map(Arc::as_ptr) {
            self.outcome = None;
            self.task = billed
                .as_deref()
                .and_then(|scene| start_comparing(bench, scene));
            self.scene = billed;
        }
        if let Some(outcome) = self.task.as_ref().and_then(Task::take_result) {
            self.outcome = Some(outcome);
        }
    }
}

fn start_comparing(bench: &Workbench, scene: &Scene) -> Option<Task<Comparison>> {
    let agent = bench
        .agent
        .clone()
        .filter(|_| !bench.playback.needs_permission)?;
    let today = Simulation {
        timeline: scene.timeline.clone(),
        ledger: scene.ledger.clone(),
        review: scene.review.clone(),
        outcomes: scene.outcomes.clone(),
    };
    let mut options = bench.options.clone();
    options.run_code = bench.runs_code();
    let terms = Terms {
        hosts: bench.hosts.clone(),
        options,
        overrides: bench.overrides.clone(),
    };
    Some(Task::start(&bench.waker, move |_| {
        let mut base = Base::open(agent.folder(), BASE, terms.hosts.clone())?;
        Ok(compare_one(&mut base, &agent, today, &terms))
    }))
}

fn about_the_call(comparison: &Comparison) -> Vec<Passage<'static>> {
    let headline = format!("The whole call: {}", summary::headline(comparison, BASE));
    let style = if comparison.static_cache_lost || !comparison.is_complete() {
        theme::WARNING
    } else {
        theme::FAINT
    };
    let mut passages = vec![Passage::new(headline, theme::STRONG)];
    passages.extend(
        summary::remarks(comparison, BASE)
            .into_iter()
            .map(|remark| Passage::new(remark, style)),
    );
    passages
}

fn changes_at(comparison: &Comparison, step: usize) -> Vec<Passage<'static>> {
    let shows_here = |change: &&Change| {
        change
            .showings
            .iter()
            .any(|showing| showing.steps.contains(&step))
    };
    let (edits, shown): (Vec<_>, Vec<_>) = comparison.changes.iter().partition(|one| one.is_edit());
    let (here, elsewhere): (Vec<_>, Vec<_>) = shown.into_iter().partition(shows_here);
    let mut passages = Vec::new();
    for change in &here {
        passages.extend([Passage::default(), heading(change)]);
        passages.extend(marked(change));
    }
    if here.is_empty() && comparison.is_complete() && comparison.status != Status::Added {
        let same = Passage::new("Nothing new differs at this step.", theme::FAINT);
        passages.extend([Passage::default(), same.after("✓ ", theme::GOOD)]);
    }
    if !elsewhere.is_empty() {
        passages.extend([
            Passage::default(),
            Passage::new("At other steps", theme::STRONG),
        ]);
    }
    for change in elsewhere {
        passages
            .push(heading(change).then(&format!("  in {}", change.steps_in_words()), theme::FAINT));
    }
    if !edits.is_empty() {
        let title = Passage::new("In the source, and traced to no step", theme::STRONG);
        passages.extend([Passage::default(), title]);
    }
    for edit in edits {
        passages.push(heading(edit));
        passages.extend(marked(edit));
    }
    passages
}

fn heading(change: &Change) -> Passage<'static> {
    let heading = Passage::default().then(change.topic.part(), theme::RESENT);
    match &change.source {
        Some(place) => heading.then(
            &format!("  {}:{}", words::shown_path(&place.file), place.line),
            theme::FAINT,
        ),
        None => heading,
    }
}

fn marked(change: &Change) -> Vec<Passage<'static>> {
    let mut passages = Vec::new();
    for line in marked_lines(change) {
        let style = match line.change {
            LineChange::Removed => theme::REMOVED,
            LineChange::Added => theme::ADDED,
            LineChange::Same => theme::FAINT,
        };
        let mut passage = Passage::new("", style).after(format!("{} ", line.sign()), style);
        for (text, is_changed) in &line.stretches {
            passage = passage.then(
                text,
                if *is_changed {
                    theme::CHANGED_WORDS
                } else {
                    style
                },
            );
        }
        passages.push(passage);
    }
    passages
}
