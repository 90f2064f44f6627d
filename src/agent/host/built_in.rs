//! The hosts that are written in Rust, and so are part of this binary.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Host;
use super::network::Network;
use super::node::{NodeApp, NodeEngine, Purpose};
use super::protocol::Fault;
use super::stof::StofHost;
use super::tsx::{PackageCache, Sandbox, TsxHost};
use crate::files::agent::{AgentFile, Language};

/// Which of the hosts inside the binary runs an agent.
#[derive(Clone, Debug, PartialEq)]
pub enum BuiltIn {
    Stof,
    TsxSandbox,
    /// Node starts in the project's root.
    TsxOnNode {
        root: PathBuf,
        has_network: bool,
    },
    AppOnNode {
        root: PathBuf,
        file: PathBuf,
        has_network: bool,
    },
}

impl BuiltIn {
    pub fn for_agent(agent: &AgentFile) -> Option<BuiltIn> {
        match agent.language {
            Language::Tsx if agent.app.is_some() => Some(BuiltIn::AppOnNode {
                root: agent.root.clone(),
                file: agent.file.clone(),
                has_network: agent.has_network,
            }),
            Language::Tsx if agent.runs_on_node() => Some(BuiltIn::TsxOnNode {
                root: agent.root.clone(),
                has_network: agent.has_network,
            }),
            Language::Tsx => Some(BuiltIn::TsxSandbox),
            Language::Stof => Some(BuiltIn::Stof),
            Language::Ruby | Language::Python => None,
        }
    }

    /// The words that name it on the command line of a child process.
    pub fn arguments(&self) -> Vec<OsString> {
        match self {
            BuiltIn::Stof => vec!["stof".into()],
            BuiltIn::TsxSandbox => vec!["tsx".into()],
            BuiltIn::TsxOnNode { root, has_network } => {
                vec!["tsx".into(), root.into(), has_network.to_string().into()]
            }
            BuiltIn::AppOnNode {
                root,
                file,
                has_network,
            } => {
                vec![
                    "app".into(),
                    root.into(),
                    file.into(),
                    has_network.to_string().into(),
                ]
            }
        }
    }

    pub fn from_arguments(mut words: impl Iterator<Item = OsString>) -> Option<BuiltIn> {
        match (words.next()?.to_str()?, words.next()) {
            ("stof", None) => Some(BuiltIn::Stof),
            ("tsx", None) => Some(BuiltIn::TsxSandbox),
            ("tsx", Some(root)) => Some(BuiltIn::TsxOnNode {
                root: root.into(),
                has_network: words.next()? == "true",
            }),
            ("app", Some(root)) => Some(BuiltIn::AppOnNode {
                root: root.into(),
                file: words.next()?.into(),
                has_network: words.next()? == "true",
            }),
            _ => None,
        }
    }

    /// Starts it in this process.
    pub fn start(&self, cache: PackageCache) -> Result<Box<dyn Host>, Fault> {
        Ok(match self {
            BuiltIn::Stof => Box::new(StofHost::default()),
            BuiltIn::TsxSandbox => Box::new(TsxHost::new(Sandbox::new(cache)?)),
            BuiltIn::TsxOnNode { root, has_network } => {
                let network = Network::new(*has_network);
                let node = NodeEngine::start(root, &network, Purpose::Pinecall)?;
                network.report_for(Box::new(TsxHost::new(node)))
            }
            BuiltIn::AppOnNode {
                root,
                file,
                has_network,
            } => {
                let network = Network::new(*has_network);
                network.report_for(Box::new(NodeApp::start(root, file, &network)?))
            }
        })
    }
}
