//! Renders the prompt again during a play, and keeps the old view when that fails.
//!
//! Two kinds of render are extra, and leave no trace in the call: one with the clock moved on, which
//! finds a block that reads the time, and one for each channel, which the workbench can show.

use std::sync::Arc;

use super::Play;
use super::restored::Trust;
use crate::agent::call::cause::place_of_difference;
use crate::agent::host::protocol::{Answer, ChannelRules, Fault, FaultKind, HostBlocks, Render};
use crate::agent::prompt::Composer;
use crate::base::{Problem, Rule, limits};
use crate::script::{BlockName, Channel, Kind, Medium};
use crate::timeline::{Blocks, State};

/// Far enough on that the year, the month, the weekday, the part of the day and the minute all differ.
pub const LATER_SECONDS: f64 = ((403.0 * 24.0 + 9.0) * 60.0 + 37.0) * 60.0 + 11.0;

/// What a play remembers from one render to the next.
pub struct Renderer {
    composer: Composer,
    /// The last that the host sent. They still hold when a later render fails.
    channel_rules: ChannelRules,
    /// The state that the view last hung on, and its timeout.
    hung: Option<(State, Fault)>,
    /// `unstable-render` has been reported, and once is enough.
    is_unstable: bool,
}

impl Renderer {
    pub fn new(composer: Composer) -> Self {
        Renderer {
            composer,
            channel_rules: ChannelRules::Ours(true),
            hung: None,
            is_unstable: false,
        }
    }
}

impl Play {
    pub fn render(&mut self) {
        let answer = match self.renderer.hung.take() {
            // Only a turn has been added, so the view would hang again, and each try costs a timeout.
            Some((state, fault))
                if state == self.frame.state && self.frame.kind == Kind::Caller =>
            {
                fault.into()
            }
            _ => self.session.render(),
        };
        let (mut answer, is_fresh) = match self.hold_against_the_played(answer) {
            Trust::Fresh(answer) => (answer, true),
            Trust::Stale(answer) => (answer.unwrap_or_default(), false),
        };
        let to_keep = self.session.cache.is_some().then(|| answer.clone());
        self.take_all_but_blocks(&mut answer);
        let is_repeatable = answer.repeatable || self.session.has_lost_state;
        let rendered = blocks_of(answer);

        self.frame.stale = rendered.is_err() || !is_fresh;
        self.frame.blocks = self.renderer.composer.compose(
            &self.frame.blocks,
            rendered.as_ref().ok(),
            (self.frame.channel, self.frame.medium),
            &self.renderer.channel_rules,
        );
        match rendered {
            _ if !is_fresh => self.report(self.lost_state()),
            Ok(_) if is_repeatable => {}
            Ok(rendered) => self.check_stability(&rendered),
            Err(fault) => {
                if fault.kind == FaultKind::Timeout {
                    self.renderer.hung = Some((self.frame.state.clone(), fault.clone()));
                }
                self.report(self.render_problem(fault));
            }
        }
        if let Some(answer) = to_keep.filter(|_| !self.frame.stale) {
            self.keep_render(answer, self.renderer.is_unstable);
        }
        if self.options.every_channel {
            self.render_every_channel();
        }
    }

    /// What is the same as before keeps its allocation, which frames then share.
    fn take_all_but_blocks(&mut self, answer: &mut Answer) {
        if let Some(open) = answer.open_tools.take()
            && *open != *self.frame.open_tools
        {
            self.frame.open_tools = open.into();
        }
        if let Some(raw) = answer.raw.take()
            && self.frame.raw.as_deref() != Some(&raw)
        {
            self.frame.raw = Some(raw.into());
        }
        if let Some(rules) = answer.channel_rules.take() {
            self.renderer.channel_rules = rules;
        }
    }

    fn render_problem(&self, mut fault: Fault) -> Problem {
        fault.message = format!("the view failed: {}", fault.message);
        fault
            .into_problem(Rule::RenderFailed)
            .or_at(self.timeline.agent.view.as_ref())
    }

