//! A loaded agent: its document, and the ways in which a call runs it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use stof::model::{DataRef, Func, Graph, NodeRef, Param, Params, Profile};
use stof::parser::context::ParseContext;
use stof::parser::info::ParseInfo;
use stof::runtime::instructions::call::NamedArg;
use stof::runtime::{Val, ValRef};

use super::blocks::blocks_of;
use super::imports::{self, Imports};
use super::instrument::{View, instrument};
use super::json::{from_json, to_json};
use super::library::{self, SimulatedCall};
use super::outline::{AgentOutline, ToolCode};
use super::run::{self, Code, literal, place_of};
use super::{origins, state};
use crate::agent::host::protocol::{Answer, Fault, Hook, Load, Notice};
use crate::base::{Object, Rule, limits, lock, words};
use crate::timeline::Description;

/// A Stof document that has been parsed, and found to hold an agent.
pub struct Agent {
    graph: Graph,
    outline: AgentOutline,
    view: View,
    /// The objects that it had once it had loaded.
    own_objects: HashSet<NodeRef>,
}

impl Agent {
    /// The files that were read are put in the answer, whether or not it loads.
    pub fn load(
        mut graph: Graph,
        load: &Load,
        call: &Arc<Mutex<SimulatedCall>>,
        answer: &mut Answer,
    ) -> Result<Agent, Fault> {
        graph.set_deadpools_enabled(false);
        graph.max_execution_time = Duration::try_from_secs_f64(load.timeout).ok();
        library::install(&mut graph, call);
        origins::install(&mut graph);
        let imports = imports::install(&mut graph, &load.bounds.clone().unwrap_or_default());

        let parsed = parse(&mut graph, load);
        let Imports {
            files,
            sources,
            problem,
            ..
        } = lock(&imports).seal();
        answer.files = files;
        let (info, initialisers) = parsed.map_err(|fault| problem.map_or(fault, Fault::from))?;
        for warning in &info.warnings {
            let place = warning.loc.as_ref().and_then(run::place).and_then(|place| {
                Some(format!(
                    "{}:{}: ",
                    place.file.file_name()?.display(),
                    place.line
                ))
            });
            lock(call).print(&format!(
                "{}warning: {}",
                place.unwrap_or_default(),
                warning.message
            ));
        }
        for function in &initialisers {
            run::call(&mut graph, function, None, Vec::new())?;
        }
        let outline = AgentOutline::of(&graph, &info.defs, &load.file)?;
        let view = instrument(&mut graph, &outline.render, &sources);
        Ok(Agent {
            own_objects: state::objects_under(&graph, &outline.node),
            graph,
            outline,
            view,
        })
    }

    pub fn description(&self) -> Description {
        Description {
            view_lines: self.view.lines.iter().cloned().collect(),
            ..self.outline.description(&self.graph)
        }
    }

    pub fn state(&self) -> Object {
        state::read(&self.graph, &self.outline.node)
    }

    pub fn field_types(&self) -> Object {
        state::declared_types(&self.graph, &self.outline.node)
    }

    pub fn allow_seconds(&mut self, seconds: f64) {
        self.graph.max_execution_time = Duration::try_from_secs_f64(seconds).ok();
    }

    pub fn take_assigned(&mut self) -> Vec<String> {
        state::take_assigned(&mut self.graph, &self.outline.node)
    }

    pub fn set(&mut self, fields: &Object) -> Result<(), Fault> {
        state::set(&mut self.graph, &self.outline.node, fields)
    }

    pub fn drop_unused_objects(&mut self) {
        state::drop_unused_objects(&mut self.graph, &self.outline.node, &self.own_objects);
    }

    /// A hook gets as many of its arguments as it declares.
    pub fn run_hook(&mut self, hook: &Hook, call: Value) -> Result<(), Fault> {
        let Some((_, function)) = self
            .outline
            .hooks
            .iter()
            .find(|(name, _)| *name == hook.name())
            .cloned()
        else {
            return Ok(());
        };
        let offered = match hook {
            Hook::Call | Hook::End => vec![call],
            Hook::Memory { facts, query } => vec![json!(facts), json!(query)],
            Hook::Event { event, data } => vec![json!(event), data.clone()],
        };
        let parameters = self.parameters_of(&function);
        let args = parameters.iter().zip(offered).map(|(parameter, json)| {
            literal(from_json(
                &mut self.graph,
                &self.outline.node,
                &json,
                &parameter.param_type,
            ))
        });
        let args = args.collect();
        self.call(&function, args).map(drop)
    }

