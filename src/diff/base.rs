//! The agents as they were at a revision, and today's calls played on them.

use std::io;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use super::commit::Commit;
use super::mirror::Mirror;
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::base::{Cancel, Problem, words};
use crate::billing::Overrides;
use crate::files::agent::{AgentFile, FILE_NAMES};
use crate::files::project::may_hold_an_agent;
use crate::files::read::tidy_path;
use crate::simulate::{Simulation, Simulator};
use crate::timeline::Timeline;

/// The share of lines that a renamed agent's file keeps, which is git's own default.
const LEAST_ALIKE: f32 = 0.5;

/// The side of a comparison that is read from git.
pub struct Base {
    mirror: Mirror,
    hosts: HostOptions,
}

/// One agent of the base.
pub struct BaseAgent {
    /// Where its file was, as a path of today's checkout.
    pub file: PathBuf,
    /// The base has today's agent's rights, so that an old `cutline.toml` cannot take it out of the sandbox.
    today: AgentFile,
    simulator: Option<Simulator>,
}

impl Base {
    /// The revision of the repository that holds this folder.
    pub fn open(folder: &Path, revision: &str, hosts: HostOptions) -> Result<Base, Problem> {
        let mirror = Mirror::new(Commit::find(folder, revision)?).map_err(cannot_lay_out)?;
        Ok(Base { mirror, hosts })
    }

    /// The commit that is compared, if it is not the revision's own.
    pub fn merge_base(&self) -> Option<&str> {
        self.mirror.commit.merge_base.as_deref()
    }

    /// What this agent was then: in the same folder, or else under another name. `None` if it is new.
    pub fn counterpart(&mut self, today: &AgentFile) -> Option<BaseAgent> {
        let relative = today.file.strip_prefix(&self.mirror.commit.root).ok()?;
        let file = if self.mirror.commit.entry(relative).is_some() {
            today.file.clone()
        } else {
            self.agent_in(relative.parent()?)
                .or_else(|| self.renamed_to(today))?
        };
        Some(BaseAgent {
            file,
            today: today.clone(),
            simulator: None,
        })
    }

    /// The files of the base's agents whose folders hold none today.
    pub fn agents_gone(&self) -> Vec<PathBuf> {
        let folders = self
            .mirror
            .commit
            .folders()
            .filter(|folder| may_hold_an_agent(folder));
        let agents = folders.filter_map(|folder| self.agent_in(folder));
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
            .map(|page| self.mirror.path_of(&tidy_path(&page)));

        // The base mostly reads what today's agent does, and says so where it reads more.
        let mut files = today.files.clone();
        files.push(agent.file.clone());
        self.reach(&files)?;
        loop {
            let simulator = match &mut agent.simulator {
                Some(simulator) => simulator,
                none => none.insert(self.simulator_for(&agent.file, &agent.today)?),
            };
            simulator.run_nothing_but_replay(outcomes);
            let simulation = simulator.simulate(today.script.clone(), &options, overrides, cancel);
            let mut was_incomplete = self.reach(&simulator.files())?;
            if simulation.is_err() && !was_incomplete && !cancel.is_set() {
                // A failed import does not always say where it looked.
                was_incomplete = self.mirror.fill_all().map_err(cannot_lay_out)?;
            }
            if !was_incomplete {
                return simulation.map_err(|problem| self.named_as_today(problem));
            }
            agent.simulator = None;
        }
    }

    /// The agent with all of its files laid out, for calls of its own. Its tools run, with the rights that today's have.
    pub fn on_its_own(&mut self, agent: &BaseAgent) -> Result<AgentFile, Problem> {
        self.mirror.fill_all().map_err(cannot_lay_out)?;
        let mut file = self
            .simulator_for(&agent.file, &agent.today)?
            .agent()
            .clone();
        file.has_network = agent.today.has_network;
        Ok(file)
    }

    /// Where the base's version of one of today's files can be read. Nothing is there if it had none.
    pub fn version_of(&mut self, today: &Path) -> Result<PathBuf, Problem> {
        self.mirror.reach(today).map_err(cannot_lay_out)?;
        Ok(self.mirror.path_of(today))
    }

    /// Why the base's version of this file, of either side's, is not known.
    pub fn gap_at(&self, file: &Path) -> Option<String> {
        let today = self.mirror.today_of(file);
        self.mirror.gap_at(&today)
    }

    /// Whether git has no version of the file, so that both sides read today's.
    pub fn shares(&self, today: &Path) -> bool {
        let behind = self.mirror.path_of(today).canonicalize();
        behind.is_ok_and(|behind| behind.is_file() && self.mirror.today_of(&behind) == behind)
    }

    /// Files that the base read from the checkout although they have changed, as happens with a
    /// package that is installed by its absolute path.
    pub fn read_as_today(&mut self, timeline: &Timeline) -> Vec<PathBuf> {
        let mut files = timeline.files.clone();
        files.retain(|file| {
            self.mirror.today_of(file) == *file
                && self.version_of(file).is_ok_and(|then| differ(&then, file))
        });
        files
    }

    fn simulator_for(&self, file: &Path, today: &AgentFile) -> Result<Simulator, Problem> {
        let agent = AgentFile::at(&self.mirror.path_of(file))
            .map_err(|problem| self.named_as_today(problem))?;
        Ok(Simulator::new(
            agent.with_rights_of(today, |path| self.mirror.path_of(path)),
            self.hosts.clone(),
        ))
    }

    fn reach(&mut self, files: &[PathBuf]) -> Result<bool, Problem> {
        let mut has_changed = false;
        for file in files {
            has_changed |= self.mirror.reach(file).map_err(cannot_lay_out)?;
        }
        Ok(has_changed)
    }

    fn agent_in(&self, folder: &Path) -> Option<PathBuf> {
        let commit = &self.mirror.commit;
        let entries = commit.entries(folder)?;
        let name = FILE_NAMES
            .iter()
            .find(|name| entries.contains_key(std::ffi::OsStr::new(name)))?;
        Some(commit.root.join(folder).join(name))
    }

    fn renamed_to(&mut self, today: &AgentFile) -> Option<PathBuf> {
        let now = std::fs::read_to_string(&today.file).ok()?;
        let mut best = None;
        for file in self.agents_gone() {
            let relative = file.strip_prefix(&self.mirror.commit.root).ok()?;
            let then =
                String::from_utf8_lossy(&self.mirror.commit.read(relative).ok()?).into_owned();
            let likeness = TextDiff::from_lines(&then, &now).ratio();
            if likeness >= LEAST_ALIKE && best.as_ref().is_none_or(|(most, _)| likeness > *most) {
                best = Some((likeness, file));
            }
        }
        best.map(|(_, file)| file)
    }

    /// The temporary folder means nothing to the user.
    fn named_as_today(&self, mut problem: Problem) -> Problem {
        problem.file = problem.file.map(|file| self.mirror.today_of(&file));
        let top = self.mirror.path_of(Path::new(""));
        problem.message = problem.message.replace(&*top.to_string_lossy(), "/");
        problem
    }
}

impl BaseAgent {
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
