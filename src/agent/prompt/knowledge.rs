//! The page that an agent knows by heart.

use std::path::{Path, PathBuf};

use crate::base::{Problem, Rule, limits, words};
use crate::files::agent::AgentFile;
use crate::files::bounds::OUTSIDE;
use crate::files::config::Config;
use crate::files::read::{read_text, tidy_path};
use crate::timeline::DeclaredKnowledge;

/// The knowledge page's text, and the file that it came from.
#[derive(Default)]
pub struct Knowledge {
    pub page: String,
    /// `None` if there is no page, or the class holds its text.
    pub file: Option<PathBuf>,
    /// Why a page that the class declares was passed over.
    pub note: Option<Problem>,
}

impl Knowledge {
    /// Takes the first of the flag, `cutline.toml`, what the class declares, and `knowledge.md`.
    /// `looks_at` is told of each file that is tried, as one that appears later changes the outcome.
    pub fn find(
        agent: &AgentFile,
        flag: Option<&Path>,
        config: &Config,
        declared: Option<&DeclaredKnowledge>,
        looks_at: &mut dyn FnMut(&Path),
    ) -> Result<Knowledge, Problem> {
        let mut exists = |path: &Path| {
            looks_at(&tidy_path(path));
            path.is_file()
        };
        if let Some(path) = flag {
            exists(path);
            return Knowledge::read(path);
        }
        if let Some(setting) = &config.knowledge {
            if !exists(&setting.value) {
                let message = format!("there is no knowledge page at {}", setting.value.display());
                return Err(Problem::new(Rule::BadFile, message).or_at(Some(&setting.place)));
            }
            check_bounds(agent, &setting.value)
                .map_err(|problem| problem.or_at(Some(&setting.place)))?;
            return Knowledge::read(&setting.value);
        }
        if let Some(text) = declared.and_then(|declared| declared.text.as_deref()) {
            return Ok(Knowledge::of(text));
        }
        let mut note = None;
        if let Some(declared) = declared.and_then(|declared| declared.path.as_deref()) {
            for path in [agent.folder().join(declared), agent.root.join(declared)] {
                if exists(&path) {
                    check_bounds(agent, &path)
                        .map_err(|problem| problem.at(&agent.file, line_naming(agent, declared)))?;
                    return Knowledge::read(&path);
                }
            }
            let message = format!(
                "the class declares the knowledge page {}, and there is no such file",
                declared.display()
            );
            note = Some(Problem::bad_file(&agent.file, None, message).as_note());
        }
        let usual = agent.folder().join("knowledge.md");
        let knowledge = if exists(&usual) {
            check_bounds(agent, &usual).map_err(|problem| problem.at(&agent.file, None))?;
            Knowledge::read(&usual)?
        } else {
            Knowledge::default()
        };
        Ok(Knowledge { note, ..knowledge })
    }

    fn read(path: &Path) -> Result<Knowledge, Problem> {
        let text = read_text(path, limits::KNOWLEDGE)?;
        Ok(Knowledge {
            file: Some(tidy_path(path)),
            ..Knowledge::of(&text)
        })
    }

    fn of(text: &str) -> Knowledge {
        Knowledge {
            page: text.trim_end().trim_start_matches('\n').to_owned(),
            ..Knowledge::default()
        }
    }
}

fn check_bounds(agent: &AgentFile, page: &Path) -> Result<(), Problem> {
    if !agent.may_not_read(page) {
        return Ok(());
    }
    let page = words::shown_path(&tidy_path(page));
    let message = format!("the knowledge page {page} is not read: {OUTSIDE}");
    Err(Problem::new(Rule::BadFile, message)
        .hint("move it into the project, or name it yourself with --knowledge"))
}

fn line_naming(agent: &AgentFile, page: &Path) -> Option<u32> {
    let source = read_text(&agent.file, limits::SOURCE).ok()?;
    let page = page.to_str()?;
    let index = source.lines().position(|line| line.contains(page))?;
    Some(index as u32 + 1)
}
