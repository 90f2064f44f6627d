//! The recorder's connections to one provider: direct, or through the web proxy that the app would have used.

use std::io;
use std::time::Duration;

use hyper::Request;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use url::Url;

use super::capture::Tap;

/// Many servers close a connection after five idle seconds, and a request sent just then would fail.
const IDLE_CONNECTION: Duration = Duration::from_secs(4);

pub struct Connections {
    client: AnyClient,
    /// The way that they take, as it follows "cannot reach HOST".
    pub way: String,
}

enum AnyClient {
    Direct(Client<HttpsConnector<HttpConnector>, Tap>),
    Tunnelled(Client<HttpsConnector<Tunnel<HttpConnector>>, Tap>),
}

impl Connections {
    pub fn to(provider: &Url) -> io::Result<Connections> {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.enforce_http(false);
        let origin = provider.origin().ascii_serialization();
        let origin = origin.parse().map_err(io::Error::other)?;
        let Some(web_proxy) = Matcher::from_env().intercept(&origin) else {
            return Connections::direct(tcp, "");
        };
        // Inside a tunnel, TLS keeps the key from the web proxy.
        if provider.scheme() != "https" || web_proxy.uri().scheme_str() != Some("http") {
            let way = " directly (only an https:// address goes through a proxy, and only an http:// one)";
            return Connections::direct(tcp, way);
        }
        let mut tunnel = Tunnel::new(web_proxy.uri().clone(), tcp);
        if let Some(credentials) = web_proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let host = web_proxy.uri().host().unwrap_or_default();
        Ok(Connections {
            client: AnyClient::Tunnelled(pooled(with_tls(tunnel)?)),
            way: format!(" through the proxy at {host}"),
        })
    }

    fn direct(tcp: HttpConnector, way: &str) -> io::Result<Connections> {
        Ok(Connections {
            client: AnyClient::Direct(pooled(with_tls(tcp)?)),
            way: way.to_owned(),
        })
    }

    pub fn send(&self, request: Request<Tap>) -> ResponseFuture {
        match &self.client {
            AnyClient::Direct(client) => client.request(request),
            AnyClient::Tunnelled(client) => client.request(request),
        }
    }
}

fn with_tls<C>(connector: C) -> io::Result<HttpsConnector<C>> {
    #[expect(
        deprecated,
        reason = "ring needs no more than a C compiler to build, unlike the post-quantum provider"
    )]
    let crypto = rustls::crypto::ring::default_provider();
    Ok(HttpsConnectorBuilder::new()
        .with_provider_and_webpki_roots(crypto)
        .map_err(io::Error::other)?
        .https_or_http()
        .enable_http1()
        .wrap_connector(connector))
}

fn pooled<C: Connect + Clone>(connector: C) -> Client<C, Tap> {
    Client::builder(TokioExecutor::new())
        .http1_preserve_header_case(true)
        .pool_idle_timeout(IDLE_CONNECTION)
        .build(connector)
}
