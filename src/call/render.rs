//! Renders the prompt again, and keeps the old view when that fails.

use std::sync::Arc;

use super::State;
use super::play::Play;
use crate::base::{Problem, Rule, limits};
use crate::host::protocol::{Answer, ChannelRules, Fault, FaultKind, HostBlocks, Render};
use crate::prompt::{Blocks, Composer, Text};
use crate::script::{BlockName, Channel, Kind};

/// Far enough on that the year, the month, the weekday, the part of the day and the minute all differ.
const LATER_SECONDS: f64 = ((403.0 * 24.0 + 9.0) * 60.0 + 37.0) * 60.0 + 11.0;

pub struct Renderer {
    composer: Composer,
    channel_rules: ChannelRules,
    /// The state that the view last hung on. It would only hang again.
    hung: Option<(State, Fault)>,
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
        let hung = self
            .renderer
            .hung
            .as_ref()
            .filter(|(state, _)| *state == self.frame.state && self.frame.kind == Kind::Caller);
        let mut answer =
            hung.map_or_else(|| self.session.render(), |(_, fault)| fault.clone().into());
        if let Some(open) = answer
            .open_tools
            .take()
            .filter(|open| **open != *self.frame.open_tools)
        {
            self.frame.open_tools = open.into();
        }
        if let Some(rules) = answer.channel_rules.take() {
            self.renderer.channel_rules = rules;
        }
        if let Some(raw) = answer
            .raw
            .take()
            .filter(|raw| self.frame.raw.as_deref() != Some(raw))
        {
            self.frame.raw = Some(raw.into());
        }

        let is_repeatable = answer.repeatable;
        let rendered = blocks_of(answer);
        let Renderer {
            composer,
            channel_rules,
            ..
        } = &mut self.renderer;
        let on = (self.frame.channel, self.frame.medium);
        self.frame.blocks = composer.compose(
            &self.frame.blocks,
            rendered.as_ref().ok(),
            on,
            channel_rules,
        );
        self.frame.stale = rendered.is_err();
        self.renderer.hung = None;
        match rendered {
            Ok(_) if is_repeatable => {}
            Ok(rendered) => self.probe(&rendered),
            Err(fault) => {
                self.renderer.hung = (fault.kind == FaultKind::Timeout)
                    .then(|| (self.frame.state.clone(), fault.clone()));
                self.report(self.render_problem(fault));
            }
        }
        if self.options.every_channel {
            self.render_every_channel();
        }
    }

    fn render_problem(&self, fault: Fault) -> Problem {
        let message = format!("the view failed: {}", fault.message);
        Fault { message, ..fault }
            .into_problem(Rule::RenderFailed)
            .or_at(self.timeline.agent.view.as_ref())
    }

    fn probe(&mut self, now: &HostBlocks) {
        let view = self.frame.blocks[BlockName::View].clone();
        let is_news = self.timeline.frames.back().is_none_or(|before| {
            before.state != self.frame.state || !Arc::ptr_eq(&before.blocks[BlockName::View], &view)
        });
        if !self.options.probe || self.renderer.is_unstable || !is_news {
            return;
        }
        let Ok(later) = blocks_of(self.session.render_aside(Render {
            later: Some(LATER_SECONDS),
            ..Render::default()
        })) else {
            return;
        };
        if later.texts().eq(now.texts()) {
            return;
        }
        self.renderer.is_unstable = true;
        let later = Text::mapped(&later.view);
        let same = view
            .text
            .bytes()
            .zip(later.text.bytes())
            .take_while(|(a, b)| a == b)
            .count();
        let differing = [&*view, &later]
            .into_iter()
            .find_map(|text| text.span_at(same)?.place.as_ref());
        let problem = Problem::new(
            Rule::UnstableRender,
            "the same state renders differently a second time, or at another time",
        )
        .hint("read the clock or chance in a hook or a tool, and keep the value in the state");
        self.report(
            problem
                .or_at(differing)
                .or_at(self.timeline.agent.view.as_ref()),
        );
    }

    fn render_every_channel(&mut self) {
        let before = self.frame.channels.take();
        let mut index = 0;
        let channels = Channel::EVERY.map(|(channel, medium, _)| {
            let last = before
                .as_ref()
                .and_then(|before| before[index].as_ref().ok());
            index += 1;
            self.blocks_on(
                Render {
                    channel: Some(channel),
                    medium: Some(medium),
                    later: None,
                },
                last,
            )
        });
        self.frame.channels = Some(
            before
                .filter(|before| **before == channels)
                .unwrap_or(Arc::new(channels)),
        );
    }

    fn blocks_on(&mut self, render: Render, last: Option<&Blocks>) -> Result<Blocks, Problem> {
        let mut answer = self.session.render_aside(render);
        let rules = answer
            .channel_rules
            .take()
            .unwrap_or(ChannelRules::Ours(true));
        let rendered = blocks_of(answer).map_err(|fault| self.render_problem(fault))?;
        let on = (
            render.channel.unwrap_or_default(),
            render.medium.unwrap_or_default(),
        );
        Ok(self.renderer.composer.compose(
            last.unwrap_or(&self.frame.blocks),
            Some(&rendered),
            on,
            &rules,
        ))
    }
}

fn blocks_of(answer: Answer) -> Result<HostBlocks, Fault> {
    let blocks = match (answer.error, answer.blocks) {
        (None, Some(blocks)) => *blocks,
        (fault, _) => return Err(fault.unwrap_or(Fault::new("the host rendered nothing"))),
    };
    if blocks.texts().any(|text| text.len() > limits::BLOCK.bytes) {
        return Err(Fault::new(format!(
            "its text is {}",
            limits::BLOCK.refusal()
        )));
    }
    Ok(blocks)
}
