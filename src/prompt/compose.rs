//! Puts the four blocks together from what a host rendered and what cutline writes.

use std::sync::Arc;

use super::{Blocks, Text};
use crate::files::config::Wording;
use crate::host::protocol::{ChannelRules, Description, HostBlocks, Piece, Rendered};
use crate::script::{BlockName, Channel, Medium};

pub struct Composer {
    /// `None` where the host writes `identity` and `tools`.
    ours: Option<Ours>,
    page: Arc<Text>,
    /// The host's last addition to the page, and the two together. A page is too long to join at every step.
    extended_page: Option<(Rendered, Arc<Text>)>,
}

struct Ours {
    /// The identity, up to the channel's note.
    opening: String,
    tools: Arc<Text>,
    wording: Wording,
}

impl Composer {
    pub fn new(
        agent: &Description,
        wording: &Wording,
        page: String,
        host_writes_static: bool,
    ) -> Composer {
        let ours = (!host_writes_static).then(|| {
            let rules = wording
                .rules
                .as_deref()
                .unwrap_or(include_str!("../../assets/wording/rules.txt"));
            let protocols = wording
                .protocols
                .as_deref()
                .unwrap_or(include_str!("../../assets/wording/protocols.txt"));
            let tools: Vec<_> = agent
                .tools
                .iter()
                .map(|tool| format!("- {}: {}", tool.name, tool.description))
                .collect();
            Ours {
                opening: paragraphs(&[
                    &agent.doc,
                    &tagged("rules", rules),
                    &tagged("protocols", protocols),
                ]),
                tools: Arc::new(Text::plain(tagged("tools", &tools.join("\n")))),
                wording: wording.clone(),
            }
        });
        Composer {
            ours,
            page: Arc::new(Text::plain(page)),
            extended_page: None,
        }
    }

    /// The blocks after a render. What did not change, or was not rendered, is shared with `before`.
    pub fn compose(
        &mut self,
        before: &Blocks,
        rendered: Option<&HostBlocks>,
        (channel, medium): (Channel, Medium),
        channel_rules: &ChannelRules,
    ) -> Blocks {
        let mut blocks = before.clone();
        if let Some(ours) = &self.ours {
            let note = match channel_rules {
                ChannelRules::Ours(true) => ours.channel_note(channel, medium),
                ChannelRules::Ours(false) => "",
                ChannelRules::Own(note) => note,
            };
            blocks.replace(
                BlockName::Identity,
                Text::plain(paragraphs(&[&ours.opening, &tagged("channel", note)])),
            );
            blocks[BlockName::Tools] = ours.tools.clone();
        }
        if let Some(rendered) = rendered {
            let own = [
                (BlockName::Identity, &rendered.identity),
                (BlockName::Tools, &rendered.tools),
            ];
            for (name, block) in own
                .into_iter()
                .filter_map(|(name, block)| Some((name, block.as_ref()?)))
            {
                blocks.replace(name, Text::mapped(block));
            }
            blocks.replace(BlockName::View, Text::mapped(&rendered.view));
            self.extend_page(
                rendered
                    .knowledge
                    .as_ref()
                    .filter(|addition| !addition.text.is_empty()),
            );
        }
        blocks[BlockName::Knowledge] = self
            .extended_page
            .as_ref()
            .map_or(&self.page, |(_, both)| both)
            .clone();
        blocks
    }

    fn extend_page(&mut self, addition: Option<&Rendered>) {
        if self.extended_page.as_ref().map(|(last, _)| last) == addition {
            return;
        }
        self.extended_page = addition.map(|addition| {
            let page = Piece {
                text: self.page.text.to_string(),
                ..Piece::default()
            };
            let text = paragraphs(&[&page.text, &addition.text]);
            let both = Rendered {
                text,
                pieces: [page]
                    .into_iter()
                    .chain(addition.pieces.iter().cloned())
                    .collect(),
            };
            (addition.clone(), Arc::new(Text::mapped(&both)))
        });
    }
}

impl Ours {
    fn channel_note(&self, channel: Channel, medium: Medium) -> &str {
        let (theirs, ours) = match (channel, medium) {
            (Channel::Whatsapp, _) => (
                &self.wording.whatsapp,
                include_str!("../../assets/wording/whatsapp.txt"),
            ),
            (Channel::Web, Medium::Text) => (
                &self.wording.web,
                include_str!("../../assets/wording/web.txt"),
            ),
            _ => (
                &self.wording.spoken,
                include_str!("../../assets/wording/spoken.txt"),
            ),
        };
        theirs.as_deref().unwrap_or(ours)
    }
}

/// Wording copied from a runtime may bring its own tags.
fn tagged(tag: &str, text: &str) -> String {
    let (text, opening) = (text.trim(), format!("<{tag}>"));
    if text.is_empty() || text.starts_with(&opening) {
        text.to_owned()
    } else {
        format!("{opening}\n{text}\n</{tag}>")
    }
}

fn paragraphs(texts: &[&str]) -> String {
    texts
        .iter()
        .filter(|text| !text.is_empty())
        .copied()
        .collect::<Vec<_>>()
        .join("\n\n")
}
