//! Pooled connections to one server: direct, or through the web proxy that the environment names.
//!
//! No redirect is followed, as it would take a key to an address that the user did not choose.

use std::error::Error;
use std::io;
use std::time::Duration;

use hyper::Request;
use hyper::body::{Body, Bytes};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{self, Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use url::{Position, Url};

use super::tls;

/// How an [`HttpClient`] connects.
pub struct HttpOptions {
    pub may_use_proxy: bool,
    pub connect_timeout: Option<Duration>,
    /// How long a connection is kept for the next request.
    pub idle_timeout: Duration,
}

/// An HTTP client for one origin, whose requests have bodies of type `B`. Clones share the connections.
#[derive(Clone)]
pub struct HttpClient<B> {
    pool: Pool<B>,
    /// The server's host and port, and the way to it. It holds no credentials.
    target: String,
}

#[derive(Clone)]
enum Pool<B> {
    Direct(Client<HttpsConnector<HttpConnector>, B>),
    Tunnelled(Client<HttpsConnector<Tunnel<HttpsConnector<HttpConnector>>>, B>),
}

impl<B> HttpClient<B>
where
    B: Body<Data = Bytes, Error: Into<Box<dyn Error + Send + Sync>>> + Send + Unpin + 'static,
{
    /// Connects to nothing yet.
    pub fn new(server: &Url, options: &HttpOptions) -> io::Result<HttpClient<B>> {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(options.connect_timeout);
        tcp.enforce_http(false);
        let is_https = server.scheme() == "https";
        let connector = tls::over(tcp, is_https)?;
        let origin = server.origin().ascii_serialization();
        let origin = origin.parse().map_err(io::Error::other)?;
        let proxy = Matcher::from_env().intercept(&origin);
        let mut target = server[Position::BeforeHost..Position::AfterPort].to_owned();
        let pool = match proxy.filter(|_| options.may_use_proxy) {
            // Inside a tunnel, TLS keeps the key from the web proxy.
            Some(proxy)
                if is_https && matches!(proxy.uri().scheme_str(), Some("http" | "https")) =>
            {
                let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                let host = proxy.uri().host().unwrap_or_default();
                target += &format!(" through the proxy at {host}");
                Pool::Tunnelled(pooled(tls::over(tunnel, is_https)?, options))
            }
            Some(_) => {
                target += " directly (only an https:// address goes through a proxy, and never through SOCKS)";
                Pool::Direct(pooled(connector, options))
            }
            None => Pool::Direct(pooled(connector, options)),
        };
        Ok(HttpClient { pool, target })
    }

    /// The future must be polled on a [`Runtime`](super::Runtime).
    pub fn send(&self, request: Request<B>) -> ResponseFuture {
        match &self.pool {
            Pool::Direct(client) => client.request(request),
            Pool::Tunnelled(client) => client.request(request),
        }
    }

    /// `cannot reach HOST: CAUSE`
    pub fn explain(&self, error: &legacy::Error) -> String {
        let mut cause: &dyn Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let message = format!("cannot reach {}: {cause}", self.target);
        if message.contains("UnknownIssuer") {
            return format!("{message}; {}", tls::advice());
        }
        message
    }
}

fn pooled<C, B>(connector: C, options: &HttpOptions) -> Client<C, B>
where
    C: Connect + Clone,
    B: Body<Data = Bytes> + Send,
{
    Client::builder(TokioExecutor::new())
        .http1_preserve_header_case(true)
        .pool_idle_timeout(options.idle_timeout)
        .build(connector)
}
