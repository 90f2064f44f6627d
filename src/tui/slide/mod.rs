//! A step for an audience: a caption, a large bar for each part of the prompt, and what it costs.

mod race;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::text::Span;

use crate::base::words::{cell, counted};
use crate::billing::{Bill, Ledger, Part, Share};
use crate::prompt::diff::{Change, diff};
use crate::script::{BlockName, Kind};
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::bill::{self, split_of_share};
use crate::tui::widgets::chrome::{self, take_bottom, take_top};

const WIDEST: u16 = 124;
const TALLEST: u16 = 44;
const NAME_WIDTH: usize = 14;
const SENT_WIDTH: usize = 12;
const FIGURE_WIDTH: usize = 21;

pub struct Slide<'s> {
    pub title: &'s str,
    pub position: String,
    pub caption: Option<&'s str>,
    pub scene: &'s Scene,
    pub step: usize,
    /// The same call in another layout, to race against.
    pub rival: Option<&'s Ledger>,
}

impl Slide<'_> {
    pub fn draw(&self, buffer: &mut Buffer, screen: Rect) {
        let mut area = screen.centered(Constraint::Max(WIDEST), Constraint::Max(TALLEST));
        let is_roomy = area.height >= 38;
        let gap = u16::from(is_roomy);
        let title = vec![Span::raw(" "), chrome::shown(self.title, theme::FOCUS)];
        chrome::row(
            buffer,
            take_top(&mut area, 1 + gap),
            title,
            vec![Span::styled(format!("{} ", self.position), theme::FAINT)],
        );
        let caption = self
            .caption
            .map_or_else(|| self.own_caption(), str::to_owned);
        chrome::prose(
            buffer,
            take_top(&mut area, 3).inner(Margin::new(1, 0)),
            &[Passage::new(caption, theme::STRONG)],
        );

        let Some(ledger) = &self.scene.ledger else {
            return;
        };
        if let Some(rival) = self.rival {
            return race::draw(buffer, area, [ledger, rival], self.step);
        }
        self.scene
            .bill_rows(self.step)
            .iter()
            .for_each(|rows| rows.draw(buffer, &mut area));
        take_bottom(&mut area, gap);
        let rows = bars_of(&ledger.steps[self.step].bill);
        let bars = take_bottom(
            &mut area,
            rows.len() as u16 * if is_roomy { 3 } else { 1 } + 4,
        );
        let inside = chrome::frame(buffer, area, &format!("Step {}", self.step), "", false);
        chrome::prose(buffer, inside.inner(Margin::new(1, 0)), &self.happenings());
        self.bars(buffer, bars, ledger, &rows, is_roomy);
    }

    fn own_caption(&self) -> String {
        let timeline = &self.scene.timeline;
        let reasons = BlockName::ALL.into_iter().filter_map(|name| {
            Some(format!(
                "{name} ({})",
                timeline.why_resent(self.step, name)?
            ))
        });
        match reasons.collect::<Vec<_>>() {
            _ if self.step == 0 => "The call opens, and the app sends each block once.".to_owned(),
            reasons if reasons.is_empty() => "The app resends nothing at this step.".to_owned(),
            reasons => format!("The app resends {}.", reasons.join(" and ")),
        }
    }

    /// What the step was, and how the view changed.
    fn happenings(&self) -> Vec<Passage<'_>> {
        let timeline = &self.scene.timeline;
        let frame = &timeline.frames[self.step];
        let gist = timeline
            .script
            .step(self.step)
            .map_or(format!("{}/{}", frame.channel, frame.medium), |step| {
                step.action.gist()
            });
        let gist = if matches!(frame.kind, Kind::Caller | Kind::Agent) {
            format!("“{gist}”")
        } else {
            gist
        };
        let mut passages =
            vec![Passage::new(gist, theme::PLAIN).after(cell(frame.kind.into(), 9), theme::STRONG)];
        let now = frame.blocks.text(BlockName::View);
        let then = timeline
            .before(self.step)
            .map_or("", |before| before.blocks.text(BlockName::View));
        let mut changes = diff(then, now);
        // On a small screen the lines that came matter more than those that went.
        changes.sort_by_key(|line| (line.change == Change::Same, line.change == Change::Removed));
        let gates = timeline
            .why_resent(self.step, BlockName::Tools)
            .filter(|_| self.step > 0);
        passages.extend(gates.map(|why| {
            Passage::new(why, theme::RESENT.not_bold()).after("tools    ", theme::STRONG)
        }));
        for line in changes {
            let (text, mark, style) = match line.change {
                Change::Added => (&now[line.range], "view   + ", theme::ADDED),
                Change::Removed => (&then[line.range], "view   - ", theme::REMOVED),
                Change::Same => (&now[line.range], "view     ", theme::FAINT),
            };
            passages.extend(
                (!text.is_empty())
                    .then(|| Passage::new(text, style).after(mark, style).clipped(true)),
            );
        }
        passages
    }

    fn bars(&self, buffer: &mut Buffer, area: Rect, ledger: &Ledger, rows: &[Bar], is_roomy: bool) {
        let frame = &self.scene.timeline.frames[self.step];
        let mut area = chrome::frame(
            buffer,
            area,
            "The prompt",
            "from its first word to its last",
            false,
        )
        .inner(Margin::new(1, 0));
        let width = usize::from(area.width).saturating_sub(NAME_WIDTH + SENT_WIDTH + FIGURE_WIDTH);
        let longest = rows
            .iter()
            .map(|bar| bar.share.total())
            .max()
            .unwrap_or(0)
            .max(1);
        let is_sent = ledger.steps[self.step].number.is_some();
        let bills = if is_sent {
            "the provider bills"
        } else {
            "the provider would bill"
        };
        let heads = format!("{:NAME_WIDTH$}{:SENT_WIDTH$}{bills}", "", " the app");
        chrome::row(
            buffer,
            take_top(&mut area, 1),
            vec![Span::styled(heads, theme::FAINT)],
            Vec::new(),
        );

        let cut = rows
            .iter()
            .position(|bar| bar.is_hidden || bar.share.part == Part::History);
        for (index, Bar { share, is_hidden }) in rows.iter().enumerate() {
            if Some(index) == cut {
                let line = Span::styled(
                    format!("{:╌^1$}", " the cut ", area.width.into()),
                    theme::FOCUS.not_bold(),
                );
                chrome::row(
                    buffer,
                    take_top(&mut area, 1 + u16::from(is_roomy)),
                    vec![line],
                    Vec::new(),
                );
            }
            let sent = match share.part {
                Part::Block(name) if frame.resent.contains(&name) => {
                    Span::styled(" RESENT ", theme::RESENT.reversed())
                }
                Part::Block(_) => Span::styled(" kept", theme::FAINT),
                Part::History if !frame.added.is_empty() => {
                    Span::raw(format!(" +{}", counted(frame.added.len(), "item")))
                }
                _ => Span::raw(""),
            };
            let name = match is_hidden {
                true => Span::styled(
                    cell("provider's own text", NAME_WIDTH + SENT_WIDTH),
                    theme::FAINT,
                ),
                false => Span::styled(cell(share.part.name(), NAME_WIDTH), theme::STRONG),
            };
            let fill = Span::raw(
                " ".repeat((NAME_WIDTH + SENT_WIDTH).saturating_sub(name.width() + sent.width())),
            );
            let split = split_of_share(*share);
            let bar = bill::bar(
                split,
                (share.total() * width as u64).div_ceil(longest) as usize,
            );
            let figure = format!(
                "{} {:12}",
                ledger.model.tokens(share.total()),
                bill::price_in_words(split)
            );
            let place = take_top(&mut area, if is_roomy { 3 } else { 1 });
            chrome::row(
                buffer,
                place,
                [vec![name, sent, fill], bar.clone()].concat(),
                vec![Span::raw(figure)],
            );
            if let Some(second) = place.rows().nth(1) {
                let indent = Span::raw(" ".repeat(NAME_WIDTH + SENT_WIDTH));
                chrome::row(buffer, second, [vec![indent], bar].concat(), Vec::new());
            }
        }
    }
}

struct Bar {
    share: Share,
    /// What the provider adds after the system text to explain the tools.
    is_hidden: bool,
}

/// Each part once, in the provider's order. An empty history keeps its row, so that the rows stay put.
fn bars_of(bill: &Bill) -> Vec<Bar> {
    let mut bars: Vec<Bar> = Vec::new();
    for (index, share) in bill.shares().enumerate() {
        if share.part == Part::Definitions {
            bars.push(Bar {
                share: *share,
                is_hidden: index > 0,
            });
        } else if bars.iter().all(|bar| bar.share.part != share.part) {
            bars.push(Bar {
                share: bill.share(share.part),
                is_hidden: false,
            });
        }
    }
    if bars.iter().all(|bar| bar.share.part != Part::History) {
        let ends_in_view = bars
            .last()
            .is_some_and(|bar| bar.share.part == Part::Block(BlockName::View));
        bars.insert(
            bars.len() - usize::from(ends_in_view),
            Bar {
                share: bill.share(Part::History),
                is_hidden: false,
            },
        );
    }
    bars
}
