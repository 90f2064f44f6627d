//! What cutline adds to Stof's libraries: `Call`, printing to the log, and a clock that a render can move.

use std::fmt;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stof::model::stof_std::StdIns;
use stof::model::time::TimeIns;
use stof::model::{Graph, LibFunc, Param};
use stof::runtime::instruction::{Instruction, Instructions};
use stof::runtime::proc::ProcEnv;
use stof::runtime::{Error, Num, Type, Units, Val, Variable};
use stof::typetag;

use super::json::from_json;
use super::recalled::RecalledFacts;
use super::run::Code;
use crate::agent::host::protocol::{CallFacts, Render};
use crate::agent::host::wire::{MOST_PRINTED, REST_NOT_KEPT};
use crate::base::lock;

const FACTS: [&str; 10] = [
    "channel",
    "medium",
    "resumed",
    "from",
    "today",
    "contact",
    "contact_id",
    "metadata",
    "shared",
    "claimed",
];
/// The call, as the agent's code sees it.
pub struct SimulatedCall {
    /// What `Call.channel()` and the like answer, by name.
    pub facts: Value,
    pub recalled: RecalledFacts,
    pub collapse: Option<String>,
    /// The channel and the time that the render at hand pretends to.
    pub aside: Render,
    /// The seconds by which the whole call pretends to be later.
    pub later: f64,
    /// The render at hand has not printed, or read the clock or chance, so another would do just the same.
    pub is_repeatable: bool,
    printed: String,
}

impl SimulatedCall {
    pub fn new(facts: &CallFacts) -> SimulatedCall {
        let mut facts = facts.for_a_host();
        facts["claimed"] = Value::Null;
        SimulatedCall {
            facts,
            recalled: RecalledFacts::default(),
            collapse: None,
            aside: Render::default(),
            later: 0.0,
            is_repeatable: true,
            printed: String::new(),
        }
    }

    /// Gives the channel and the medium that the render will see.
    pub fn begin_render(&mut self, aside: Render) -> [Value; 2] {
        (self.aside, self.is_repeatable) = (aside, true);
        [self.fact("channel"), self.fact("medium")]
    }

    fn fact(&self, name: &str) -> Value {
        match (name, self.aside) {
            (
                "channel",
                Render {
                    channel: Some(channel),
                    ..
                },
            ) => json!(channel),
            (
                "medium",
                Render {
                    medium: Some(medium),
                    ..
                },
            ) => json!(medium),
            _ => self.facts[name].clone(),
        }
    }

    pub fn print(&mut self, line: &str) {
        self.is_repeatable = false;
        // A loop that prints must not fill the memory before its time is up.
        let room = MOST_PRINTED.saturating_sub(self.printed.len());
        if room > 0 {
            self.printed
                .push_str(&line[..line.floor_char_boundary(room)]);
            self.printed.push('\n');
            if line.len() + 1 >= room {
                self.printed.push_str(REST_NOT_KEPT);
            }
        }
    }

    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.printed)
            .lines()
            .map(str::to_owned)
            .collect()
    }
}

type Work = dyn Fn(&mut ProcEnv, &mut Graph) -> Result<(), Error> + Send + Sync;

/// Rust code as an instruction, which is the only place where a library function sees its arguments. It exists only
/// while that function runs, so Stof never stores one.
#[derive(Clone, Serialize, Deserialize)]
struct Native {
    #[serde(skip)]
    work: Option<Arc<Work>>,
}

impl fmt::Debug for Native {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Native")
    }
}

#[typetag::serde(name = "CutlineNative")]
impl Instruction for Native {
    fn exec(&self, env: &mut ProcEnv, graph: &mut Graph) -> Result<Option<Instructions>, Error> {
        self.work.as_ref().ok_or(Error::NotImplemented)?(env, graph).map(|()| None)
    }
}

pub fn native(
    work: impl Fn(&mut ProcEnv, &mut Graph) -> Result<(), Error> + Send + Sync + 'static,
) -> Code {
    Arc::new(Native {
        work: Some(Arc::new(work)),
    })
}

/// Gives a library function a new body, made from its old one and the number of arguments.
pub fn rewrite(
    graph: &mut Graph,
    library: &str,
    name: &str,
    body: impl Fn(Vec<Code>, usize) -> Vec<Code> + Send + Sync + 'static,
) {
    let Some(function) = graph
        .libfuncs
        .get_mut(library)
        .and_then(|functions| functions.get_mut(name))
    else {
        return;
    };
    let old = function.func.clone();
    function.func = Arc::new(move |by_reference, count, env, graph| {
        let old = old(by_reference, count, env, graph)?.instructions.into();
        Ok(Instructions {
            instructions: body(old, count).into(),
            ..Instructions::default()
        })
    });
}

