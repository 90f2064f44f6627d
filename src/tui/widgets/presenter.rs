//! A step for an audience: a caption, a large bar for each part of the prompt, and what it costs.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::text::Span;

use super::Passage;
use super::bill::{self, split_of, split_of_share};
use super::chrome::{self, take_bottom, take_top};
use crate::base::words::{cell, counted};
use crate::files::BlockName;
use crate::files::script::Kind;
use crate::prompt::diff::{Change, diff};
use crate::provider::{Ledger, Part, Totals};
use crate::tui::scene::Scene;
use crate::tui::theme;

const WIDEST: u16 = 124;
const TALLEST: u16 = 42;
const NAME_WIDTH: usize = 14;
const SENT_WIDTH: usize = 12;
const FIGURE_WIDTH: usize = 21;

const ABOVE_THE_CUT: [Part; 4] = [
    Part::Definitions,
    Part::Block(BlockName::Identity),
    Part::Block(BlockName::Knowledge),
    Part::Block(BlockName::Tools),
];
const BELOW_THE_CUT: [Part; 2] = [Part::History, Part::Block(BlockName::View)];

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
        let is_roomy = area.height >= 34;
        let gap = u16::from(is_roomy);
        let title = vec![Span::raw(" "), chrome::shown(self.title, theme::FOCUS)];
        chrome::row(
            buffer,
            take_top(&mut area, 1 + gap),
            title,
            vec![Span::styled(format!("{} ", self.position), theme::FAINT)],
        );
        let caption = self.caption.map_or_else(|| self.own_caption(), str::to_owned);
        chrome::prose(buffer, take_top(&mut area, 3).inner(Margin::new(1, 0)), &[Passage::new(caption, theme::STRONG)]);

        let Some(ledger) = &self.scene.ledger else { return };
        if let Some(rival) = self.rival {
            return self.race(buffer, area, [ledger, rival]);
        }
        self.scene.bill_rows(self.step).iter().for_each(|rows| rows.draw(buffer, &mut area));
        take_bottom(&mut area, gap);
        let bars = take_bottom(&mut area, if is_roomy { 21 } else { 10 });
        let inside = chrome::frame(buffer, area, &format!("Step {}", self.step), "", false);
        chrome::prose(buffer, inside.inner(Margin::new(1, 0)), &self.happenings());
        self.bars(buffer, bars, ledger, is_roomy);
    }

    fn own_caption(&self) -> String {
        let timeline = &self.scene.timeline;
        let reasons = BlockName::ALL
            .into_iter()
            .filter_map(|name| Some(format!("{name} ({})", timeline.why_resent(self.step, name)?)));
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
            .map_or(format!("{}/{}", frame.channel, frame.medium), |step| step.action.gist());
        let gist = if matches!(frame.kind, Kind::Caller | Kind::Agent) { format!("“{gist}”") } else { gist };
        let mut passages = vec![Passage::new(gist, theme::PLAIN).after(cell(frame.kind.into(), 9), theme::STRONG)];
        let now = frame.blocks.text(BlockName::View);
        let then = timeline.before(self.step).map_or("", |before| before.blocks.text(BlockName::View));
        let mut changes = diff(then, now);
        // On a small screen the lines that came matter more than those that went.
        changes.sort_by_key(|line| line.change != Change::Added);
        for line in changes {
            let (text, mark, style) = match line.change {
                Change::Added => (&now[line.range], "view   + ", theme::ADDED),
                Change::Removed => (&then[line.range], "view   - ", theme::REMOVED),
                Change::Same => continue,
            };
            passages.extend((!text.is_empty()).then(|| Passage::new(text, style).after(mark, style).clipped(true)));
        }
        passages
    }

    fn bars(&self, buffer: &mut Buffer, area: Rect, ledger: &Ledger, is_roomy: bool) {
        let entry = &ledger.steps[self.step];
        let frame = &self.scene.timeline.frames[self.step];
        let mut area = chrome::frame(buffer, area, "The prompt", "from its first word to its last", false)
            .inner(Margin::new(1, 0));
        let width = usize::from(area.width).saturating_sub(NAME_WIDTH + SENT_WIDTH + FIGURE_WIDTH);
        let longest =
            ABOVE_THE_CUT.iter().chain(&BELOW_THE_CUT).map(|part| entry.bill.share(*part).total()).max().unwrap_or(0);
        let bills = if entry.number.is_some() { "the provider bills" } else { "the provider would bill" };
        let heads = format!("{:NAME_WIDTH$}{:SENT_WIDTH$}{bills}", "", "app sends");
        chrome::row(buffer, take_top(&mut area, 1), vec![Span::styled(heads, theme::FAINT)], Vec::new());

        for part in ABOVE_THE_CUT.into_iter().chain(BELOW_THE_CUT) {
            if part == Part::History {
                let cut =
                    format!("╌╌ static above ╌╌ the cut ╌╌ history and view below {}", "╌".repeat(area.width.into()));
                chrome::row(
                    buffer,
                    take_top(&mut area, 1 + u16::from(is_roomy)),
                    vec![Span::styled(cut, theme::FOCUS.not_bold())],
                    Vec::new(),
                );
            }
            let share = entry.bill.share(part);
            let sent = match part {
                Part::Block(name) if frame.resent.contains(&name) => Span::styled(" RESENT ", theme::RESENT.reversed()),
                Part::Block(_) => Span::styled(" kept", theme::FAINT),
                Part::History if frame.added > 0 => Span::raw(format!(" +{}", counted(frame.added, "item"))),
                _ => Span::raw(""),
            };
            let split = split_of_share(share);
            let bar = bill::bar(split, (share.total() * width as u64).div_ceil(longest.max(1)) as usize);
            let price = bill::price_in_words(split);
            let rows = take_top(&mut area, if is_roomy { 3 } else { 1 });
            let fill = Span::raw(" ".repeat(SENT_WIDTH.saturating_sub(sent.width())));
            let left =
                [vec![Span::styled(cell(part.name(), NAME_WIDTH), theme::STRONG), sent, fill], bar.clone()].concat();
            chrome::row(
                buffer,
                rows,
                left,
                vec![Span::raw(format!("{} {price:12}", ledger.model.tokens(share.total())))],
            );
            if let Some(second) = rows.rows().nth(1) {
                chrome::row(
                    buffer,
                    second,
                    [vec![Span::raw(" ".repeat(NAME_WIDTH + SENT_WIDTH))], bar].concat(),
                    Vec::new(),
                );
            }
        }
    }

    /// What each layout has cost so far, over 1,000 calls.
    fn race(&self, buffer: &mut Buffer, mut area: Rect, ledgers: [&Ledger; 2]) {
        let so_far =
            ledgers.map(|ledger| Totals::of(ledger.steps[..=self.step].iter().filter_map(|entry| entry.request())));
        let dearest = ledgers.iter().filter_map(|ledger| ledger.totals.cost).fold(f64::MIN_POSITIVE, f64::max);
        let model = &ledgers[0].model;
        let per_thousand = |cost: Option<f64>| model.cost(cost.map(|cost| cost * 1000.0));
        let ratio =
            so_far[1].cost.zip(so_far[0].cost).filter(|(_, ours)| *ours > 0.0).map(|(theirs, ours)| theirs / ours);
        let verdict = ratio.map_or(String::new(), |ratio| {
            let (first, second) = (ledgers[0].layout, ledgers[1].layout);
            format!(
                "{second} costs {ratio:.1} times what {first} does. With no cache: {}.",
                per_thousand(so_far[0].cost_uncached)
            )
        });
        let terms = format!("{} · input only · each call starts cold", model.price_label());
        let ending = take_bottom(&mut area, 3).inner(Margin::new(1, 0));
        chrome::prose(buffer, ending, &[Passage::new(verdict, theme::STRONG), Passage::new(terms, theme::FAINT)]);

        let height = (area.height / 2).min(14);
        for (ledger, spent) in ledgers.into_iter().zip(so_far) {
            let lane = chrome::frame(
                buffer,
                take_top(&mut area, height),
                &ledger.layout.to_string(),
                ledger.layout.about(),
                false,
            );
            let mut lane = lane.inner(Margin::new(1, 0));
            let cost = vec![Span::styled(per_thousand(spent.cost), theme::STRONG), Span::raw(" per 1,000 calls")];
            chrome::row(
                buffer,
                take_top(&mut lane, 1),
                cost,
                vec![Span::styled(format!("after {}", counted(spent.requests, "request")), theme::FAINT)],
            );
            let latest = ledger.steps[..=self.step].iter().rev().find_map(|entry| entry.request());
            let tokens = take_bottom(&mut lane, 2);
            if let Some(latest) = latest {
                let legend = bill::legend(split_of(latest), model);
                let line = [vec![Span::styled("latest request", theme::FAINT)], legend].concat();
                chrome::row(buffer, tokens.rows().next_back().unwrap_or(tokens), line, Vec::new());
            }
            let length = (spent.cost.unwrap_or(0.0) / dearest * f64::from(lane.width)).ceil() as usize;
            for row in lane.rows() {
                chrome::row(buffer, row, vec![Span::styled("█".repeat(length), theme::FOCUS.not_bold())], Vec::new());
            }
        }
    }
}