    pub fn run_tool(
        &mut self,
        name: &str,
        args: &Object,
        answer: &mut Answer,
    ) -> Result<(), Fault> {
        let function = self.tool(name)?.function.clone();
        let parameters = self.parameters_of(&function);
        // Models send null for a parameter that they mean to leave out.
        let is_optional = |name: &str| {
            parameters
                .iter()
                .any(|known| &*known.name == name && known.default.is_some())
        };
        let args = args
            .iter()
            .filter(|(given, json)| !(json.is_null() && is_optional(given)));
        let args = args.map(|(given, json)| self.argument(name, &parameters, given, json));
        // The model is at fault, not the tool.
        let args = args.collect::<Result<_, _>>().map_err(|message| {
            answer.notices.push(Notice {
                rule: Rule::BadArgument,
                fault: Fault::new(&message),
            });
            Fault::meant(message)
        })?;
        let result = self.call(&function, args)?;
        answer.result = to_json(&self.graph, &ValRef::new(result));
        Ok(())
    }

    fn argument(
        &mut self,
        tool: &str,
        known: &[Param],
        name: &str,
        json: &Value,
    ) -> Result<Code, String> {
        let Some(Param { param_type: of, .. }) = known.iter().find(|known| &*known.name == name)
        else {
            let unknown = words::unknown("argument", name, known.iter().map(|known| &*known.name));
            return Err(format!("`{tool}` was given an {unknown}"));
        };
        let mut value = from_json(&mut self.graph, &self.outline.node, json, of);
        if value
            .cast(of, &mut self.graph, Some(self.outline.node.clone()))
            .is_err()
        {
            let (wanted, given) = (
                of.rt_type_of(&self.graph),
                words::clip(&json.to_string(), 40),
            );
            return Err(format!(
                "the argument `{name}` of `{tool}` must be {wanted}, not {given}"
            ));
        }
        Ok(Arc::new(NamedArg {
            name: name.into(),
            ins: literal(value),
        }))
    }

    pub fn render(&mut self, answer: &mut Answer) -> Result<(), Fault> {
        let Agent {
            graph,
            outline,
            view,
            ..
        } = self;
        let stage = graph.field_value("stage", Some(outline.node.clone()));
        answer.stage = Some(stage.map(|stage| stage.to_string()).unwrap_or_default());
        let rendered = view
            .origins
            .during(|| run::call(graph, &outline.render, Some(&outline.node), Vec::new()))?;
        let Val::Prompt(tree) = rendered else {
            let message = format!(
                "`render` must return a prompt, not {}",
                rendered.spec_type(graph).rt_type_of(graph)
            );
            return Err(Fault::new(message).or_at(place_of(graph, &outline.render)));
        };
        let raw = tree.to_string();
        if raw.len() > 4 * limits::BLOCK.bytes {
            return Err(Fault::new(format!(
                "its text is {}",
                limits::BLOCK.refusal()
            )));
        }
        answer.raw = Some(raw);
        answer.blocks = Some(Box::new(blocks_of(&tree, &view.origins)));
        Ok(())
    }

    pub fn gate_agrees(&mut self, name: &str) -> Result<bool, Fault> {
        match self.tool(name)?.when.clone() {
            Some(gate) => Ok(self.call(&gate, Vec::new())?.truthy()),
            None => Ok(true),
        }
    }

    fn tool(&self, name: &str) -> Result<&ToolCode, Fault> {
        let found = self
            .outline
            .tools
            .iter()
            .find(|code| code.tool.name == name);
        found.ok_or_else(|| Fault::new(format!("there is no tool `{name}`")))
    }

    fn parameters_of(&self, function: &DataRef) -> Params {
        self.graph
            .get_stof_data::<Func>(function)
            .map(|found| found.params.clone())
            .unwrap_or_default()
    }

    fn call(&mut self, function: &DataRef, args: Vec<Code>) -> Result<Val, Fault> {
        run::call(&mut self.graph, function, Some(&self.outline.node), args)
    }
}

/// Also gives the `#[init]` functions. Stof would run them itself, and only print their errors.
fn parse(graph: &mut Graph, load: &Load) -> Result<(ParseInfo, Vec<DataRef>), Fault> {
    let mut context = ParseContext::new(
        graph,
        Profile {
            debug_info: true,
            ..Profile::prod()
        },
    );
    context.info = Some(Box::default());
    let parsed = context.parse_from_file("stof", &load.file.to_string_lossy(), None);
    context.take_warnings();
    let initialisers = std::mem::take(&mut context.init_funcs);
    parsed.map_err(|error| run::parse_fault(&error, &load.file))?;
    Ok((*context.info.take().unwrap_or_default(), initialisers))
}
