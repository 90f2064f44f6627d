//! Where the recorder forwards to: one address for each variable, fixed when it starts.
//!
//! The first part of a request's path picks the route. Nothing else in a request has a say in the host.

use std::net::SocketAddr;
use std::time::Duration;

use hyper::Uri;
use url::{Host, Position, Url};

use super::capture::Tap;
use super::upstreams::Upstream;
use crate::api::Vendor;
use crate::base::Problem;
use crate::net::{HttpClient, HttpOptions};

const HTTP: HttpOptions = HttpOptions {
    may_use_proxy: true,
    // The app has its own.
    connect_timeout: None,
    // Many servers close a connection after five idle seconds, and a request sent just then would fail.
    idle_timeout: Duration::from_secs(4),
};

/// The recorder's routing table.
pub struct Routes {
    own_address: SocketAddr,
    routes: Vec<Route>,
}

/// An upstream, with the connections to it.
pub struct Route {
    pub upstream: Upstream,
    pub client: HttpClient<Tap>,
}

/// An environment variable that points an SDK at the recorder.
pub struct Variable {
    pub name: &'static str,
    pub value: String,
    /// The same with the user name and password that the variable had, which the SDK turns into a header.
    pub with_credentials: Option<String>,
}

impl Routes {
    pub fn new(own_address: SocketAddr, upstreams: Vec<Upstream>) -> Result<Routes, Problem> {
        let mut routes = Vec::new();
        for upstream in upstreams {
            let variable = upstream.variable;
            if is_same_server(&upstream.url, own_address) {
                return Err(
                    Problem::usage(format!("{variable} points at the recorder itself")).hint(
                        "start the recorder where the variable is unset, or names the real server",
                    ),
                );
            }
            let client = HttpClient::new(&upstream.url, &HTTP).map_err(|error| {
                Problem::usage(format!("cannot connect to {variable}: {error}"))
            })?;
            routes.push(Route { upstream, client });
        }
        Ok(Routes {
            own_address,
            routes,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.own_address
    }

    pub fn variables(&self) -> Vec<Variable> {
        let variable = |Route { upstream, .. }: &Route| {
            let place = format!(
                "{}{}{}",
                self.own_address, upstream.prefix, upstream.api_path
            );
            let credentials = &upstream.url[Position::BeforeUsername..Position::BeforeHost];
            Variable {
                name: upstream.variable,
                value: format!("http://{place}"),
                with_credentials: (!credentials.is_empty())
                    .then(|| format!("http://{credentials}{place}")),
            }
        };
        self.routes.iter().map(variable).collect()
    }

    /// The route that a request takes, and the rest of its path. None if it asks for anything else.
    pub fn find(&self, target: &Uri) -> Option<(&Route, String)> {
        // A target with a host of its own is meant for a general proxy, and `..` would climb out of the base URL.
        let path = target.path();
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        if target.authority().is_some() || decoded.split(['/', '\\']).any(|part| part == "..") {
            return None;
        }
        self.routes.iter().find_map(|route| {
            let rest = path.strip_prefix(&route.upstream.prefix)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| (route, route.with_version(rest)))
        })
    }
}

impl Route {
    pub fn host(&self) -> &str {
        &self.upstream.url[Position::BeforeHost..Position::AfterPort]
    }

    /// Vercel's SDK takes Anthropic's base URL to end in `/v1`, as its own default does. The official SDK adds that itself.
    fn with_version(&self, rest_of_path: &str) -> String {
        let lacks_version = self.upstream.vendor == Vendor::Anthropic
            && self.upstream.url.path() == "/"
            && ["/messages", "/files", "/skills"]
                .iter()
                .any(|start| rest_of_path.starts_with(start));
        let version = if lacks_version { "/v1" } else { "" };
        format!("{version}{rest_of_path}")
    }

    pub fn upstream_uri(&self, rest_of_path: &str, query: Option<&str>) -> Option<Uri> {
        let url = &self.upstream.url;
        let base = url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
        let mut uri = format!("{}://{base}{rest_of_path}", url.scheme());
        let queries: Vec<_> = url.query().into_iter().chain(query).collect();
        if !queries.is_empty() {
            uri = format!("{uri}?{}", queries.join("&"));
        }
        uri.parse().ok()
    }
}

pub fn is_same_server(url: &Url, address: SocketAddr) -> bool {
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
    use crate::record::upstreams::{self, AppEnvironment};

    fn forwarded(set: &[(&str, &str)], target: &str) -> Option<String> {
        let address = "127.0.0.1:4000".parse().unwrap();
        let app = AppEnvironment {
            variable: &|name| Some(set.iter().find(|(known, _)| *known == name)?.1.to_owned()),
            folders: &[],
            command: None,
        };
        let routes = Routes::new(address, upstreams::find(&app, &|_| {}).unwrap()).unwrap();
        let target: Uri = target.parse().unwrap();
        let (route, rest) = routes.find(&target)?;
        Some(route.upstream_uri(&rest, target.query())?.to_string())
    }

    #[test]
    fn with_no_variable_set_requests_go_to_the_provider() {
        for (target, upstream) in [
            (
                "/anthropic/v1/messages?beta=true",
                "https://api.anthropic.com/v1/messages?beta=true",
            ),
            (
                "/anthropic/messages",
                "https://api.anthropic.com/v1/messages",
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
            assert_eq!(forwarded(&[], target).as_deref(), Some(upstream));
        }
    }

    #[test]
    fn a_base_url_keeps_its_path_and_query() {
        let base = &[(
            "OPENAI_BASE_URL",
            "https://me:word@gateway.example:8443/team/?version=2",
        )];
        assert_eq!(
            forwarded(base, "/openai/v1/responses?a=b").as_deref(),
            Some("https://gateway.example:8443/team/responses?version=2&a=b")
        );
    }

    #[test]
    fn a_gateway_in_any_variable_takes_the_providers_place() {
        for (variable, base, target, path) in [
            (
                "OPENAI_API_BASE",
                "/v1",
                "/openai/v1/responses",
                "/v1/responses",
            ),
            (
                "ANTHROPIC_API_URL",
                "",
                "/anthropic/v1/messages",
                "/v1/messages",
            ),
            (
                "ANTHROPIC_API_BASE",
                "/v1/messages",
                "/anthropic/v1/messages",
                "/v1/messages",
            ),
            (
                "GEMINI_API_BASE",
                "/v1beta/",
                "/gemini/v1beta/models",
                "/v1beta/models",
            ),
        ] {
            let set = format!("https://gateway.example/team{base}");
            assert_eq!(
                forwarded(&[(variable, &set)], target),
                Some(format!("https://gateway.example/team{path}"))
            );
        }
    }

    #[test]
    fn a_gateway_that_the_variable_would_override_leaves_no_route() {
        for (variable, target) in [
            ("AZURE_OPENAI_ENDPOINT", "/openai/v1/responses"),
            ("LANGSMITH_GATEWAY", "/anthropic/v1/messages"),
        ] {
            assert_eq!(
                forwarded(&[(variable, "https://gateway.example")], target),
                None
            );
        }
        assert!(forwarded(&[("LANGSMITH_GATEWAY", "false")], "/anthropic/v1/messages").is_some());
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
            assert_eq!(forwarded(&[], target), None, "{target}");
        }
    }
}
