//! The agents as they were at a revision, and today's calls played on them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use similar::TextDiff;

use super::commit::Commit;
use super::mirror::Mirror;
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::base::{Cancel, Problem, lock, words};
use crate::billing::Overrides;
use crate::files::agent::{AgentFile, FILE_NAMES};
use crate::files::project::may_hold_an_agent;
use crate::files::read::tidy_path;
use crate::simulate::{Simulation, Simulator};
use crate::timeline::Timeline;

/// The share of lines that a renamed agent's file keeps, which is git's own default.
const LEAST_ALIKE: f32 = 0.5;

/// The side of a comparison that is read from git. Clones share its files, so that each thread can play on one.
#[derive(Clone)]
pub struct Base {
    mirror: Arc<Mutex<Mirror>>,
    merge_base: Option<String>,
    hosts: HostOptions,
}

/// One agent of the base.
pub struct BaseAgent {
    /// Where its file was, as a path of today's checkout.
    pub file: PathBuf,
    /// The base has today's agent's rights, so that an old `cutline.toml` cannot take it out of the sandbox.
    today: AgentFile,
    simulator: Option<Simulator>,
    /// The mirror's count of corrections when the simulator was made.
    corrections: u64,
}

impl Base {
    /// The revision of the repository that holds this folder.
    pub fn open(folder: &Path, revision: &str, hosts: HostOptions) -> Result<Base, Problem> {
        let mirror = Mirror::new(Commit::find(folder, revision)?).map_err(cannot_lay_out)?;
        Ok(Base {
            merge_base: mirror.commit.merge_base.clone(),
            mirror: Arc::new(Mutex::new(mirror)),
            hosts,
        })
    }

