//! Where the recorder forwards to: one address for each provider, fixed when it starts.
//!
//! The first part of a request's path picks the provider. Nothing else in a request has a say in the host.

use std::net::SocketAddr;

use hyper::Uri;
use url::{Host, Position, Url};

use super::connections::Connections;
use crate::api::{self, Api};
use crate::base::Problem;

/// Each with the path that it is served under. OpenAI's base URL ends in `/v1`, and some libraries insist on that.
const PROVIDERS: [(&Api, &str); 3] = [
    (&api::messages::API, "/anthropic"),
    (&api::chat::API, "/openai/v1"),
    (&api::gemini::API, "/gemini"),
];

pub struct Routes {
    own_address: SocketAddr,
    routes: Vec<Route>,
}

pub struct Route {
    pub variable: &'static str,
    prefix: &'static str,
    upstream: Url,
    pub connections: Connections,
}

/// An environment variable that points an SDK at the recorder.
pub struct Variable {
    pub name: &'static str,
    pub value: String,
    /// The same with the user name and password that the variable had, which the SDK turns into a header.
    pub with_credentials: Option<String>,
}

impl Routes {
    /// `environment` gives the variables as they were before the recorder started.
    pub fn new(
        own_address: SocketAddr,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Routes, Problem> {
        let mut routes = Vec::new();
        for (api, prefix) in PROVIDERS {
            let Some(endpoint) = &api.endpoint else {
                continue;
            };
            let variable = endpoint.base_url_variable;
            let set = environment(variable).filter(|value| !value.trim().is_empty());
            // The value is never shown, as it may hold a key.
            let upstream = Url::parse(set.as_deref().unwrap_or(endpoint.base_url))
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"))
                .ok_or_else(|| {
                    Problem::usage(format!("{variable} is not an http:// or https:// address"))
                        .hint("correct it, or unset it to record requests to the provider")
                })?;
            if is_same_server(&upstream, own_address) {
                return Err(
                    Problem::usage(format!("{variable} points at the recorder itself")).hint(
                        "start the recorder where the variable is unset, or names the real server",
                    ),
                );
            }
            let connections = Connections::to(&upstream).map_err(|error| {
                Problem::usage(format!("cannot connect to {variable}: {error}"))
            })?;
            routes.push(Route {
                connections,
                variable,
                prefix,
                upstream,
            });
        }
        Ok(Routes {
            own_address,
            routes,
        })
    }

    pub fn variables(&self) -> Vec<Variable> {
        let variable = |route: &Route| {
            let place = format!("{}{}", self.own_address, route.prefix);
            let credentials = &route.upstream[Position::BeforeUsername..Position::BeforeHost];
            Variable {
                name: route.variable,
                value: format!("http://{place}"),
                with_credentials: (!credentials.is_empty())
                    .then(|| format!("http://{credentials}{place}")),
            }
        };
        self.routes.iter().map(variable).collect()
    }

    /// The route that a request takes, and the rest of its path. None if it asks for anything else.
    pub fn find<'a>(&self, target: &'a Uri) -> Option<(&Route, &'a str)> {
        // A target with a host of its own is meant for a general proxy, and `..` would climb out of the base URL.
        let path = target.path();
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        if target.authority().is_some() || decoded.split(['/', '\\']).any(|part| part == "..") {
            return None;
        }
        self.routes.iter().find_map(|route| {
            let rest = path.strip_prefix(route.prefix)?;
            (rest.is_empty() || rest.starts_with('/')).then_some((route, rest))
        })
    }
}

impl Route {
    /// The provider's host and port, which hold no key.
    pub fn host(&self) -> &str {
        &self.upstream[Position::BeforeHost..Position::AfterPort]
    }

    pub fn upstream_uri(&self, rest_of_path: &str, query: Option<&str>) -> Option<Uri> {
        let (scheme, base_path) = (
            self.upstream.scheme(),
            self.upstream.path().trim_end_matches('/'),
        );
        let mut uri = format!("{scheme}://{}{base_path}{rest_of_path}", self.host());
        let queries: Vec<_> = self.upstream.query().into_iter().chain(query).collect();
        if !queries.is_empty() {
            uri = format!("{uri}?{}", queries.join("&"));
        }
        uri.parse().ok()
    }
}

fn is_same_server(url: &Url, address: SocketAddr) -> bool {
    let is_here = match url.host() {
        Some(Host::Ipv4(ip)) => ip == address.ip() || ip.is_unspecified(),
        Some(Host::Domain(name)) => name == "localhost",
        _ => false,
    };
    is_here && url.port_or_known_default() == Some(address.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forwarded(set: Option<&str>, target: &str) -> Option<String> {
        let address = "127.0.0.1:4000".parse().unwrap();
        let routes = Routes::new(address, &|_| set.map(str::to_owned)).unwrap();
        let target: Uri = target.parse().unwrap();
        let (route, rest) = routes.find(&target)?;
        Some(route.upstream_uri(rest, target.query())?.to_string())
    }

    #[test]
    fn with_no_variable_set_requests_go_to_the_provider() {
        for (target, upstream) in [
            (
                "/anthropic/v1/messages?beta=true",
                "https://api.anthropic.com/v1/messages?beta=true",
            ),
            (
                "/openai/v1/responses",
                "https://api.openai.com/v1/responses",
            ),
            (
                "/gemini/v1beta/models",
                "https://generativelanguage.googleapis.com/v1beta/models",
            ),
        ] {
            assert_eq!(forwarded(None, target).as_deref(), Some(upstream));
        }
    }

    #[test]
    fn a_base_url_keeps_its_path_and_query() {
        let base = Some("https://me:word@gateway.example:8443/team/?version=2");
        assert_eq!(
            forwarded(base, "/openai/v1/responses?a=b").as_deref(),
            Some("https://gateway.example:8443/team/responses?version=2&a=b")
        );
    }

    #[test]
    fn no_target_names_another_host_or_leaves_the_base() {
        for target in [
            "http://other.example/anthropic/v1/messages",
            "/anthropic.other.example/v1",
            "/anthropic@other.example/v1",
            "/anthropic/../admin",
            "/anthropic/%2e%2e/admin",
            "/v1/messages",
        ] {
            assert_eq!(forwarded(None, target), None, "{target}");
        }
    }
}
