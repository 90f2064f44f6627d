//! The server: takes an app's request, sends it to its provider, and hands back the reply as it comes.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HOST, UPGRADE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{HeaderMap, Request, Response, StatusCode, Version};
use hyper_util::client::legacy;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;

use super::capture::{Capture, Captured, Side, Tap};
use super::log_file::Queue;
use super::routes::{Route, Routes};
use super::warnings::{Trouble, Warnings};

/// These describe one connection, and the recorder has two.
const HOP_HEADERS: [&str; 5] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "upgrade",
];
/// Accepting fails while the process is out of file descriptors, until an exchange ends.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
const REFUSAL: &str = "cutline record forwards only what is sent to the base URLs that it gave out";

type ReplyBody = Either<Tap, Full<Bytes>>;

struct Proxy {
    routes: Routes,
    queue: Queue,
    warnings: Arc<Warnings>,
}

/// Serves on a thread of its own until `stopped` fires.
pub fn serve(
    listener: std::net::TcpListener,
    routes: Routes,
    queue: Queue,
    warnings: Arc<Warnings>,
    stopped: oneshot::Receiver<()>,
) -> io::Result<JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    let proxy = Proxy {
        routes,
        queue,
        warnings,
    };
    runtime.spawn(accept(listener, Arc::new(proxy)));
    Ok(std::thread::spawn(move || {
        let _ = runtime.block_on(stopped);
        // This drops every exchange that is under way, which logs it. A slow name look-up is not waited for.
        runtime.shutdown_background();
    }))
}

async fn accept(listener: TcpListener, proxy: Arc<Proxy>) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(tokio::spawn(converse(socket, proxy.clone()))),
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}

async fn converse(socket: TcpStream, proxy: Arc<Proxy>) {
    // Without this, a stream's small events would be held back to fill a packet.
    let _ = socket.set_nodelay(true);
    let service = service_fn(|request| proxy.answer(request));
    // A connection that fails has been closed, which is all that the app needs to know.
    let _ = http1::Builder::new()
        .preserve_header_case(true)
        .auto_date_header(false)
        .serve_connection(TokioIo::new(socket), service)
        .with_upgrades()
        .await;
}

impl Proxy {
    /// An error closes the app's connection, so that it meets a failed connection and not a reply of our making.
    async fn answer(
        &self,
        mut request: Request<Incoming>,
    ) -> Result<Response<ReplyBody>, legacy::Error> {
        let target = request.uri().clone();
        let Some((route, path)) = self.routes.find(&target) else {
            return Ok(self.refusal());
        };
        let Some(upstream) = route.upstream_uri(path, target.query()) else {
            return Ok(self.refusal());
        };
        let mut captured = Captured {
            time: jiff::Timestamp::now(),
            path: path.to_owned(),
            query: upstream.query().unwrap_or_default().to_owned(),
            ..Captured::default()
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
        let sent = route.connections.send(request).await;
        let mut reply = sent.inspect_err(|error| self.note_failure(route, error, &capture))?;

        capture.edit().status = Some(reply.status().as_u16());
        capture.edit().reply.headers = reply.headers().clone();
        match app_socket.filter(|_| reply.status() == StatusCode::SWITCHING_PROTOCOLS) {
            Some(app_socket) => {
                self.warnings.once(
                    Trouble::WebSocket,
                    "a WebSocket is passed through, and what is said on it is not logged",
                );
                tokio::spawn(join_sockets(app_socket, hyper::upgrade::on(&mut reply)));
            }
            None => remove_hop_headers(reply.headers_mut()),
        }
        // The app's connection is kept alive whatever the provider speaks.
        *reply.version_mut() = Version::HTTP_11;
        Ok(reply.map(|body| Either::Left(Tap::new(body, capture, Side::Reply))))
    }

    fn note_failure(&self, route: &Route, error: &legacy::Error, capture: &Capture) {
        capture.edit().error = Some("no reply came");
        if error.is_connect() {
            let mut cause: &dyn Error = error;
            while let Some(deeper) = cause.source() {
                cause = deeper;
            }
            let way = &route.connections.way;
            let message = format!("cannot reach {}{way}: {cause}", route.host());
            self.warnings
                .once(Trouble::Unreachable(route.variable), &message);
        }
    }

    fn refusal(&self) -> Response<ReplyBody> {
        self.warnings.once(
            Trouble::Refused,
            "a request was refused, as it was not sent to one of the three base URLs",
        );
        let mut response = Response::new(Either::Right(Full::from(REFUSAL)));
        *response.status_mut() = StatusCode::FORBIDDEN;
        response
    }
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
