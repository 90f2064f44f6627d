//! Plays calls on one agent, and keeps between plays only what makes the next one quick or safe.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::civil::Date;

use super::Timeline;
use super::play::Play;
use super::recording::{Code, Recording, is_output};
use super::session::Session;
use crate::base::{Problem, Rule};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::host::protocol::{CallFacts, Load};
use crate::host::{Cancel, HostOptions, Launcher};
use crate::prompt::{Composer, Knowledge};
use crate::script::Script;

#[derive(Clone, Debug, Default)]
pub struct PlayOptions {
    /// Run hooks and tool bodies.
    pub run_code: bool,
    /// Render each new state a second time, to find a view that reads the clock or chance.
    pub probe: bool,
    /// Render each step for every channel too.
    pub every_channel: bool,
    pub knowledge: Option<PathBuf>,
    /// Facts that the agent remembers from the start. They are not in the history.
    pub remembered: Vec<String>,
    /// The date of a call that names none. The default is the real one.
    pub today: Option<Date>,
}

pub struct Played {
    /// The problem is one that stopped the call from opening at all.
    pub outcome: Result<(Timeline, Config), Problem>,
    /// Every file that was read or looked for. A change to any may change the outcome.
    pub files: Vec<PathBuf>,
}

pub struct Player {
    launcher: Launcher,
    recording: Option<Recording>,
}

impl Player {
    pub fn new(agent: AgentFile, options: HostOptions) -> Player {
        let mut launcher = Launcher::new(agent, options);
        launcher.warm_up();
        Player {
            launcher,
            recording: None,
        }
    }

    pub fn agent(&self) -> &AgentFile {
        &self.launcher.agent
    }

    pub fn warm_up(&mut self) {
        self.launcher.warm_up();
    }

    /// Lets the next play run every hook and tool again.
    pub fn forget_recording(&mut self) {
        self.recording = None;
    }

    pub fn play(&mut self, script: Arc<Script>, options: &PlayOptions, cancel: &Cancel) -> Played {
        let mut files = Config::candidates(self.agent().folder());
        files.push(self.agent().file.clone());
        let mut outcome = Config::nearest(self.agent().folder()).and_then(|config| {
            Ok((
                self.timeline(script, &config, options, cancel, &mut files)?,
                config,
            ))
        });
        files.sort();
        files.dedup();
        if let Ok((timeline, _)) = &mut outcome {
            timeline.files.clone_from(&files);
        }
        Played { outcome, files }
    }

    fn timeline(
        &mut self,
        script: Arc<Script>,
        config: &Config,
        options: &PlayOptions,
        cancel: &Cancel,
        files: &mut Vec<PathBuf>,
    ) -> Result<Timeline, Problem> {
        let agent = self.agent().clone();
        let records = options.run_code && !agent.is_sandboxed();
        let code = records.then(|| Code::read_before_loading(&agent, self.recording.as_ref()));
        let load = load_request(
            &agent,
            &script,
            options,
            self.launcher.options.timeout.as_secs_f64(),
        );
        let today = load.call.today;

        // A play that may be writing to real systems is seen through, so that its record is whole.
        let mut session = Session::new(
            &mut self.launcher,
            load,
            if records {
                Cancel::default()
            } else {
                cancel.clone()
            },
        );
        let started = SystemTime::now();
        let note_inputs = |session: &mut Session, files: &mut Vec<PathBuf>| {
            session
                .files
                .retain(|file| agent.is_sandboxed() || !is_output(file, &agent, started));
            files.extend(session.files.iter().chain(&session.views).cloned());
        };
        let loaded = session.load();
        let (description, state) = loaded.map_err(|fault| {
            note_inputs(&mut session, files);
            let printed = session.last_words();
            let problem = fault.into_problem(Rule::LoadFailed);
            let problem = Problem {
                hint: problem.hint.clone().or(printed),
                ..problem
            };
            if problem.file.is_some() {
                problem
            } else {
                problem.at(&agent.file, None)
            }
        })?;
        let declared = description.knowledge.as_ref();
        let knowledge = Knowledge::find(
            &agent,
            options.knowledge.as_deref(),
            config,
            declared,
            files,
        )
        .inspect_err(|_| note_inputs(&mut session, files))?;
        session.problems.extend(knowledge.note);

        let reusable = code.as_ref().zip(self.recording.as_ref());
        if let Some((_, recording)) =
            reusable.filter(|(code, recording)| recording.serves(code, &script, &description))
        {
            session.replay(recording.outcomes.clone(), cancel.clone());
        }
        let composer = Composer::new(
            &description,
            &config.wording,
            knowledge.page,
            agent.language.writes_static_blocks(),
        );
        let timeline = Timeline {
            agent: Arc::new(description),
            script,
            today,
            ..Timeline::default()
        };
        let timeline = Play::new(&mut session, &agent, timeline, composer, options).run(state);

        note_inputs(&mut session, files);
        if let (Some(code), Some(outcomes)) = (code, session.take_recorded()) {
            self.recording = Some(Recording::new(
                code,
                &agent,
                &session.files,
                &timeline,
                outcomes,
            ));
        }
        Ok(timeline)
    }
}

fn load_request(agent: &AgentFile, script: &Script, options: &PlayOptions, timeout: f64) -> Load {
    let opening = &script.opening;
    let (channel, medium) = opening.channel_and_medium();
    let real_date = || {
        jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date()
    };
    let call = CallFacts {
        channel,
        medium,
        from: opening.from.clone(),
        contact: opening.contact.clone(),
        metadata: opening.metadata.clone(),
        shared: opening.shared.clone(),
        today: opening.today.or(options.today).unwrap_or_else(real_date),
        resumed: opening.resumed,
    };
    Load {
        file: agent.file.clone(),
        root: agent.root.clone(),
        slug: agent.slug.clone(),
        timeout,
        call,
    }
}
