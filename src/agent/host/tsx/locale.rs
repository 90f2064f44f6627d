//! The Node that answers the sandbox's locale calls. It runs our `locale.ts`, and none of the user's code.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::importer::our_javascript;
use crate::agent::host::process::{node_program, why_it_did_not_start};

/// What finds Node, also through a version manager, and what gives it its default locale. Any other
/// variable, such as `NODE_OPTIONS`, could make it load code.
const VARIABLES: [&str; 10] = [
    "PATH",
    "HOME",
    "VOLTA_HOME",
    "ASDF_DATA_DIR",
    "MISE_DATA_DIR",
    "NODENV_ROOT",
    "LD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
    "LC_MESSAGES",
];

const PATIENCE: Duration = Duration::from_secs(20);

/// One serves every play. It ends with cutline, as its input does.
static RUNNING: Mutex<Option<LocaleNode>> = Mutex::new(None);

struct LocaleNode {
    child: Child,
    socket: BufReader<UnixStream>,
}

/// Node's answer to one line of JSON, or why there is none.
pub fn ask(call: &str) -> Result<String, String> {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let node = running.take().map_or_else(LocaleNode::start, Ok);
    let answer = node.and_then(|mut node| {
        let answer = node.answer(call)?;
        *running = Some(node);
        Ok(answer)
    });
    answer.map_err(|error| {
        let why = match error.kind() {
            ErrorKind::NotFound | ErrorKind::PermissionDenied => why_it_did_not_start(&error),
            _ => "it does not answer".to_owned(),
        };
        format!("cannot run `{}` ({why})", node_program().display())
    })
}

impl LocaleNode {
    fn start() -> io::Result<LocaleNode> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let script = our_javascript("node/locale.ts").unwrap_or_default();
        let kept = VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
        let child = Command::new(node_program())
            .arg("--disallow-code-generation-from-strings")
            .args(["--input-type=module", "-e", &script])
            .env_clear()
            .envs(kept.into_iter().flatten())
            .env("TZ", "UTC")
            // In the project's folder, a version manager would read the project's files.
            .current_dir("/")
            .process_group(0)
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()?;
        let socket = BufReader::new(socket);
        Ok(LocaleNode { child, socket })
    }

    fn answer(&mut self, call: &str) -> io::Result<String> {
        // Node would take each line for a call, and answer the next one's with it.
        let line = format!("{}\n", call.replace(['\n', '\r'], " "));
        self.socket.get_mut().write_all(line.as_bytes())?;
        let mut answer = String::new();
        self.socket.read_line(&mut answer)?;
        if answer.starts_with('{') && answer.ends_with('\n') {
            Ok(answer)
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }
}

impl Drop for LocaleNode {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
