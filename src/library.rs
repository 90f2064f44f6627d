//! The library's whole public surface. It is a promise, so it stays small.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, Interpreters, on_a_deep_stack};
use crate::base::{Cancel, Problem};
use crate::files::agent::AgentFile;
use crate::files::trust::{self, Permission};
use crate::script::{BlockName, Channel, Medium, Opening, Script};
use crate::simulate::Simulator;
use crate::timeline::{Blocks, Part, page};

/// What a prompt is rendered for. The default is a new phone call.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Situation {
    opening: Opening,
    remembered: Vec<String>,
    node: bool,
    network: bool,
}

impl Situation {
    /// Lays one field over the agent's opening state.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.opening.state.insert(name.into(), value.into());
        self
    }

    /// Puts the call on this channel.
    pub fn channel(mut self, channel: Channel) -> Self {
        self.opening.channel = Some(channel);
        self
    }

    /// Sets the medium, which is otherwise voice on the phone and the web, and text on WhatsApp, SMS and email.
    pub fn medium(mut self, medium: Medium) -> Self {
        self.opening.medium = Some(medium);
        self
    }

    /// Adds a fact that memory has recalled.
    pub fn remembering(mut self, fact: impl Into<String>) -> Self {
        self.remembered.push(fact.into());
        self
    }

    /// Runs a TSX agent on Node, outside the sandbox, as `--node` does.
    pub fn on_node(mut self) -> Self {
        self.node = true;
        self
    }

    /// Gives Ruby, Python and Node code the network and the real keys, as `--network` does.
    pub fn with_network(mut self) -> Self {
        self.network = true;
        self
    }
}

/// Renders the prompt of the agent at a path, which is its file or its folder. No hook runs.
///
/// TSX and Stof run inside the calling process, in its time zone: they need no binary, and are not isolated. Ruby and
/// Python run in the interpreter that `CUTLINE_RUBY` or `CUTLINE_PYTHON` names, or else the usual one. A TSX
/// agent whose `cutline.toml` has `runtime = "node"` needs [`Situation::on_node`], or the user's stored answer.
///
/// # Errors
///
/// The agent does not load, its view fails, or it has no such field.
pub fn render(agent: impl AsRef<Path>, situation: &Situation) -> Result<Prompt, Error> {
    let error = |problem| Error(Box::new(problem));
    let agent = AgentFile::at(agent.as_ref()).map_err(error)?;
    if agent.runs_on_node()
        && !situation.node
        && trust::answer_for(&agent.root).map_err(error)? == Permission::NotAsked
    {
        let mut problem = trust::node_not_allowed(&agent);
        problem.message += " with `Situation::on_node`";
        return Err(error(problem));
    }
    let named = |variable| std::env::var_os(variable).map(Into::into);
    let interpreters = Interpreters {
        ruby: named("CUTLINE_RUBY"),
        python: named("CUTLINE_PYTHON"),
    };
    let script = Arc::new(Script {
        opening: situation.opening.clone(),
        ..Script::default()
    });
    let options = PlayOptions {
        remembered: situation.remembered.clone(),
        ..PlayOptions::default()
    };
    let simulation = on_a_deep_stack(|| {
        let hosts = HostOptions {
            interpreters,
            node: situation.node,
            network: situation.network,
            ..HostOptions::default()
        };
        let mut simulator = Simulator::new(hosts.apply_to(agent), hosts);
        simulator.simulate(script, &options, None, &Cancel::default())
    });
    let timeline = simulation.map_err(error)?.timeline;
    match timeline
        .last()
        .problems
        .iter()
        .find(|problem| problem.is_error())
    {
        Some(problem) => Err(error(problem.clone())),
        None => Ok(Prompt(timeline.last().blocks.clone())),
    }
}

/// A rendered prompt: `identity`, `knowledge`, `tools` and `view`.
#[derive(Clone, Debug)]
pub struct Prompt(Blocks);

/// One block of a [`Prompt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block<'p> {
    /// `identity`, `knowledge`, `tools` or `view`.
    pub name: &'static str,
    /// It may be empty.
    pub text: &'p str,
}

impl Prompt {
    /// One block's text, or `None` if no block has that name.
    pub fn block(&self, name: &str) -> Option<&str> {
        Some(self.0.text(name.parse::<BlockName>().ok()?))
    }

    /// The blocks before the history, in send order.
    pub fn static_blocks(&self) -> impl Iterator<Item = Block<'_>> {
        BlockName::STATIC.into_iter().map(|name| Block {
            name: name.into(),
            text: self.0.text(name),
        })
    }

    /// The static blocks that have text, joined by blank lines: the one text that a provider caches.
    pub fn instructions(&self) -> String {
        self.0.instructions()
    }

    /// Every block under its header, as `cutline prompt` prints it.
    pub fn page(&self) -> String {
        page::page(Part::COMPOSED, &self.0, &[])
    }
}

/// Why a prompt could not be rendered. It displays as `file:line: cause`.
#[derive(Clone, Debug)]
pub struct Error(Box<Problem>);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Error {}
