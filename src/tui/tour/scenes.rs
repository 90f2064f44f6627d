//! Plays the tour's scenes. Each is an ordinary agent and call, so every figure on a slide is the engine's.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use crate::base::Problem;
use crate::billing::{Layout, Ledger, Wishes};
use crate::call::PlayOptions;
use crate::check::Simulator;
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::embedded::{SAMPLES, TOUR, unpack};
use crate::host::{Cancel, HostOptions};
use crate::tui::scene::Scene;

#[derive(Deserialize)]
struct Programme {
    scenes: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    title: String,
    agent: PathBuf,
    call: PathBuf,
    model: String,
    layout: String,
    race: Option<ListedRace>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedRace {
    against: String,
    running: String,
    finished: String,
}

pub struct Chapter {
    pub title: String,
    pub scene: Scene,
    pub race: Option<Race>,
}

pub struct Race {
    pub rival: Ledger,
    /// The captions while it runs, and after.
    pub running: String,
    pub finished: String,
}

pub fn play(hosts: &HostOptions) -> Result<Vec<Chapter>, Problem> {
    // Not the unpacked samples: the user may have changed those, and the captions would no longer be true.
    let folder = tempfile::tempdir()
        .map_err(|error| Problem::usage(format!("cannot make a temporary folder: {error}")))?;
    unpack(&SAMPLES, folder.path())?;
    unpack(&TOUR, folder.path())?;
    let programme: Programme = toml::from_str(include_str!("../../../assets/tour/tour.toml"))
        .map_err(|error| Problem::usage(error.to_string()))?;
    let chapters = programme.scenes.into_iter().map(|listed| {
        let mut simulator = Simulator::new(
            AgentFile::at(&folder.path().join(listed.agent))?,
            hosts.clone(),
        );
        let script = Arc::new(CallFile::case(&folder.path().join(listed.call), 0)?);
        let options = PlayOptions {
            run_code: true,
            ..PlayOptions::default()
        };
        let mut simulate_in = |layout: &str| {
            let wishes = Wishes {
                model: Some(listed.model.clone()),
                layout: Some(Layout::named(layout)?),
                ..Wishes::default()
            };
            simulator.simulate(script.clone(), &options, Some(&wishes), &Cancel::default())
        };
        let scene = Scene::new(simulate_in(&listed.layout)?);
        let race = match listed.race {
            Some(race) => simulate_in(&race.against)?.ledger.map(|rival| Race {
                rival,
                running: race.running,
                finished: race.finished,
            }),
            None => None,
        };
        Ok(Chapter {
            title: listed.title,
            race,
            scene,
        })
    });
    chapters.collect()
}
