//! The gallery's search, on its own thread, and what it has found so far.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;

use crate::base::{Place, Problem};
use crate::explore::{
    Breakage, DEFAULT_TRIES, Exploration, ExploreOptions, Explorer, FoundLine, News, Recipe,
};
use crate::tui::shell::Task;
use crate::tui::workbench::state::Workbench;

/// The count of tries is drawn again after this many more.
const TRIES_A_FRAME: usize = 50;

/// The states that `explore` has found for the gallery, and the task that finds them.
pub struct Exhibits {
    /// The agent, and how many saves there had been, when the search started.
    started_for: (PathBuf, u64),
    task: Task<Exploration>,
    news: mpsc::Receiver<News>,
    pub lines: Vec<Place>,
    pub findings: BTreeMap<Place, FoundLine>,
    pub tries: usize,
    pub outcome: Option<Result<Exploration, Problem>>,
}

/// One row of the list. The view's lines come first, and then the ways in which it breaks.
pub enum Exhibit<'e> {
    Shown(&'e FoundLine),
    NotShown(&'e Place),
    Broken(&'e Breakage),
}

impl Exhibits {
    pub fn search(bench: &Workbench) -> Option<Exhibits> {
        let agent = bench.agent.clone()?;
        let started_for = (agent.file.clone(), bench.playback.saves);
        let options = ExploreOptions {
            tries: DEFAULT_TRIES,
            run_calls: false,
            knowledge: bench.options.knowledge.clone(),
        };
        let (hosts, waker) = (bench.hosts.clone(), bench.waker.clone());
        let (sender, news) = mpsc::channel();
        let task = Task::start(&bench.waker, move |cancel| {
            let mut told_of = 0;
            Explorer::new(agent, hosts, options).explore(cancel, &mut |news| {
                match news {
                    News::Tried(tries) if tries < told_of + TRIES_A_FRAME => return,
                    News::Tried(tries) => told_of = tries,
                    _ => {}
                }
                // Nobody listens once the gallery has closed.
                let _ = sender.send(news);
                waker.wake();
            })
        });
        Some(Exhibits {
            started_for,
            task,
            news,
            lines: Vec::new(),
            findings: BTreeMap::new(),
            tries: 0,
            outcome: None,
        })
    }

    pub fn is_current(&self, bench: &Workbench) -> bool {
        let (file, saves) = &self.started_for;
        bench
            .agent
            .as_ref()
            .is_some_and(|agent| agent.file == *file)
            && bench.playback.saves == *saves
    }

    pub fn take_news(&mut self) {
        // The result is taken first, so that no news is left unread behind it.
        if let Some(outcome) = self.task.take_result() {
            self.outcome = Some(outcome);
        }
        for news in self.news.try_iter() {
            match news {
                News::Lines(lines) => self.lines = lines,
                News::Found(finding) => drop(self.findings.insert(finding.line.clone(), *finding)),
                News::Tried(tries) => self.tries = tries,
            }
        }
    }

    pub fn breakages(&self) -> &[Breakage] {
        match &self.outcome {
            Some(Ok(exploration)) => &exploration.breakages,
            _ => &[],
        }
    }

    pub fn len(&self) -> usize {
        self.lines.len() + self.breakages().len()
    }

    pub fn get(&self, index: usize) -> Option<Exhibit<'_>> {
        match self.lines.get(index) {
            Some(line) => Some(
                self.findings
                    .get(line)
                    .map_or(Exhibit::NotShown(line), Exhibit::Shown),
            ),
            None => self
                .breakages()
                .get(index - self.lines.len())
                .map(Exhibit::Broken),
        }
    }
}

impl<'e> Exhibit<'e> {
    pub fn recipe(&self) -> Option<&'e Recipe> {
        match self {
            Exhibit::Shown(finding) => Some(&finding.recipe),
            Exhibit::Broken(breakage) => Some(&breakage.recipe),
            Exhibit::NotShown(_) => None,
        }
    }

    pub fn place(&self) -> Option<Place> {
        match self {
            Exhibit::Shown(finding) => Some(finding.line.clone()),
            Exhibit::NotShown(line) => Some((*line).clone()),
            Exhibit::Broken(breakage) => breakage.problem.place(),
        }
    }
}
