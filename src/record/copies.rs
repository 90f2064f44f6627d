//! Takes the copies that the hook in a Python or Node process makes of its exchanges.
//!
//! Each comes on a connection of its own, as JSON lines, to a Unix socket that only the user can reach.
//! Nothing is forwarded: the app has sent the request itself.

use std::fs::Permissions;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read};
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use jiff::Timestamp;
use rustix::event::{PollFd, PollFlags, poll};
use serde::Deserialize;
use tempfile::TempDir;
use url::{Position, Url};

use super::exchange::{CapturedExchange, Ending, Side};
use super::line::{self, Purpose};
use super::log_file::Queue;
use super::routes::is_same_server;
use super::secrets;
use super::unlogged::{Traffic, Unlogged};

const SOCKET: &str = "copies";
/// Accepting fails while the process is out of file descriptors, until a connection ends.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Pairs = Vec<(String, String)>;

/// What `assets/record` sends. Bytes are in base64.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum HookMessage {
    Request {
        url: String,
        headers: Pairs,
        environment: Pairs,
    },
    Sent(String),
    Reply {
        status: u16,
        headers: Pairs,
        /// The body follows as it was on the wire, in chunked encoding.
        #[serde(default)]
        has_chunk_sizes: bool,
    },
    Received {
        data: String,
        /// Since the request, by the app's clock, as we may read this much later.
        seconds: f64,
    },
    End(Ending),
    WebSocket(String),
    Unread(String),
}

/// Where copies go.
pub struct Recipients {
    pub queue: Queue,
    pub unlogged: Unlogged,
    /// The proxy logs what an app sends to it, so a copy would be a second line.
    pub proxy: Option<SocketAddr>,
}

/// The socket, and the threads that read from it.
pub struct CopyReceiver {
    folder: TempDir,
    running: PipeWriter,
    thread: JoinHandle<()>,
}

impl CopyReceiver {
    pub fn start(recipients: Recipients) -> io::Result<CopyReceiver> {
        // A socket's path has room for about a hundred bytes.
        let (folder, listener) =
            listen_in(&std::env::temp_dir()).or_else(|_| listen_in(Path::new("/tmp")))?;
        let (stopped, running) = io::pipe()?;
        let thread = std::thread::spawn(move || serve(&listener, &stopped, &recipients));
        Ok(CopyReceiver {
            folder,
            running,
            thread,
        })
    }

    /// It is the user's alone, and goes when the recording ends.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn socket(&self) -> PathBuf {
        self.folder().join(SOCKET)
    }

    /// Reads all that has been sent so far, and waits for no more.
    pub fn stop(self) {
        drop(self.running);
        let _ = self.thread.join();
    }
}

fn listen_in(parent: &Path) -> io::Result<(TempDir, UnixListener)> {
    let folder = tempfile::Builder::new()
        .prefix("cutline-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)?;
    let listener = UnixListener::bind(folder.path().join(SOCKET))?;
    Ok((folder, listener))
}

fn serve(listener: &UnixListener, stopped: &PipeReader, recipients: &Recipients) {
    std::thread::scope(|threads| {
        while has_more(listener, stopped) {
            let Ok((socket, _)) = listener.accept() else {
                std::thread::sleep(ACCEPT_PAUSE);
                continue;
            };
            // Taken here, so that requests keep their order.
            let time = Timestamp::now();
            threads.spawn(move || receive(Connection { socket, stopped }, time, recipients));
        }
    });
}

/// Waits until there is something to read, or there is nothing and the recording has ended.
fn has_more(source: &impl AsFd, stopped: &PipeReader) -> bool {
    let mut waited_for = [
        PollFd::new(source, PollFlags::IN),
        PollFd::new(stopped, PollFlags::IN),
    ];
    while poll(&mut waited_for, None) == Err(rustix::io::Errno::INTR) {}
    !waited_for[0].revents().is_empty()
}

/// It ends with the recording, though a process that the command left running may still hold it open.
struct Connection<'a> {
    socket: UnixStream,
    stopped: &'a PipeReader,
}

impl Read for Connection<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match has_more(&self.socket, self.stopped) {
            true => self.socket.read(buffer),
            false => Ok(0),
        }
    }
}

