//! Finds the agent in a parsed document, with its view, tools and hooks.

use std::path::Path;

use serde_json::json;
use stof::model::{DataRef, Func, Graph, NodeRef, Prototype};
use stof::parser::info::Def;
use stof::runtime::{Type, Val};

use super::json::{data_fields, schema_of};
use super::run::place_of;
use crate::agent::host::protocol::Fault;
use crate::base::Object;
use crate::timeline::{Description, Field, Tool};

const HOOKS: [&str; 4] = ["call", "memory", "event", "end"];

/// The agent's object in a document, and its functions.
pub struct AgentOutline {
    pub node: NodeRef,
    pub render: DataRef,
    pub tools: Vec<ToolCode>,
    pub hooks: Vec<(&'static str, DataRef)>,
}

/// A tool's declaration, with its function and its gate.
pub struct ToolCode {
    pub tool: Tool,
    pub function: DataRef,
    pub when: Option<DataRef>,
}

impl AgentOutline {
    pub fn of(graph: &Graph, definitions: &[Def], file: &Path) -> Result<AgentOutline, Fault> {
        let (node, render) = find_agent(graph, definitions, file).ok_or_else(|| {
            Fault::new("no object here has a `render` function")
                .hint("an agent is an object with `fn render() -> prompt`")
                .at(file, None)
        })?;
        let methods = methods_of(graph, &node);
        let has_stage = data_fields(graph, &node).any(|(name, _)| name == "stage");
        let tools = methods
            .iter()
            .filter(|method| method.is_tool())
            .map(|method| {
                let read = method.as_tool(graph, definitions, has_stage);
                read.map_err(|message| Fault::new(message).or_at(place_of(graph, &method.id)))
            });
        let hook = |hook| {
            let method = methods
                .iter()
                .find(|method| method.name.strip_prefix("on_") == Some(hook))?;
            Some((hook, method.id.clone()))
        };
        Ok(AgentOutline {
            tools: tools.collect::<Result<_, _>>()?,
            hooks: HOOKS.into_iter().filter_map(hook).collect(),
            node,
            render,
        })
    }

    pub fn description(&self, graph: &Graph) -> Description {
        let fields = data_fields(graph, &self.node).map(|(name, field)| Field {
            name: name.to_owned(),
            derived: false,
            pii: field.attributes.contains_key("pii"),
        });
        Description {
            name: self.node.node_name(graph).unwrap_or_default().to_string(),
            fields: fields.collect(),
            tools: self.tools.iter().map(|code| code.tool.clone()).collect(),
            hooks: self
                .hooks
                .iter()
                .map(|(name, _)| (*name).to_owned())
                .collect(),
            view: place_of(graph, &self.render),
            ..Description::default()
        }
    }
}

/// Parts of an agent may render too, so of several the likeliest is taken, and the last of equals.
fn find_agent(graph: &Graph, definitions: &[Def], file: &Path) -> Option<(NodeRef, DataRef)> {
    let declared = definitions.iter().filter_map(|definition| {
        Some((
            definition.obj.clone()?,
            definition
                .start
                .file
                .as_deref()
                .is_some_and(|name| Path::new(name) == file),
        ))
    });
    let candidates = graph
        .main_root()
        .map(|root| (root, true))
        .into_iter()
        .chain(declared);
    let ranked = candidates.filter_map(|(node, is_in_file)| {
        let methods = methods_of(graph, &node);
        let render = methods.iter().find(|method| method.name == "render")?;
        let object = node.node(graph)?;
        let rank = (
            !object.attributes.contains_key("type"),
            render.function.return_type == Type::Prompt,
            methods.iter().any(Method::is_tool),
            object.name.as_str() == "Agent",
            is_in_file,
            std::cmp::Reverse(
                node.node_path(graph, true)
                    .map_or(0, |path| path.path.len()),
            ),
        );
        Some((rank, (node, render.id.clone())))
    });
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, agent)| agent)
}

struct Method<'g> {
    name: &'g str,
    id: DataRef,
    function: &'g Func,
}

/// An object's own functions, then those of its prototypes that it does not override.
fn methods_of<'g>(graph: &'g Graph, node: &NodeRef) -> Vec<Method<'g>> {
    let mut seen = std::collections::HashSet::new();
    let holders =
        std::iter::once(node.clone()).chain(Prototype::prototype_nodes(graph, node, true));
    let methods = holders
        .filter_map(|holder| holder.node(graph))
        .flat_map(|holder| &holder.data);
    let methods = methods.filter_map(|(name, id)| {
        Some(Method {
            name,
            id: id.clone(),
            function: graph.get_stof_data(id)?,
        })
    });
    methods.filter(|method| seen.insert(method.name)).collect()
}

impl Method<'_> {
    fn is_tool(&self) -> bool {
        self.function.attributes.contains_key("tool")
    }

    fn as_tool(
        &self,
        graph: &Graph,
        definitions: &[Def],
        has_stage: bool,
    ) -> Result<ToolCode, String> {
        let (name, attributes) = (self.name, &self.function.attributes);
        let stages = self.names_in("stage")?;
        if !stages.is_empty() && !has_stage {
            return Err(format!(
                "`{name}` has a #[stage], and the agent has no `stage` field"
            ));
        }
        let no_function =
            || format!("the #[when] of `{name}` must hold a function: #[when((): bool => …)]");
        let when = attributes
            .get("when")
            .map(|gate| gate.try_func().ok_or_else(no_function))
            .transpose()?;
        let description = match attributes.get("tool") {
            Some(Val::Str(description)) => Some(description.as_str()),
            _ => definitions
                .iter()
                .find(|found| found.data.as_ref() == Some(&self.id))
                .map(|found| &*found.docs),
        };
        let parameters = &self.function.params;
        let properties: Object = parameters
            .iter()
            .map(|one| (one.name.to_string(), schema_of(&one.param_type)))
            .collect();
        let required: Vec<_> = parameters
            .iter()
            .filter(|one| one.default.is_none())
            .map(|one| &*one.name)
            .collect();
        let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let (file, line) = place_of(graph, &self.id)
            .map(|place| (place.file.to_path_buf(), place.line))
            .unzip();
        let tool = Tool {
            name: name.to_owned(),
            description: description
                .unwrap_or_default()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            schema,
            stages,
            when: when.is_some(),
            confirm: attributes.contains_key("confirm"),
            preview: None,
            pii: self.names_in("pii")?,
            file,
            line,
        };
        Ok(ToolCode {
            tool,
            function: self.id.clone(),
            when,
        })
    }

    /// An unquoted name reads as null in Stof, and would leave a gate that never opens.
    fn names_in(&self, attribute: &str) -> Result<Vec<String>, String> {
        let values = match self.function.attributes.get(attribute) {
            None => return Ok(Vec::new()),
            Some(Val::List(items) | Val::Tup(items)) => {
                items.iter().map(|item| item.read().clone()).collect()
            }
            Some(Val::Set(items)) => items.iter().map(|item| item.read().clone()).collect(),
            Some(one) => vec![one.clone()],
        };
        let names: Option<Vec<_>> = values
            .iter()
            .map(|value| value.str().then(|| value.to_string()))
            .collect();
        names.filter(|names| !names.is_empty()).ok_or_else(|| {
            format!(
                "the #[{attribute}] of `{}` must hold a name in quotes, or a list of them",
                self.name
            )
        })
    }
}
