//! Finds a call that renders each line of a view, and the states that break it.
//!
//! `clues` reads the agent's text, and `infer` makes a `Shape` for each field from its type and the
//! clues. The fields and the call's own facts are the dimensions of a `Space`. `search` renders
//! candidates in that space through a `Renderer`, `rules` steers some of them to where an `[[always]]` rule
//! applies, and `shrink` makes each find small. `confirm` plays it as a call before it is reported, and `combine` joins the calls for saving.
//!
//! Nothing here knows a language, and nothing runs a hook or a tool unless `run_calls` asks for it.

mod aim;
mod clues;
mod combine;
mod confirm;
mod examples;
mod existing;
mod hangs;
mod infer;
mod numbers;
mod recipe;
mod renderer;
mod rules;
mod search;
mod shape;
mod shrink;
mod space;
mod worklist;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use self::aim::Aim;
use self::clues::Clues;
use self::confirm::DryRun;
use self::existing::ExistingCalls;
pub use self::recipe::Recipe;
use self::renderer::Renderer;
use self::rules::RuleAims;
use self::search::LineSearch;
use self::space::Space;
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, is_installed};
use crate::base::{Cancel, Place, Problem, limits, words};
use crate::files::agent::AgentFile;
use crate::files::project;
use crate::files::read::read_text;
use crate::review::CHECK_DATE;
use crate::script::{BlockName, Script};
use crate::simulate::Simulator;
use crate::timeline::{Text, Timeline};

pub const DEFAULT_TRIES: usize = 3000;

const SOURCE_ENDINGS: [&str; 11] = [
    "ts", "tsx", "mts", "js", "jsx", "mjs", "rb", "erb", "py", "jinja", "stof",
];

/// How far a search may go, and what it may run.
#[derive(Clone, Debug)]
pub struct ExploreOptions {
    /// The search stops once it has rendered this many candidates.
    pub tries: usize,
    /// Play the agent's own calls with their hooks and tools, to know which lines they render.
    pub run_calls: bool,
    pub knowledge: Option<PathBuf>,
}

/// What the search says as it goes.
#[derive(Clone, Debug)]
pub enum News {
    /// Every line of the view. It comes first.
    Lines(Vec<Place>),
    /// It replaces any earlier finding for the same line, and has a smaller call.
    Found(Box<FoundLine>),
    /// How many candidates have been rendered so far.
    Tried(usize),
}

/// A line, and the smallest call whose last step renders it.
#[derive(Clone, Debug)]
pub struct FoundLine {
    pub line: Place,
    pub recipe: Recipe,
    /// The block that the line is in, which is the view in any language but Stof, and its text.
    pub block: BlockName,
    pub text: Arc<Text>,
    /// One of the agent's own calls renders the line already.
    pub is_in_a_call: bool,
}

/// A state that makes the view fail, puts bad text in it or breaks a rule, with the smallest call that shows that.
#[derive(Clone, Debug)]
pub struct Breakage {
    pub problem: Problem,
    pub recipe: Recipe,
}

/// All that one search found.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    pub view_lines: usize,
    /// In the order of the source.
    pub findings: Vec<FoundLine>,
    /// The lines that neither a call nor the search rendered.
    pub unreached: Vec<Place>,
    pub breakages: Vec<Breakage>,
    /// The call files that could not be read, and so were left out.
    pub unread: Vec<Problem>,
    pub tries: usize,
    /// The agent's own calls have hooks or tools that were not run.
    pub has_skipped_code: bool,
}

impl Exploration {
    pub fn errors(&self) -> usize {
        let breakages = self.breakages.iter();
        breakages.filter(|one| one.problem.is_error()).count()
    }

    /// `2 warnings`, or `1 error and 2 warnings`.
    pub fn breakages_in_words(&self) -> String {
        let warnings = words::counted(self.breakages.len() - self.errors(), "warning");
        match self.errors() {
            0 => warnings,
            errors => format!("{} and {warnings}", words::counted(errors, "error")),
        }
    }
}

/// Searches the view of one agent.
pub struct Explorer {
    simulator: Simulator,
    hosts: HostOptions,
    options: ExploreOptions,
    only_rendering: PlayOptions,
}

impl Explorer {
    /// An explorer stays on the thread that made it.
    pub fn new(agent: AgentFile, hosts: HostOptions, options: ExploreOptions) -> Explorer {
        Explorer {
            simulator: Simulator::new(agent, hosts.clone()),
            hosts,
            only_rendering: PlayOptions {
                knowledge: options.knowledge.clone(),
                today: Some(CHECK_DATE),
                ..PlayOptions::default()
            },
            options,
        }
    }

