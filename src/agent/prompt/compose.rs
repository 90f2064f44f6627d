//! Puts the four blocks together from what a host rendered and what cutline writes.
//!
//! A host always renders the view. For TSX and Ruby, cutline writes `identity` and `tools` around what the agent
//! declares. Python's SDK and a Stof agent write those two themselves.

use std::sync::Arc;

use serde_json::Value;

use crate::agent::host::protocol::{ChannelRules, HostBlocks, Piece, Rendered};
use crate::files::config::Wording;
use crate::script::{BlockName, CHANNEL_RULES, Channel, Medium};
use crate::timeline::{Blocks, Description, Text, paragraphs};

const RULES: &str = include_str!("../../../assets/wording/rules.txt");
const PROTOCOLS: &str = include_str!("../../../assets/wording/protocols.txt");
const SPOKEN: &str = CHANNEL_RULES[0].1;
const WEB: &str = CHANNEL_RULES[1].1;
const WHATSAPP: &str = CHANNEL_RULES[2].1;
const SMS: &str = CHANNEL_RULES[3].1;
const EMAIL: &str = CHANNEL_RULES[4].1;

/// All that cutline itself may put in an identity.
pub const BUILT_IN_WORDING: [&str; 7] = [RULES, PROTOCOLS, SPOKEN, WEB, WHATSAPP, SMS, EMAIL];

/// Makes a frame's blocks, and keeps those that cutline writes for the whole call.
pub struct Composer {
    /// `None` where the host writes `identity` and `tools`.
    ours: Option<OurWording>,
    page: Arc<Text>,
    /// The host's last addition to the page, and the two together. A page is too long to join at every step.
    extended_page: Option<(Rendered, Arc<Text>)>,
}

/// The static blocks as cutline words them.
struct OurWording {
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
        let ours = (!host_writes_static).then(|| OurWording::new(agent, wording));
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
            let note = ours.channel_note(channel, medium, channel_rules);
            blocks.replace(
                BlockName::Identity,
                Text::plain(paragraphs(&[&ours.opening, &tagged("channel", note)])),
            );
            blocks[BlockName::Tools] = ours.tools.clone();
        }
        if let Some(rendered) = rendered {
            if let Some(identity) = &rendered.identity {
                blocks.replace(BlockName::Identity, Text::mapped(identity));
            }
            if let Some(tools) = &rendered.tools {
                blocks.replace(BlockName::Tools, Text::mapped(tools));
            }
            blocks.replace(BlockName::View, Text::mapped(&rendered.view));
            self.extend_page(
                rendered
                    .knowledge
                    .as_ref()
                    .filter(|addition| !addition.text.is_empty()),
            );
        }
        blocks[BlockName::Knowledge] = match &self.extended_page {
            Some((_, page_and_addition)) => page_and_addition.clone(),
            None => self.page.clone(),
        };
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

impl OurWording {
    fn new(agent: &Description, wording: &Wording) -> OurWording {
        let rules = tagged("rules", wording.rules.as_deref().unwrap_or(RULES));
        let protocols = tagged(
            "protocols",
            wording.protocols.as_deref().unwrap_or(PROTOCOLS),
        );
        let tools: Vec<_> = agent
            .tools
            .iter()
            .map(|tool| format!("- {}: {}", tool.name, tool.description))
            .collect();
        OurWording {
            opening: paragraphs(&[&agent.doc, &rules, &protocols]),
            tools: Arc::new(Text::plain(tagged("tools", &tools.join("\n")))),
            wording: wording.clone(),
        }
    }

    /// How to write where the call is: the agent's own note, else the project's wording, else cutline's.
    fn channel_note<'a>(
        &'a self,
        channel: Channel,
        medium: Medium,
        declared: &'a ChannelRules,
    ) -> &'a str {
        // As in Pinecall, a phone call gets the spoken note even when its medium is text.
        let (key, configured, built_in) = match (channel, medium) {
            (Channel::Whatsapp, _) => ("whatsapp", &self.wording.whatsapp, WHATSAPP),
            (Channel::Sms, _) => ("sms", &None, SMS),
            (Channel::Email, _) => ("email", &None, EMAIL),
            (Channel::Web, Medium::Text) => ("chat", &self.wording.web, WEB),
            _ => ("voice", &self.wording.spoken, SPOKEN),
        };
        let usual = configured.as_deref().unwrap_or(built_in);
        match declared {
            ChannelRules::Ours(true) => usual,
            ChannelRules::Ours(false) => "",
            ChannelRules::Own(note) => note,
            ChannelRules::ByChannel(notes) => match notes.get(key) {
                Some(Value::String(note)) => note,
                Some(Value::Bool(false)) => "",
                _ => usual,
            },
        }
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
