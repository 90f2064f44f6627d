//! Draws the README's picture from a frame of the real binary: `cargo bench --bench picture`.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/pty/terminal.rs"]
mod terminal;

use std::fmt::Write;

use terminal::{Folder, RIGHT, Terminal};
use vt100::{Cell, Color};

const SIZE: (u16, u16) = (132, 36);
const CELL: (u16, u16) = (9, 19);
const MARGIN: u16 = 14;
const BACKGROUND: &str = "#12161d";
const PALETTE: [&str; 8] = [
    "#12161d", "#ff7b72", "#56d364", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd", "#dbe1e8",
];

fn main() {
    let folder = Folder::with_sample("vet-clinic");
    let mut terminal = Terminal::run(folder.command(&["vet-clinic"]), SIZE);
    terminal
        .shows("prices of")
        .shows("watching 5")
        .press(&RIGHT.repeat(8));
    let screen = terminal.wait_until("the channel switch", |screen| {
        screen.contents().contains("the channel note changed")
    });

    let (width, height) = (SIZE.0 * CELL.0 + 2 * MARGIN, SIZE.1 * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-size='15' \
         font-family='ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace'>\n\
         <rect width='100%' height='100%' rx='10' fill='{BACKGROUND}'/>\n"
    );
    for row in 0..SIZE.1 {
        let cells: Vec<_> = (0..SIZE.0)
            .filter_map(|column| screen.cell(row, column))
            .collect();
        let look = |cell: &Cell| {
            (
                cell.fgcolor(),
                cell.bold(),
                cell.dim(),
                cell.italic(),
                cell.inverse(),
                shape(cell).map(|_| cell.contents().to_owned()),
            )
        };
        let mut x = MARGIN;
        for run in cells.chunk_by(|one, next| look(one) == look(next)) {
            draw_run(&mut svg, run, x, MARGIN + row * CELL.1).unwrap();
            x += run.len() as u16 * CELL.0;
        }
    }
    std::fs::write("assets/workbench.svg", svg + "</svg>\n").unwrap();
}

enum Shape {
    /// With its opacity.
    Fill(f32),
    /// A path within one cell, and its thickness.
    Line(&'static str, u8),
}

/// Borders and bars are drawn, as no font's glyphs fill a cell exactly.
fn shape(cell: &Cell) -> Option<Shape> {
    Some(match cell.contents() {
        "█" => Shape::Fill(1.0),
        "▒" => Shape::Fill(0.7),
        "░" => Shape::Fill(0.45),
        "─" => Shape::Line("m0 9.5h9", 1),
        "│" => Shape::Line("m4.5 0v19", 1),
        "┃" => Shape::Line("m4.5 0v19", 3),
        "├" => Shape::Line("m4.5 0v19m0-9.5h4.5", 1),
        "┤" => Shape::Line("m4.5 0v19m0-9.5h-4.5", 1),
        "╭" => Shape::Line("m4.5 19v-5q0-4.5 4.5-4.5", 1),
        "╮" => Shape::Line("m4.5 19v-5q0-4.5-4.5-4.5", 1),
        "╰" => Shape::Line("m4.5 0v5q0 4.5 4.5 4.5", 1),
        "╯" => Shape::Line("m4.5 0v5q0 4.5-4.5 4.5", 1),
        _ => return None,
    })
}

fn draw_run(svg: &mut String, run: &[&Cell], x: u16, y: u16) -> std::fmt::Result {
    let first = run[0];
    let colour = if let Color::Idx(index) = first.fgcolor() {
        PALETTE[usize::from(index % 8)]
    } else {
        PALETTE[7]
    };
    let dim = if first.dim() { " opacity='.55'" } else { "" };
    let columns = (x..).step_by(CELL.0.into()).zip(run);
    let block = format!(
        "<rect x='{x}' y='{y}' width='{}' height='{}' fill='{colour}'",
        run.len() as u16 * CELL.0,
        CELL.1
    );
    match shape(first) {
        Some(Shape::Fill(opacity)) => {
            return writeln!(
                svg,
                "{block} opacity='{opacity}' shape-rendering='crispEdges'/>"
            );
        }
        Some(Shape::Line(path, thickness)) => {
            let path: String = columns.map(|(x, _)| format!("M{x} {y}{path}")).collect();
            return writeln!(
                svg,
                "<path d='{path}' fill='none' stroke='{colour}' stroke-width='{thickness}'{dim}/>"
            );
        }
        None if first.inverse() => writeln!(svg, "{block} rx='2'/>")?,
        None => {}
    }
    let letters = columns.filter(|(_, cell)| !cell.contents().trim().is_empty());
    let (places, text): (Vec<_>, String) = letters
        .map(|(x, cell)| (x.to_string(), cell.contents()))
        .unzip();
    if text.is_empty() {
        return Ok(());
    }
    let fill = if first.inverse() { BACKGROUND } else { colour };
    let bold = if first.bold() {
        " font-weight='bold'"
    } else {
        ""
    };
    let italic = if first.italic() {
        " font-style='italic'"
    } else {
        ""
    };
    let text = minijinja::HtmlEscape(&text);
    writeln!(
        svg,
        "<text x='{}' y='{}' fill='{fill}'{bold}{italic}{dim}>{text}</text>",
        places.join(" "),
        y + 14
    )
}