pub fn install(graph: &mut Graph, call: &Arc<Mutex<SimulatedCall>>) {
    // Stof copies a library function, its documentation too, each time it calls one.
    for function in graph
        .libfuncs
        .values_mut()
        .flat_map(|functions| functions.values_mut())
    {
        function.docs.clear();
    }
    install_call(graph, call);
    install_printing(graph, call);
    install_clock(graph, call);
}

fn install_call(graph: &mut Graph, shared: &Arc<Mutex<SimulatedCall>>) {
    for name in FACTS {
        let call = shared.clone();
        add_to_call(graph, name, &[], move |env, graph| {
            let fact = from_json(graph, &env.self_ptr(), &lock(&call).fact(name), &Type::Void);
            env.stack.push(Variable::val(fact));
            Ok(())
        });
    }
    let call = shared.clone();
    add_to_call(graph, "remembers", &["text"], move |env, _| {
        let found = lock(&call).recalled.mention(&pop_text(env)?);
        env.stack.push(Variable::val(Val::Bool(found)));
        Ok(())
    });
    let call = shared.clone();
    add_to_call(graph, "collapse", &["text"], move |env, _| {
        lock(&call).collapse = Some(pop_text(env)?);
        Ok(())
    });
}

fn add_to_call(
    graph: &mut Graph,
    name: &str,
    parameters: &[&str],
    work: impl Fn(&mut ProcEnv, &mut Graph) -> Result<(), Error> + Send + Sync + 'static,
) {
    let body = native(work);
    let text = |name: &&str| Param {
        name: (*name).into(),
        param_type: Type::Str,
        default: None,
    };
    graph.insert_libfunc(LibFunc {
        library: "Call".into(),
        name: name.to_owned(),
        is_async: false,
        docs: String::new(),
        params: parameters.iter().map(text).collect(),
        unbounded_args: false,
        return_type: None,
        args_to_symbol_table: false,
        func: Arc::new(move |_, _, _, _| Ok(Instructions::from(body.clone()))),
    });
}

fn pop_text(env: &mut ProcEnv) -> Result<String, Error> {
    match env.stack.pop().map(|argument| argument.get()) {
        Some(Val::Str(text)) => Ok(text.to_string()),
        _ => Err(Error::Custom(
            "this `Call` function takes a text, not null".into(),
        )),
    }
}

fn install_printing(graph: &mut Graph, shared: &Arc<Mutex<SimulatedCall>>) {
    let call = shared.clone();
    let print = native(move |env, _| pop_text(env).map(|line| lock(&call).print(&line)));
    for name in ["pln", "err", "dbg"] {
        let print = print.clone();
        rewrite(graph, "Std", name, move |_, count| {
            vec![Arc::new(StdIns::String(count)), print.clone()]
        });
    }
}

fn install_clock(graph: &mut Graph, shared: &Arc<Mutex<SimulatedCall>>) {
    let call = shared.clone();
    let shift = native(move |env, _| {
        let mut call = lock(&call);
        call.is_repeatable = false;
        if let Some(time) = env.stack.last()
            && let Val::Num(Num::Units(amount, units)) = &mut *time.val.write()
        {
            *amount += (call.later + call.aside.later.unwrap_or_default())
                * if *units == Units::Nanoseconds {
                    1e9
                } else {
                    1e3
                };
        }
        Ok(())
    });
    // An id is no time and is left as it is, but it makes a render as unrepeatable.
    let readers = [
        ("Time", "now"),
        ("Time", "now_ns"),
        ("Time", "diff"),
        ("Time", "diff_ns"),
        ("Std", "nanoid"),
    ];
    for (library, name) in readers {
        let shift = shift.clone();
        rewrite(graph, library, name, move |old, _| {
            [old, vec![shift.clone()]].concat()
        });
    }
    for (name, format) in [
        ("now_rfc3339", TimeIns::ToRFC3339),
        ("now_rfc2822", TimeIns::ToRFC2822),
    ] {
        let body: Vec<Code> = vec![Arc::new(TimeIns::Now), shift.clone(), Arc::new(format)];
        rewrite(graph, "Time", name, move |_, _| body.clone());
    }
}
