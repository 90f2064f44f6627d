//! Takes an app's request, sends it to its provider, and hands back the reply as it comes.

use std::io;
use std::sync::Arc;

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HOST, UPGRADE, USER_AGENT};
use hyper::upgrade::OnUpgrade;
use hyper::{HeaderMap, Request, Response, StatusCode, Version};
use hyper_util::client::legacy;
use hyper_util::rt::TokioIo;

use super::capture::{Capture, Tap};
use super::exchange::{CapturedExchange, Side};
use super::log_file::Queue;
use super::routes::{Route, Routes};
use super::unlogged::{Traffic, Unlogged};
use super::warnings::{WarningKind, Warnings};
use crate::net::{self, Runtime};

/// These describe one connection, and the recorder has two.
const HOP_HEADERS: [&str; 5] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "upgrade",
];
const REFUSAL: &str = "cutline record forwards only what is sent to the base URLs that it gave out";
const WITHOUT_THE_HOOK: &str = "a Python or Node process runs without the recorder's hook, as it does when a script \
                                replaces PYTHONPATH or NODE_OPTIONS";
const KEEP_THE_HOOK: &str = "add to the variable, as in PYTHONPATH=$PYTHONPATH:src";

type ReplyBody = Either<Tap, Full<Bytes>>;

/// Forwards the requests of programs that have no hook.
pub struct Proxy {
    pub routes: Routes,
    pub queue: Queue,
    pub warnings: Arc<Warnings>,
    pub unlogged: Unlogged,
    /// Python and Node were given the hook, so a request of theirs should not come here.
    pub expects_the_hook: bool,
}

impl Proxy {
    /// Serves until the runtime is dropped. That drops every exchange that is under way, which logs it.
    pub fn serve(self, listener: std::net::TcpListener) -> io::Result<Runtime> {
        let proxy = Arc::new(self);
        net::serve(listener, move |request| proxy.clone().answer(request))
    }

    /// An error closes the app's connection, so that it meets a failed connection and not a reply of our making.
    async fn answer(
        self: Arc<Self>,
        mut request: Request<Incoming>,
    ) -> Result<Response<ReplyBody>, legacy::Error> {
        let target = request.uri().clone();
        let Some((route, path)) = self.routes.find(&target) else {
            return Ok(self.refusal());
        };
        let Some(upstream) = route.upstream_uri(&path, target.query()) else {
            return Ok(self.refusal());
        };
        if self.expects_the_hook && is_from_python_or_node(request.headers()) {
            if route.upstream.is_assumed {
                return Ok(self.refusal_to_guess(route));
            }
            let message = format!(
                "{WITHOUT_THE_HOOK}, so its SDK may leave out cache fields; {KEEP_THE_HOOK}"
            );
            self.warnings.once(WarningKind::WithoutTheHook, &message);
        }
        let mut captured = CapturedExchange {
            time: jiff::Timestamp::now(),
            path,
            query: upstream.query().unwrap_or_default().to_owned(),
            ..CapturedExchange::default()
        };
        captured.request.headers = request.headers().clone();
        let capture = Capture::new(captured, self.queue.clone());

        let wants_socket = request
            .headers()
            .get(UPGRADE)
            .is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"));
        let app_socket = wants_socket.then(|| hyper::upgrade::on(&mut request));
        if !wants_socket {
            remove_hop_headers(request.headers_mut());
        }
        request.headers_mut().remove(HOST);
        *request.uri_mut() = upstream;
        *request.version_mut() = Version::HTTP_11;
        let request = request.map(|body| Tap::new(body, capture.clone(), Side::Request));
        let mut reply = route.client.send(request).await.inspect_err(|error| {
            if error.is_connect() {
                let kind = WarningKind::Unreachable(route.upstream.variable);
                self.warnings.once(kind, &route.client.explain(error));
            }
        })?;

        capture.edit().status = Some(reply.status().as_u16());
        capture.edit().reply.headers = reply.headers().clone();
        match app_socket.filter(|_| reply.status() == StatusCode::SWITCHING_PROTOCOLS) {
            Some(app_socket) => {
                self.unlogged.count(Traffic::WebSocket, route.host());
                tokio::spawn(join_sockets(app_socket, hyper::upgrade::on(&mut reply)));
            }
            None => remove_hop_headers(reply.headers_mut()),
        }
        // The app's connection is kept alive whatever the provider speaks.
        *reply.version_mut() = Version::HTTP_11;
        Ok(reply.map(|body| Either::Left(Tap::new(body, capture, Side::Reply))))
    }

    fn refusal(&self) -> Response<ReplyBody> {
        self.warnings.once(
            WarningKind::Refused,
            "a request was refused, as it was not sent to one of the recorder's base URLs",
        );
        forbidden(REFUSAL.to_owned())
    }

    /// The app's own default may be a gateway, whose traffic and key must not reach the provider.
    fn refusal_to_guess(&self, route: &Route) -> Response<ReplyBody> {
        let variable = route.upstream.variable;
        let message = format!(
            "{WITHOUT_THE_HOOK}, so where it would send is not known and its requests are refused; \
             {KEEP_THE_HOOK}, or export {variable} with the address that the app uses"
        );
        self.warnings
            .once(WarningKind::NoAddress(variable), &message);
        self.unlogged.count(Traffic::Refused, variable);
        forbidden(format!("cutline record: {message}"))
    }
}

fn forbidden(why: String) -> Response<ReplyBody> {
    let mut response = Response::new(Either::Right(Full::from(why)));
    *response.status_mut() = StatusCode::FORBIDDEN;
    response
}

/// Node's `fetch` sends `Sec-Fetch-Mode`, whatever an SDK calls itself.
fn is_from_python_or_node(headers: &HeaderMap) -> bool {
    let says = |header: &str, names: &[&str]| {
        let value = headers.get(header).and_then(|value| value.to_str().ok());
        let value = value.unwrap_or_default().to_ascii_lowercase();
        names.iter().any(|name| value.contains(name))
    };
    headers.contains_key("sec-fetch-mode")
        || says("x-stainless-lang", &["python"])
        || says(
            USER_AGENT.as_str(),
            &["python", "litellm", "node-fetch", "axios"],
        )
}

/// OpenAI's SDK opens its realtime API, a WebSocket, on the same base URL as everything else.
async fn join_sockets(app: OnUpgrade, provider: OnUpgrade) {
    if let (Ok(app), Ok(provider)) = tokio::join!(app, provider) {
        let (mut app, mut provider) = (TokioIo::new(app), TokioIo::new(provider));
        let _ = tokio::io::copy_bidirectional(&mut app, &mut provider).await;
    }
}

fn remove_hop_headers(headers: &mut HeaderMap) {
    // `Connection` may name further headers that are meant for this connection alone.
    let listed = headers
        .get(CONNECTION)
        .and_then(|names| names.to_str().ok());
    let listed = listed.unwrap_or_default().to_owned();
    for name in listed.split(',').map(str::trim).chain(HOP_HEADERS) {
        headers.remove(name);
    }
}
