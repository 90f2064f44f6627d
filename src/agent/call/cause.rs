//! Finds the author's line behind a static block. Hosts map few of these texts, so the source is searched for their words.

use std::path::{Path, PathBuf};

use crate::agent::host::is_installed;
use crate::base::diff::shared_start;
use crate::base::{Place, limits};
use crate::files::read::{line_at, read_text};
use crate::script::BlockName;
use crate::timeline::Text;

/// The most words of a phrase that is looked for. Any more would seldom lie in one literal.
const MOST_WORDS: usize = 6;
/// A shorter phrase would be found by chance.
const FEWEST_CHARACTERS: usize = 6;

/// The line that writes the first text in which two versions of a block differ. `files` are those that the agent read.
pub fn place_of_difference<'f>(
    name: BlockName,
    [ours, theirs]: [&Text; 2],
    agent_file: &'f Path,
    files: impl IntoIterator<Item = &'f PathBuf>,
) -> Option<Place> {
    let offset = shared_start(&ours.text, &theirs.text).len();
    if let Some(place) = ours.place_at(offset).or(theirs.place_at(offset)) {
        return Some(place.clone());
    }
    if name == BlockName::View {
        return None;
    }
    let others = files.into_iter().map(PathBuf::as_path);
    let sources: Vec<_> = std::iter::once(agent_file)
        .chain(others.filter(|file| *file != agent_file))
        .filter(|file| file.is_file() && !is_installed(file))
        .filter_map(|file| Some((file, read_text(file, limits::KNOWLEDGE).ok()?)))
        .collect();
    let only_place_of = |phrase: &String| {
        let mut found = sources.iter().flat_map(|(file, source)| {
            source.match_indices(phrase).map(|(start, _)| Place {
                file: (*file).into(),
                line: line_at(source, start),
            })
        });
        found.next().filter(|_| found.next().is_none())
    };
    let phrases = phrases_around(&ours.text, offset);
    let by_words = phrases.iter().find_map(only_place_of);
    by_words.or_else(|| declaration_of(name, agent_file))
}

/// The line of the agent's file that declares the block's text, or else the one that opens its class.
pub fn declaration_of(name: BlockName, agent_file: &Path) -> Option<Place> {
    let keywords: &[&str] = match name {
        BlockName::Identity => &["channelRules", "channel_rules", "doc", "class"],
        BlockName::Knowledge => &["knowledge", "class"],
        BlockName::Tools | BlockName::View => &["class"],
    };
    let source = read_text(agent_file, limits::KNOWLEDGE).ok()?;
    let line_with = |keyword: &&str| {
        source.lines().position(|line| {
            let is_aside = ["#", "//", "*", "import "]
                .iter()
                .any(|opening| line.trim_start().starts_with(opening));
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            !is_aside && words.any(|word| word == *keyword)
        })
    };
    Some(Place {
        file: agent_file.into(),
        line: keywords.iter().find_map(line_with)? as u32 + 1,
    })
}

/// The runs of words that lead up to the offset on its line, and those that follow it, the longest first.
fn phrases_around(text: &str, offset: usize) -> Vec<String> {
    let before = text[..offset].rsplit('\n').next().unwrap_or_default();
    let after = text[offset..].lines().next().unwrap_or_default();
    // The word at the offset is part of what differs.
    let mut before: Vec<_> = before.rsplit(' ').skip(1).take(MOST_WORDS).collect();
    before.reverse();
    let after: Vec<_> = after.split(' ').skip(1).take(MOST_WORDS).collect();
    let leading = (0..before.len()).map(|start| before[start..].join(" "));
    let following = (1..=after.len()).rev().map(|end| after[..end].join(" "));
    let phrases = leading.chain(following);
    phrases
        .filter(|phrase| phrase.len() >= FEWEST_CHARACTERS)
        .collect()
}
