//! An agent's tools in a request: their definitions, and their lines in the `tools` block.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use super::ToolNames;
use crate::api::{Content, Element};
use crate::script::BlockName;
use crate::timeline::{Description, ElementList, Frame, Tool};

/// The names of the tools that are open.
type Open = Arc<[String]>;

/// Keeps what it has made, so that equal definitions and lines are the same `Arc` in every request.
pub struct Tools {
    agent: Arc<Description>,
    all: Arc<ElementList>,
    open_definitions: HashMap<Open, Arc<ElementList>>,
    /// The whole block, and what is left of it.
    open_lines: HashMap<Open, (Arc<str>, Arc<str>)>,
    pub has_met_a_closed_one: bool,
    pub has_cut_a_line: bool,
}

impl Tools {
    pub fn new(agent: Arc<Description>, names: Arc<ToolNames>) -> Tools {
        let all = agent.tools.iter().map(|tool| definition(tool, &names));
        Tools {
            all: ElementList::of(all),
            agent,
            open_definitions: HashMap::new(),
            open_lines: HashMap::new(),
            has_met_a_closed_one: false,
            has_cut_a_line: false,
        }
    }

    pub fn all_definitions(&self) -> Arc<ElementList> {
        self.all.clone()
    }

    pub fn open_definitions(&mut self, frame: &Frame) -> Arc<ElementList> {
        self.has_met_a_closed_one |= frame.open_tools.len() < self.agent.tools.len();
        let known = self.open_definitions.entry(frame.open_tools.clone());
        let definitions = known.or_insert_with(|| {
            let open: HashSet<&String> = frame.open_tools.iter().collect();
            let tools = self.agent.tools.iter().zip(&self.all.elements);
            let open = tools.filter(|(tool, _)| open.contains(&tool.name));
            ElementList::of(open.map(|(_, definition)| Element::clone(definition)))
        });
        definitions.clone()
    }

    /// The `tools` block without the entries of closed tools.
    pub fn open_lines(&mut self, frame: &Frame) -> Arc<str> {
        self.has_met_a_closed_one |= frame.open_tools.len() < self.agent.tools.len();
        let block = &frame.blocks[BlockName::Tools].text;
        if let Some((whole, left)) = self.open_lines.get(&frame.open_tools)
            && whole == block
        {
            return left.clone();
        }
        let left: Arc<str> = without_closed_tools(block, &self.agent, &frame.open_tools).into();
        self.has_cut_a_line |= left != *block;
        let made = (block.clone(), left.clone());
        self.open_lines.insert(frame.open_tools.clone(), made);
        left
    }
}

fn definition(tool: &Tool, names: &ToolNames) -> Element {
    let schema = if tool.schema.is_object() {
        tool.schema.clone()
    } else {
        json!({ "type": "object", "properties": {} })
    };
    Element::from(Content::Tool {
        name: names.sent(&tool.name),
        description: tool.description.clone(),
        schema,
    })
}

/// An entry is a line `- name: description`, and any further lines of that description.
fn without_closed_tools(block: &str, agent: &Description, open: &[String]) -> String {
    let open: HashSet<&String> = open.iter().collect();
    let by_name: HashMap<&str, &Tool> =
        agent.tools.iter().map(|tool| (&*tool.name, tool)).collect();
    let mut kept = Vec::new();
    // The closed tool whose entry the line is in.
    let mut closed: Option<&Tool> = None;
    for line in block.split('\n') {
        let name = line
            .strip_prefix("- ")
            .and_then(|entry| entry.split(':').next());
        closed = match name.and_then(|name| by_name.get(name.trim_end())) {
            Some(tool) if open.contains(&tool.name) => None,
            Some(tool) => Some(tool),
            None => closed.filter(|tool| tool.description.contains(line.trim())),
        };
        if closed.is_none() {
            kept.push(line);
        }
    }
    kept.join("\n")
}
