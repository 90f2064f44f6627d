//! From a command's arguments to a played call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::CallArgs;
use crate::base::{Problem, words};
use crate::billing::{Counter, Terms, Wishes};
use crate::call::{Player, Timeline};
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::config::Config;
use crate::files::project::{self, CallRef};
use crate::files::read::tidy_path;
use crate::host::Cancel;

pub struct Opened {
    pub timeline: Timeline,
    pub terms: Terms,
    /// `agent · call`
    pub title: String,
}

/// The agent at the path, or the only one below it.
pub fn one_agent(path: &Path) -> Result<AgentFile, Problem> {
    if let Ok(agent) = AgentFile::at(path) {
        return Ok(agent);
    }
    let mut agents = project::agents_at(path)?;
    if agents.len() > 1 {
        let folders: Vec<_> = agents
            .iter()
            .take(8)
            .map(|agent| words::shown_path(agent.folder()))
            .collect();
        let several = Problem::bad_file(
            path,
            None,
            format!("there are {} agents below this folder", agents.len()),
        );
        return Err(several.hint(format!("name one: {}", folders.join(", "))));
    }
    Ok(agents.remove(0))
}

/// The file as given, or else the agent's own call of that name.
pub fn call_path(agent: &AgentFile, given: &Path) -> PathBuf {
    let is_named =
        |path: &PathBuf| path.ends_with(given) || path.with_extension("").ends_with(given);
    let own = || project::call_files(agent).into_iter().find(is_named);
    (!given.exists())
        .then(own)
        .flatten()
        .unwrap_or_else(|| tidy_path(given))
}

/// Plays a call that is about to be billed.
pub fn play(args: &CallArgs, wishes: &Wishes) -> Result<Opened, Problem> {
    std::thread::spawn(Counter::load_tokenizer);
    let agent = one_agent(&args.agent)?;
    // A wrong model is refused before any tool has run.
    let terms = Terms::new(wishes, &Config::nearest(agent.folder())?)?;
    let call = CallRef {
        path: call_path(&agent, &args.call),
        case: args.case,
    };
    let mut player = Player::new(agent, args.play.host_options());
    let script = CallFile::case(&call.path, call.case)?;
    let title = format!("{} · {}", player.agent().slug, call.name(Some(&script)));
    let (timeline, _) = player
        .play(
            Arc::new(script),
            &args.play.play_options(),
            &Cancel::default(),
        )
        .outcome?;
    Ok(Opened {
        timeline,
        terms,
        title,
    })
}
