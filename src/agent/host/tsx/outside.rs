//! What the sandbox cannot know by itself, as its process has no environment. cutline's own process answers.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use super::locale;
use crate::agent::host::protocol::{Answer, Question};

/// A text, or why there is none.
pub type Reply = Result<String, String>;

/// The line to cutline, in a process that serves a host. The library's hosts run in the caller's own.
static CUTLINE: OnceLock<UnixStream> = OnceLock::new();

pub fn ask_through(socket: UnixStream) {
    let _ = CUTLINE.set(socket);
}

pub fn ask(question: Question) -> Reply {
    match CUTLINE.get() {
        Some(socket) => exchange(socket, question).map_err(|error| error.to_string())?,
        None => reply_to(&question),
    }
}

pub fn reply_to(question: &Question) -> Reply {
    match question {
        Question::Locale(call) => locale::ask(call),
        Question::Variable(name) => match std::env::vars_os().find(|(own, _)| own == name.as_str())
        {
            Some((_, value)) if value.is_empty() => Ok(String::new()),
            Some(_) => Ok("set".to_owned()),
            None => Err("not set".to_owned()),
        },
    }
}

/// cutline sends one line and then waits, so the reader takes nothing that comes after the reply.
fn exchange(mut socket: &UnixStream, question: Question) -> std::io::Result<Reply> {
    let mut line = serde_json::to_string(&Answer {
        question: Some(question),
        ..Answer::default()
    })?;
    line.push('\n');
    socket.write_all(line.as_bytes())?;
    line.clear();
    BufReader::new(socket).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
