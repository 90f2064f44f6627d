//! One HTTP request and its streamed answer.
//!
//! A thread of its own does the blocking reads. So the caller can give up at once, whatever the server does.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use ureq::Agent;
use ureq::tls::TlsConfig;

use super::retry::ErrorResponse;
use crate::host::Cancel;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a cancellation may go unnoticed.
pub const GLANCE: Duration = Duration::from_millis(10);
/// No error that is meant for people is longer.
const LONGEST_REFUSAL: u64 = 64 * 1024;

#[derive(Clone)]
pub struct Post {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Arc<str>,
}

pub enum Arrival {
    /// The request did not reach the server, or the server did not answer it.
    NoAnswer(String),
    Refused(Box<ErrorResponse>),
    /// More of a successful answer, with the time at which it came.
    Bytes(Vec<u8>, Instant),
    /// The answer has ended, properly or not.
    End,
    /// Nothing came before the deadline.
    Silence,
    Cancelled,
}

pub struct Transfer(Receiver<Arrival>);

/// `longest_silence` only ends the thread of a transfer that was given up.
pub fn agent(use_proxy: bool, longest_silence: Duration) -> Agent {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum ciphers, and needs no more than a C compiler to build"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto);
    let config = Agent::config_builder()
        .http_status_as_error(false)
        // A redirect would take the key to an address that the user did not choose.
        .max_redirects(0)
        .proxy(ureq::Proxy::try_from_env().filter(|_| use_proxy))
        .tls_config(tls.build())
        .user_agent(concat!("cutline/", env!("CARGO_PKG_VERSION")))
        // A compressor would hold words back, and spoil the time to the first token.
        .accept_encoding("identity")
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(longest_silence))
        .timeout_per_write(Some(longest_silence));
    config.build().new_agent()
}

impl Transfer {
    pub fn start(agent: &Agent, post: &Post) -> Transfer {
        // The channel is bounded, so a server that floods cannot fill the memory ahead of the reader.
        let (sender, receiver) = sync_channel(64);
        let (agent, post) = (agent.clone(), post.clone());
        std::thread::spawn(move || {
            let last = run(&agent, &post, &sender);
            let _ = sender.send(last);
        });
        Transfer(receiver)
    }

    pub fn next(&self, deadline: Instant, cancel: &Cancel) -> Arrival {
        loop {
            if cancel.is_set() {
                return Arrival::Cancelled;
            }
            if Instant::now() >= deadline {
                return Arrival::Silence;
            }
            match self.0.recv_timeout(GLANCE) {
                Ok(arrival) => return arrival,
                Err(RecvTimeoutError::Disconnected) => return Arrival::End,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

/// Sends the bytes as they come, and returns what ended them. Returning drops the connection, if it is not at its end.
fn run(agent: &Agent, post: &Post, sender: &SyncSender<Arrival>) -> Arrival {
    let mut request = agent.post(&post.url).content_type("application/json");
    for (name, value) in &post.headers {
        request = request.header(*name, value);
    }
    let (head, body) = match request.send(post.body.as_bytes()) {
        Ok(response) => response.into_parts(),
        // ureq would put "io: " before the cause.
        Err(ureq::Error::Io(error)) => return Arrival::NoAnswer(error.to_string()),
        Err(error) => return Arrival::NoAnswer(error.to_string()),
    };
    let mut reader = body.into_reader();
    if !head.status.is_success() {
        let mut text = Vec::new();
        let _ = reader.take(LONGEST_REFUSAL).read_to_end(&mut text);
        return Arrival::Refused(Box::new(ErrorResponse {
            status: head.status.as_u16(),
            headers: head.headers,
            body: String::from_utf8_lossy(&text).into_owned(),
        }));
    }
    let mut buffer = [0; 16 * 1024];
    loop {
        let bytes = match reader.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return Arrival::End,
            Ok(length) => buffer[..length].to_vec(),
        };
        if sender.send(Arrival::Bytes(bytes, Instant::now())).is_err() {
            return Arrival::End;
        }
    }
}
