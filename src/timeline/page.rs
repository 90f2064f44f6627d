//! The whole prompt as one text, under its headers.

use super::{Blocks, Item, Part, Tool};

pub fn page(parts: impl IntoIterator<Item = Part>, blocks: &Blocks, history: &[Item]) -> String {
    let lines: Vec<_> = history.iter().map(history_line).collect();
    let mut sections = Vec::new();
    for part in parts {
        if !part.is_static() {
            sections.push(section("history", &lines.join("\n")));
        }
        sections.push(section(
            &format!("{part} ({})", part.region()),
            blocks.text(part),
        ));
    }
    sections.join("\n\n")
}

pub fn history_line(item: &Item) -> String {
    match item {
        Item::Summary { text } => text.clone(),
        _ => format!("{}: {}", item.label(), item.body()),
    }
}

fn section(header: &str, text: &str) -> String {
    format!("── {header} ──\n{text}").trim_end().to_owned()
}

/// Every tool, with whether it is open and what gates it, as Pinecall's `prompt` lists them.
pub fn machine(tools: &[Tool], open: &[String], stage: Option<&str>) -> String {
    let mut text = match stage {
        Some(stage) => format!("── tools ── stage: {stage}\n"),
        None => "── tools ──\n".to_owned(),
    };
    let width = tools
        .iter()
        .map(|tool| tool.name.chars().count())
        .max()
        .unwrap_or(0);
    for tool in tools {
        let is_open = open.contains(&tool.name);
        let mark = if is_open { '●' } else { '○' };
        text += &format!(
            "\n  {mark} {:width$}  {}",
            tool.name,
            gate(tool, is_open, stage)
        );
    }
    text
}

/// What must hold for the tool to be open, in words.
pub fn gate(tool: &Tool, is_open: bool, stage: Option<&str>) -> String {
    if tool.stages.is_empty() {
        return if tool.when { "when(state)" } else { "always" }.to_owned();
    }
    let mut text = tool.stages.join(" · ");
    let is_in_its_stage = tool.stages.iter().any(|own| Some(own.as_str()) == stage);
    if is_in_its_stage && !is_open {
        text += " · when(state) says no";
    }
    text
}
