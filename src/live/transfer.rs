//! One HTTP request and its streamed answer.
//!
//! It runs on the network's thread. So the caller can give up at once, whatever the server does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{HeaderMap, Method, Request, Uri};
use tokio::task::AbortHandle;
use url::Origin;

use super::address::Address;
use super::retry::ErrorResponse;
use crate::base::{Cancel, limits};
use crate::net::{HttpClient, HttpOptions, Runtime};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A new handshake would count towards the time to the first token, so a connection outlasts a typed turn.
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a cancellation may go unnoticed.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// No error that is meant for people is longer.
const LONGEST_REFUSAL: usize = 64 * 1024;

/// A POST request that can be sent more than once.
#[derive(Clone)]
pub struct Post {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// The next thing that happens to a transfer.
pub enum TransferEvent {
    /// The request did not reach the server, or the server did not answer it.
    NoAnswer(String),
    Refused(Box<ErrorResponse>),
    /// More of a successful answer, with the time at which it came.
    Bytes(Bytes, Instant),
    /// The answer has ended, properly or not.
    End,
    /// Nothing came before the deadline.
    Silence,
    Cancelled,
}

/// The connections to every server that has been asked. Nothing is set up before the first request.
#[derive(Default)]
pub struct Connections {
    runtime: Option<Runtime>,
    clients: HashMap<Origin, HttpClient<Full<Bytes>>>,
}

/// A request that is under way. Dropping it closes the connection, unless the answer is at its end.
pub struct Transfer {
    pub sent: Instant,
    events: Receiver<TransferEvent>,
    task: AbortHandle,
}

impl Connections {
    pub fn start(&mut self, address: &Address, post: &Post) -> io::Result<Transfer> {
        let runtime = match &mut self.runtime {
            Some(runtime) => runtime,
            none => none.insert(Runtime::start()?),
        };
        let options = HttpOptions {
            // A proxy could not reach a server on this machine.
            may_use_proxy: !address.is_on_this_machine(),
            connect_timeout: Some(CONNECT_TIMEOUT),
            idle_timeout: IDLE_TIMEOUT,
        };
        let client = match self.clients.entry(address.base.origin()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(HttpClient::new(&address.base, &options)?),
        };
        let (client, post) = (client.clone(), post.clone());
        let (sender, events) = channel();
        let sent = Instant::now();
        let task = runtime.handle().spawn(async move {
            let _ = sender.send(run(&client, post, &sender).await);
        });
        Ok(Transfer {
            sent,
            events,
            task: task.abort_handle(),
        })
    }
}

impl Transfer {
    pub fn next(&self, deadline: Instant, cancel: &Cancel) -> TransferEvent {
        loop {
            if cancel.is_set() {
                return TransferEvent::Cancelled;
            }
            if Instant::now() >= deadline {
                return TransferEvent::Silence;
            }
            match self.events.recv_timeout(POLL_INTERVAL) {
                Ok(event) => return event,
                Err(RecvTimeoutError::Disconnected) => return TransferEvent::End,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Sends the bytes as they come, and returns what ended them.
async fn run(
    client: &HttpClient<Full<Bytes>>,
    post: Post,
    sender: &Sender<TransferEvent>,
) -> TransferEvent {
    let mut request = Request::new(Full::new(post.body));
    *request.method_mut() = Method::POST;
    *request.uri_mut() = post.uri;
    *request.headers_mut() = post.headers;
    let (head, mut body) = match client.send(request).await {
        Ok(response) => response.into_parts(),
        Err(error) => return TransferEvent::NoAnswer(client.explain(&error)),
    };
    if !head.status.is_success() {
        let mut text = Vec::new();
        while text.len() < LONGEST_REFUSAL
            && let Some(bytes) = next_bytes(&mut body).await
        {
            text.extend_from_slice(&bytes);
        }
        return TransferEvent::Refused(Box::new(ErrorResponse {
            status: head.status.as_u16(),
            headers: head.headers,
            body: String::from_utf8_lossy(&text).into_owned(),
        }));
    }
    // The reader refuses a reply past the limit, so a server that floods cannot fill the memory ahead of it.
    let mut size = 0;
    while size <= limits::REPLY.bytes
        && let Some(bytes) = next_bytes(&mut body).await
    {
        size += bytes.len();
        let _ = sender.send(TransferEvent::Bytes(bytes, Instant::now()));
    }
    TransferEvent::End
}

async fn next_bytes(body: &mut Incoming) -> Option<Bytes> {
    body.frame().await?.ok()?.into_data().ok()
}
