//! Runs one of the agent's functions, and turns Stof's errors into faults at the user's line.

use std::path::Path;
use std::sync::Arc;

use stof::model::{DataRef, Func, Graph, NodeRef};
use stof::parser::source::SrcLoc;
use stof::runtime::instruction::Instruction;
use stof::runtime::instructions::Base;
use stof::runtime::instructions::call::FuncCall;
use stof::runtime::proc::Process;
use stof::runtime::{Error, Runtime, Val};

use super::imports::REFUSAL;
use crate::agent::host::protocol::Fault;
use crate::base::Place;
use crate::files::read::tidy_path;

/// One compiled Stof instruction.
pub type Code = Arc<dyn Instruction>;

pub fn literal(value: Val) -> Code {
    Arc::new(Base::Literal(value))
}

/// Calls a function with `this` as its `self`, or else the object that it is defined on.
pub fn call(
    graph: &mut Graph,
    function: &DataRef,
    this: Option<&NodeRef>,
    args: Vec<Code>,
) -> Result<Val, Fault> {
    let call: Code = Arc::new(FuncCall {
        func: Some(function.clone()),
        search: None,
        stack: false,
        as_ref: false,
        cnull: false,
        args: args.into_iter().collect(),
        oself: this.map(|node| literal(Val::Obj(node.clone()))),
    });
    let mut runtime = Runtime::default();
    let id = runtime.push_running_proc(Process::from(call), graph);
    runtime.run_to_complete(graph);
    // A task that nobody awaited can fail too.
    let fault = match (
        runtime.errored.get(&id).or(runtime.errored.values().next()),
        runtime.done.get(&id),
    ) {
        (Some(failed), _) => fault_of(failed, graph),
        (None, Some(done)) => {
            return Ok(done
                .result
                .as_ref()
                .map_or(Val::Void, |result| result.get()));
        }
        (None, None) => Fault::new("it awaits something that never ends"),
    };
    Err(fault.or_at(place_of(graph, function)))
}

pub fn place_of(graph: &Graph, function: &DataRef) -> Option<Place> {
    place(graph.get_stof_data::<Func>(function)?.src.as_ref()?)
}

pub fn place(at: &SrcLoc) -> Option<Place> {
    Some(Place {
        file: tidy_path(Path::new(at.file.as_deref()?)).into(),
        line: at.line,
    })
}

fn fault_of(process: &Process, graph: &Graph) -> Fault {
    let mut error = process.error.as_ref().unwrap_or(&Error::NotImplemented);
    while let Error::AwaitError(cause) | Error::Located(cause, _) = error {
        error = cause;
    }
    let fault = match error {
        Error::ExecutionTimeout => Fault::timeout(graph.max_execution_time.unwrap_or_default()),
        Error::Thrown(value) => Fault::meant(value.print(graph)),
        Error::AssertFailed(_)
        | Error::AssertNotFailed(_)
        | Error::AssertEqFailed(_)
        | Error::AssertNotEqFailed(_) => Fault::meant(error.message()),
        Error::ParseError(error) => Fault::new(format!("`parse` failed: {}", error.describe())),
        _ => Fault {
            hint: hint_for(error).or_else(|| process.diagnose(graph)),
            ..Fault::new(error.message())
        },
    };
    let frames = process.error_frames(graph);
    let mut places = frames
        .iter()
        .filter_map(|frame| frame.at.as_ref().or(frame.def.as_ref()));
    fault.or_at(places.find_map(place))
}

fn hint_for(error: &Error) -> Option<String> {
    let is_outside = |name: &str| {
        matches!(name.split(['.', ':']).next(), Some("fs" | "Http"))
            || matches!(
                name,
                "Std.env" | "Std.set_env" | "Std.remove_env" | "Std.env_vars" | "Empty.read_string"
            )
    };
    let hint = match error {
        Error::FuncDne(name) if is_outside(name) => {
            "a Stof agent has no files, environment or network here"
        }
        Error::FuncInvalidReturn => {
            "declare the type that it returns, as in `fn f() -> str` or `(): bool => …`"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}

pub fn parse_fault(error: &Error, agent_file: &Path) -> Fault {
    let Error::ParseError(error) = error else {
        return Fault::new(error.message()).at(agent_file, None);
    };
    // Stof's own refusal tells a programmer how to lift it.
    let message = error
        .describe()
        .replace(&Error::FormatFileImportNotAllowed.message(), REFUSAL);
    let file = error
        .file_path()
        .map_or(agent_file.to_owned(), |file| tidy_path(Path::new(file)));
    Fault::new(message).at(&file, error.location().map(|(line, _)| line as u32))
}