    /// Searches, and tells of each finding as it is made. The problem is one that keeps the agent from
    /// loading. A search that is cancelled gives what it has found so far.
    pub fn explore(
        &mut self,
        cancel: &Cancel,
        tell: &mut dyn FnMut(News),
    ) -> Result<Exploration, Problem> {
        let empty_call = Arc::new(Script::default());
        let opened = self
            .simulator
            .simulate(empty_call, &self.only_rendering, None, cancel)?
            .timeline;
        let lines: BTreeSet<Place> = opened.agent.view_lines.iter().cloned().collect();
        tell(News::Lines(lines.iter().cloned().collect()));
        let mut unread = Vec::new();
        let existing = self.play_existing_calls(cancel, &mut unread)?;

        let agent = self.simulator.agent().clone();
        let mut renderer = Renderer::start(&agent, self.hosts.clone(), &opened, cancel)?;
        let derived = opened.agent.fields.iter().filter(|field| field.derived);
        let derived: Vec<&str> = derived.map(|field| field.name.as_str()).collect();
        let clues = clues_of(&opened, &existing, &derived);
        let space = Space::of(&opened, &renderer.field_types(), &clues);
        let aims = lines
            .iter()
            .map(|line| (line.clone(), Aim::at(line, &clues, &space, &derived)));
        let seeds = existing
            .states
            .iter()
            .map(|state| space.candidate_of(state));
        let rules = rule_aims(&opened, |line| Aim::at(line, &clues, &space, &derived));
        let mut search = LineSearch::new(&space, renderer, aims.collect(), rules, seeds.collect());

        let mut dry_run = DryRun::new(&mut self.simulator, &self.only_rendering, cancel);
        let mut findings = BTreeMap::new();
        let mut confirm = |line: Place, search: &mut LineSearch, tell: &mut dyn FnMut(News)| {
            if let Some(finding) = confirm::finding(&line, search, &mut dry_run, &existing, &opened)
            {
                tell(News::Found(Box::new(finding.clone())));
                findings.insert(line, finding);
            }
        };
        while search.renderer.tries() <= search.bound(self.options.tries) && !cancel.is_set() {
            let Some(improved) = search.advance() else {
                break;
            };
            for line in improved {
                if search.best[&line].is_clean {
                    confirm(line, &mut search, tell);
                }
            }
            tell(News::Tried(search.renderer.tries()));
        }
        // A line that has bad text beside it waits, in case a better candidate turns up.
        for (line, _) in search
            .best
            .clone()
            .into_iter()
            .filter(|(_, best)| !best.is_clean)
        {
            confirm(line, &mut search, tell);
        }

        let is_unreached =
            |line: &&Place| !findings.contains_key(line) && !existing.render(line, None);
        Ok(Exploration {
            view_lines: lines.len(),
            unreached: lines.iter().filter(is_unreached).cloned().collect(),
            breakages: confirm::breakages(&mut search, &mut dry_run, &opened),
            findings: findings.into_values().collect(),
            unread,
            tries: search.renderer.tries(),
            has_skipped_code: existing.has_skipped_code,
        })
    }

    /// As few calls as will render all of these findings' lines.
    pub fn fewest_calls(&mut self, findings: &[&FoundLine]) -> Vec<Script> {
        let never = Cancel::default();
        combine::fewest_calls(
            findings,
            &mut DryRun::new(&mut self.simulator, &self.only_rendering, &never),
        )
    }

    fn play_existing_calls(
        &mut self,
        cancel: &Cancel,
        unread: &mut Vec<Problem>,
    ) -> Result<ExistingCalls, Problem> {
        let options = PlayOptions {
            run_code: self.options.run_calls,
            ..self.only_rendering.clone()
        };
        let mut existing = ExistingCalls::default();
        for (_, script) in project::written_calls(self.simulator.agent()) {
            match script {
                Ok(script) => {
                    self.simulator.start_afresh();
                    let played =
                        self.simulator
                            .simulate(Arc::new(script), &options, None, cancel)?;
                    existing.add(&played.timeline, options.run_code);
                }
                Err(problem) => unread.push(problem),
            }
        }
        Ok(existing)
    }
}

fn rule_aims(opened: &Timeline, aim_at: impl Fn(&Place) -> Aim) -> RuleAims {
    let (rules, agent) = (&opened.config.always, &opened.agent);
    if rules.is_empty() {
        return RuleAims::default();
    }
    let tools = rules.iter().flat_map(|rule| &rule.closed_tools);
    let gates = tools.filter_map(|name| agent.tool(name)?.place());
    let lines = agent.view_lines.iter().cloned().chain(gates);
    RuleAims {
        conditions: rules.iter().map(|rule| rule.when.clone()).collect(),
        aims: lines.map(|line| aim_at(&line)).collect(),
    }
}

fn clues_of(opened: &Timeline, existing: &ExistingCalls, derived_fields: &[&str]) -> Clues {
    let is_own_source = |file: &&PathBuf| {
        let is_source = SOURCE_ENDINGS
            .iter()
            .any(|ending| file.extension() == Some(ending.as_ref()));
        is_source && !is_installed(file)
    };
    let of_the_view: BTreeSet<PathBuf> = opened
        .agent
        .view_lines
        .iter()
        .map(|line| line.file.to_path_buf())
        .collect();
    let others = opened
        .files
        .iter()
        .filter(is_own_source)
        .filter(|file| !of_the_view.contains(*file));
    let sources: Vec<(PathBuf, String)> = of_the_view
        .iter()
        .chain(others)
        .filter_map(|file| Some((file.clone(), read_text(file, limits::SOURCE).ok()?)))
        .collect();

    let mut clues = Clues::of(&sources);
    for (name, value) in opened.last().state.fields() {
        clues.learn(name, value);
    }
    for stage in opened.agent.tools.iter().flat_map(|tool| &tool.stages) {
        clues.learn("stage", &stage.as_str().into());
    }
    for (name, value) in opened.config.always.iter().flat_map(|rule| &rule.when) {
        clues.learn(name, value);
    }
    existing.teach(&mut clues);
    for field in derived_fields {
        clues.pass_down_constants_of(field);
    }
    clues
}
