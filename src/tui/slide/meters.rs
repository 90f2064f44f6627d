//! A few amounts as labelled bars on one scale. The bars grow thicker to fill their area.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::base::words::cell;
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, take_top};

/// One labelled bar on a slide.
pub struct CostMeter {
    pub label: String,
    pub amount: f64,
    /// The amount as it is read.
    pub figure: String,
    /// It is the one that the slide is about.
    pub stands_out: bool,
    /// Stands under the bar, where there is a gap.
    pub about: &'static str,
}

impl CostMeter {
    pub fn new(label: impl Into<String>, amount: f64, figure: String) -> CostMeter {
        CostMeter {
            label: label.into(),
            amount,
            figure,
            stands_out: false,
            about: "",
        }
    }

    pub fn standing_out(self) -> CostMeter {
        CostMeter {
            stands_out: true,
            ..self
        }
    }

    fn styles(&self) -> (Style, Style) {
        if self.stands_out {
            (theme::FOCUS, theme::FOCUS.not_bold())
        } else {
            (theme::PLAIN, theme::FAINT)
        }
    }
}

pub fn draw(buffer: &mut Buffer, mut area: Rect, meters: &[CostMeter]) {
    let widest = |text: fn(&CostMeter) -> &str| {
        meters
            .iter()
            .map(|meter| text(meter).width())
            .max()
            .unwrap_or(0)
    };
    let label_width = widest(|meter| &meter.label) + 2;
    let figure_width = widest(|meter| &meter.figure) + 2;
    let bar_width = usize::from(area.width).saturating_sub(label_width + figure_width);
    let most = meters
        .iter()
        .map(|meter| meter.amount)
        .fold(f64::MIN_POSITIVE, f64::max);
    // The last bar needs no gap after it, and the rows that are left over go above and below.
    let count = meters.len().max(1) as u16;
    let pitch = ((area.height + 1) / count).max(1);
    let left_over = (area.height + 1).saturating_sub(pitch * count);
    take_top(&mut area, left_over / 2);

    for meter in meters {
        let (text_style, bar_style) = meter.styles();
        let length = (meter.amount / most * bar_width as f64).ceil() as usize;
        let bar = Span::styled("█".repeat(length.min(bar_width)), bar_style);
        let mut rows = take_top(&mut area, pitch);
        let rows_under = if meter.about.is_empty() { 1 } else { 2 };
        let thickness = pitch.saturating_sub(rows_under).max(1);
        for (index, row) in take_top(&mut rows, thickness).rows().enumerate() {
            let (label, figure) = if index == 0 {
                (&*meter.label, &*meter.figure)
            } else {
                ("", "")
            };
            let label = Span::styled(cell(label, label_width), text_style);
            let figure = Span::styled(format!(" {figure}"), text_style.bold());
            chrome::row(buffer, row, vec![label, bar.clone(), figure], Vec::new());
        }
        if !meter.about.is_empty() {
            let about = format!("{:label_width$}{}", "", meter.about);
            chrome::row(
                buffer,
                rows,
                vec![Span::styled(about, theme::FAINT)],
                Vec::new(),
            );
        }
    }
}