    /// Renders a new state once more, as if much later, and warns if the text differs.
    fn check_stability(&mut self, now: &HostBlocks) {
        let blocks = &self.frame.blocks;
        let was_checked = self.timeline.frames.back().is_some_and(|before| {
            let is_same = |name: BlockName| Arc::ptr_eq(&before.blocks[name], &blocks[name]);
            before.state == self.frame.state && BlockName::ALL.into_iter().all(is_same)
        });
        if !self.options.probe || self.renderer.is_unstable || was_checked {
            return;
        }
        let much_later = Render {
            later: Some(LATER_SECONDS),
            ..Render::default()
        };
        let mut answer = self.session.render_aside(much_later);
        let rules = answer.channel_rules.take();
        let rules = rules.as_ref().unwrap_or(&self.renderer.channel_rules);
        let Ok(later) = blocks_of(answer) else {
            return;
        };
        if later.texts().eq(now.texts()) && *rules == self.renderer.channel_rules {
            return;
        }
        let on = (self.frame.channel, self.frame.medium);
        let later = self
            .renderer
            .composer
            .compose(blocks, Some(&later), on, rules);
        for name in BlockName::ALL {
            if blocks[name].same_words(&later[name]) {
                continue;
            }
            self.renderer.is_unstable = true;
            let texts = [&*blocks[name], &*later[name]];
            let files = self.session.files.union(&self.session.views);
            let place = place_of_difference(name, texts, &self.agent.file, files);
            let problem = unstable(name.into())
                .or_at(place.as_ref())
                .or_at(self.timeline.agent.view.as_ref());
            self.session.problems.push(problem);
        }
    }

    fn render_every_channel(&mut self) {
        let before = self.frame.channels.take();
        let channels = std::array::from_fn(|index| {
            let (channel, medium, _) = Channel::EVERY[index];
            let last = before
                .as_ref()
                .and_then(|before| before[index].as_ref().ok());
            self.blocks_on(channel, medium, last)
        });
        self.frame.channels = match before {
            Some(before) if *before == channels => Some(before),
            _ => Some(Arc::new(channels)),
        };
    }

    /// `last` is what this channel had at the render before, to share texts with.
    fn blocks_on(
        &mut self,
        channel: Channel,
        medium: Medium,
        last: Option<&Blocks>,
    ) -> Result<Blocks, Problem> {
        if self.session.has_lost_state {
            return Err(self.lost_state());
        }
        let mut answer = self.session.render_aside(Render {
            channel: Some(channel),
            medium: Some(medium),
            later: None,
        });
        let rules = answer
            .channel_rules
            .take()
            .unwrap_or(ChannelRules::Ours(true));
        let rendered = blocks_of(answer).map_err(|fault| self.render_problem(fault))?;
        let last = last.unwrap_or(&self.frame.blocks);
        Ok(self
            .renderer
            .composer
            .compose(last, Some(&rendered), (channel, medium), &rules))
    }
}

/// The warning for a block, or for the definitions, that reads the clock or chance.
pub fn unstable(part: &str) -> Problem {
    if part == <&str>::from(BlockName::View) {
        let message = "the same state renders differently a second time, or at another time";
        return Problem::new(Rule::UnstableRender, message)
            .hint("read the clock or chance in a hook or a tool, and keep the value in the state");
    }
    let message =
        format!("`{part}` holds the clock or chance, and the cache is lost whenever that changes");
    Problem::new(Rule::UnstableRender, message)
        .hint("read it in a hook, keep the value in the state, and show that in the view")
}

fn blocks_of(answer: Answer) -> Result<HostBlocks, Fault> {
    if let Some(fault) = answer.error {
        return Err(fault);
    }
    let blocks = answer
        .blocks
        .ok_or_else(|| Fault::new("the host rendered nothing"))?;
    if blocks.texts().any(|text| text.len() > limits::BLOCK.bytes) {
        return Err(Fault::new(format!(
            "its text is {}",
            limits::BLOCK.refusal()
        )));
    }
    Ok(*blocks)
}