fn receive(connection: Connection, time: Timestamp, recipients: &Recipients) {
    let lines = BufReader::new(connection).lines();
    let mut messages = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
    let not_for_the_proxy = |url: &str| {
        let is_for_it = |url: &Url| recipients.proxy.is_some_and(|at| is_same_server(url, at));
        Url::parse(url).ok().filter(|url| !is_for_it(url))
    };
    let count = |traffic: Traffic, url: &str| {
        if let Some(url) = not_for_the_proxy(url) {
            let host = &url[Position::BeforeHost..Position::AfterPort];
            recipients.unlogged.count(traffic, host);
        }
    };
    match messages.next() {
        Some(HookMessage::WebSocket(url)) => count(Traffic::WebSocket, &url),
        Some(HookMessage::Unread(url)) => count(Traffic::Unread, &url),
        Some(HookMessage::Request {
            url,
            headers,
            environment,
        }) => {
            let target = not_for_the_proxy(&url);
            let mut captured = read_exchange(messages);
            let Some(target) = target else { return };
            captured.time = time;
            captured.path = secrets::the_apis_own_path(target.path()).to_owned();
            captured.query = target.query().unwrap_or_default().to_owned();
            captured.request.headers = header_map(headers);
            captured.keys_of_the_app = secrets::keys_among(environment);
            match line::purpose_of(&captured) {
                Purpose::Model => recipients.queue.send(captured),
                Purpose::ModelOfAnotherApi => count(Traffic::OtherApi, &url),
                Purpose::Other => {}
            }
        }
        _ => {}
    }
}

fn read_exchange(messages: impl Iterator<Item = HookMessage>) -> CapturedExchange {
    let mut captured = CapturedExchange::default();
    let mut is_chunked = false;
    let bytes = |text: String| BASE64_STANDARD.decode(text).unwrap_or_default();
    for message in messages {
        match message {
            HookMessage::Sent(data) => captured.keep(Side::Request, &bytes(data), Duration::ZERO),
            HookMessage::Received { data, seconds } => {
                let elapsed = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                captured.keep(Side::Reply, &bytes(data), elapsed);
            }
            HookMessage::Reply {
                status,
                headers,
                has_chunk_sizes,
            } => {
                captured.status = Some(status);
                captured.reply.headers = header_map(headers);
                is_chunked = has_chunk_sizes;
            }
            HookMessage::End(ending) => {
                captured.ending = ending;
                break;
            }
            _ => break,
        }
    }
    if is_chunked {
        (captured.reply.body, captured.ending) = without_chunk_sizes(&captured.reply.body);
    }
    captured
}

fn header_map(headers: Pairs) -> HeaderMap {
    let typed = |(name, value): (String, String)| {
        let name = HeaderName::try_from(name).ok()?;
        Some((name, HeaderValue::try_from(value).ok()?))
    };
    headers.into_iter().filter_map(typed).collect()
}

fn without_chunk_sizes(mut wire: &[u8]) -> (Vec<u8>, Ending) {
    let mut body = Vec::new();
    while let Some(line_end) = memchr::memchr(b'\n', wire) {
        let line = String::from_utf8_lossy(&wire[..line_end]);
        let digits = line.split(';').next().unwrap_or_default().trim();
        let size = match usize::from_str_radix(digits, 16) {
            Ok(0) => return (body, Ending::Whole),
            Ok(size) => size,
            Err(_) => break,
        };
        let rest = &wire[line_end + 1..];
        let (chunk, rest) = rest.split_at(size.min(rest.len()));
        body.extend_from_slice(chunk);
        wire = rest.strip_prefix(b"\r\n").unwrap_or_default();
    }
    (body, Ending::Aborted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunked_body_is_whole_only_with_its_last_chunk() {
        for (wire, body, is_whole) in [
            ("2\r\nab\r\n3;x=y\r\nc\nd\r\n0\r\n\r\n", "abc\nd", true),
            ("2\r\nab\r\n", "ab", false),
            ("ffffffffffffffff\r\nab", "ab", false),
            ("no\r\nab", "", false),
        ] {
            let (found, ending) = without_chunk_sizes(wire.as_bytes());
            assert_eq!(found, body.as_bytes());
            assert_eq!(matches!(ending, Ending::Whole), is_whole, "{wire}");
        }
    }
}