    /// It must be let go before it is asked for again.
    fn mirror(&self) -> MutexGuard<'_, Mirror> {
        lock(&self.mirror)
    }

    /// The commit that is compared, if it is not the revision's own.
    pub fn merge_base(&self) -> Option<&str> {
        self.merge_base.as_deref()
    }

    /// What this agent was then: in the same folder, or else under another name. `None` if it is new.
    pub fn counterpart(&mut self, today: &AgentFile) -> Option<BaseAgent> {
        let relative = today.file.strip_prefix(&self.mirror().commit.root).ok()?;
        let is_in_place = self.mirror().commit.entry(relative).is_some();
        let file = if is_in_place {
            today.file.clone()
        } else {
            let beside = agent_in(&self.mirror().commit, relative.parent()?);
            beside.or_else(|| self.renamed_to(today))?
        };
        Some(BaseAgent::new(file, today))
    }

    /// The files of the base's agents whose folders hold none today.
    pub fn agents_gone(&self) -> Vec<PathBuf> {
        let commit = &self.mirror().commit;
        let folders = commit.folders().filter(|folder| may_hold_an_agent(folder));
        let agents = folders.filter_map(|folder| agent_in(commit, folder));
        agents
            .filter(|file| file.parent().and_then(AgentFile::in_folder).is_none())
            .collect()
    }

    /// Plays today's call. Outside the sandbox no hook and no tool runs: the base is
    /// given the states that they left today.
    pub fn simulate(
        &mut self,
        agent: &mut BaseAgent,
        today: &Simulation,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
        cancel: &Cancel,
    ) -> Result<Simulation, Problem> {
        let (outcomes, today) = (&today.outcomes, &today.timeline);
        let mut options = options.clone();
        options.probe = false;
        options.today = Some(today.today);
        options.knowledge = options
            .knowledge
            .map(|page| self.mirror().path_of(&tidy_path(&page)));

        // The base mostly reads what today's agent does, and says so where it reads more.
        let mut files = today.files.clone();
        files.push(agent.file.clone());
        self.reach(&files)?;
        loop {
            let corrections = self.mirror().corrections;
            if std::mem::replace(&mut agent.corrections, corrections) != corrections {
                agent.simulator = None;
            }
            let simulator = match &mut agent.simulator {
                Some(simulator) => simulator,
                none => none.insert(self.simulator_for(&agent.file, &agent.today)?),
            };
            simulator.run_nothing_but_replay(outcomes);
            let simulation = simulator.simulate(today.script.clone(), &options, overrides, cancel);
            self.reach(&simulator.files())?;
            let was_complete = || self.mirror().corrections == corrections;
            if simulation.is_err() && was_complete() && !cancel.is_set() {
                // A failed import does not always say where it looked.
                self.mirror().fill_all().map_err(cannot_lay_out)?;
            }
            if was_complete() {
                return simulation.map_err(|problem| self.named_as_today(problem));
            }
        }
    }

    /// The agent with all of its files laid out, for calls of its own. Its tools run, with the rights that today's have.
    pub fn on_its_own(&mut self, agent: &BaseAgent) -> Result<AgentFile, Problem> {
        self.mirror().fill_all().map_err(cannot_lay_out)?;
        let mut file = self
            .simulator_for(&agent.file, &agent.today)?
            .agent()
            .clone();
        file.has_network = agent.today.has_network;
        Ok(file)
    }

    /// Where the base's version of one of today's files can be read. Nothing is there if it had none.
    pub fn version_of(&mut self, today: &Path) -> Result<PathBuf, Problem> {
        self.mirror().reach(today).map_err(cannot_lay_out)?;
        Ok(self.mirror().path_of(today))
    }

    /// Why the base's version of this file, of either side's, is not known.
    pub fn gap_at(&self, file: &Path) -> Option<String> {
        let mirror = self.mirror();
        mirror.gap_at(&mirror.today_of(file))
    }

    /// Whether git has no version of the file, so that both sides read today's.
    pub fn shares(&self, today: &Path) -> bool {
        let behind = self.mirror().path_of(today).canonicalize();
        behind.is_ok_and(|behind| behind.is_file() && self.mirror().today_of(&behind) == behind)
    }

    /// Files that the base read from the checkout although they have changed, as happens with a
    /// package that is installed by its absolute path.
    pub fn read_as_today(&mut self, timeline: &Timeline) -> Vec<PathBuf> {
        let mut files = timeline.files.clone();
        files.retain(|file| {
            let is_todays = self.mirror().today_of(file) == *file;
            is_todays && self.version_of(file).is_ok_and(|then| differ(&then, file))
        });
        files
    }

    fn simulator_for(&self, file: &Path, today: &AgentFile) -> Result<Simulator, Problem> {
        let mirrored = self.mirror().path_of(file);
        let agent = AgentFile::at(&mirrored).map_err(|problem| self.named_as_today(problem))?;
        Ok(Simulator::new(
            agent.with_rights_of(today, |path| self.mirror().path_of(path)),
            self.hosts.clone(),
        ))
    }

    fn reach(&mut self, files: &[PathBuf]) -> Result<(), Problem> {
        let mut mirror = self.mirror();
        let reach = |file: &PathBuf| mirror.reach(file);
        files.iter().try_for_each(reach).map_err(cannot_lay_out)
    }

    fn renamed_to(&mut self, today: &AgentFile) -> Option<PathBuf> {
        let now = std::fs::read_to_string(&today.file).ok()?;
        let mut best = None;
        for file in self.agents_gone() {
            let relative = file.strip_prefix(&self.mirror().commit.root).ok()?;
            let then =
                String::from_utf8_lossy(&self.mirror().commit.read(relative).ok()?).into_owned();
            let likeness = TextDiff::from_lines(&then, &now).ratio();
            if likeness >= LEAST_ALIKE && best.as_ref().is_none_or(|(most, _)| likeness > *most) {
                best = Some((likeness, file));
            }
        }
        best.map(|(_, file)| file)
    }

    /// The temporary folder means nothing to the user.
    fn named_as_today(&self, mut problem: Problem) -> Problem {
        problem.file = problem.file.map(|file| self.mirror().today_of(&file));
        let top = self.mirror().path_of(Path::new(""));
        problem.message = problem.message.replace(&*top.to_string_lossy(), "/");
        problem
    }
}

fn agent_in(commit: &Commit, folder: &Path) -> Option<PathBuf> {
    let entries = commit.entries(folder)?;
    let name = FILE_NAMES
        .iter()
        .find(|name| entries.contains_key(std::ffi::OsStr::new(name)))?;
    Some(commit.root.join(folder).join(name))
}

impl BaseAgent {
    /// `file` is that of the counterpart of today's agent.
    pub fn new(file: PathBuf, today: &AgentFile) -> BaseAgent {
        BaseAgent {
            file,
            today: today.clone(),
            simulator: None,
            corrections: 0,
        }
    }

    pub fn slug(&self) -> String {
        slug_of(&self.file)
    }
}

pub fn slug_of(agent_file: &Path) -> String {
    let folder = agent_file.parent().and_then(Path::file_name);
    words::printable(&folder.unwrap_or_default().to_string_lossy()).into_owned()
}

/// Whether two files hold other bytes, or only one of them is there.
pub fn differ(one: &Path, other: &Path) -> bool {
    let size = |file: &Path| Some(file.metadata().ok().filter(|is| is.is_file())?.len());
    let is_same_file = || one.canonicalize().ok() == other.canonicalize().ok();
    let has_same_bytes = || std::fs::read(one).ok() == std::fs::read(other).ok();
    size(one) != size(other) || (size(one).is_some() && !is_same_file() && !has_same_bytes())
}

fn cannot_lay_out(error: io::Error) -> Problem {
    Problem::usage(format!(
        "cannot write the base's files to a temporary folder: {error}"
    ))
}
