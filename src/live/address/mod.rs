//! Where a model is asked, and with which key.
//!
//! Both come from flags and the environment alone. A project's files may be a stranger's, and have no say.

#[cfg(test)]
mod tests;

use std::fmt;

use url::{Host, Url};

use super::key::ApiKey;
use crate::api::Vendor;
use crate::base::{Problem, words};
use crate::billing::Model;

const DEEPSEEK_URL: &str = "https://api.deepseek.com";
const LLAMA_CPP_URL: &str = "http://127.0.0.1:9931/v1";

/// Services that speak another vendor's API, each with the variable for its own key.
const SERVICES: [(&str, &str); 2] = [
    ("api.deepseek.com", "DEEPSEEK_API_KEY"),
    ("openrouter.ai", "OPENROUTER_API_KEY"),
];

/// Servers for open models: the variable for the address, and the one for a key, which they seldom want.
const OWN_SERVERS: [(&str, &str); 2] = [
    ("VLLM_BASE_URL", "VLLM_API_KEY"),
    ("OLLAMA_BASE_URL", "OLLAMA_API_KEY"),
];

/// Reads a variable of the environment. One that is blank counts as not set.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// It is shown as its host and port.
#[derive(Clone, Debug)]
pub struct Address {
    base: Url,
    pub(super) key: Option<ApiKey>,
}

/// A base URL as it was given, and the flag or variable that gave it.
struct BaseUrl {
    url: String,
    by: Option<&'static str>,
}

pub fn process_environment(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

impl Address {
    pub fn of(model: &Model, flag: Option<&str>, env: Environment) -> Result<Address, Problem> {
        let chosen = choose(model, flag, env)?;
        if chosen.by.is_none() && model.is_retired() {
            let message = format!(
                "`{}` is retired, so its provider no longer serves it",
                model.name
            );
            return Err(Problem::usage(message).hint("choose another with --model"));
        }
        let mut address = Address {
            base: parse(&chosen)?,
            key: None,
        };
        let own_server = OWN_SERVERS.iter().find(|(url, _)| chosen.by == Some(url));
        let variables = match own_server {
            Some((_, key_variable)) => vec![*key_variable],
            None => address.key_variables(model, &chosen),
        };
        for variable in &variables {
            if let Some(secret) = env(variable) {
                address.key = Some(ApiKey::new(variable, secret)?);
                return Ok(address);
            }
        }
        if address.is_on_this_machine() || own_server.is_some() {
            return Ok(address);
        }
        let variables = variables.join(" or ");
        Err(
            Problem::usage(format!("there is no key for {address}: set {variables}"))
                .hint("a server on this machine needs none; name it with --base-url"),
        )
    }

    /// The variables that may hold this address's key, best first. One service's key never goes to another.
    fn key_variables(&self, model: &Model, chosen: &BaseUrl) -> Vec<&'static str> {
        let endpoint = model.dialect.endpoint();
        let host = self.base.host_str().unwrap_or_default();
        let mut variables = Vec::new();
        match SERVICES.iter().find(|(service, _)| *service == host) {
            Some((_, own)) => {
                variables.push(*own);
                // Someone who points an SDK's address at a service puts its key in the SDK's variable too.
                if chosen.by == Some(endpoint.base_url_variable) {
                    variables.extend(endpoint.key_variables);
                }
            }
            None => {
                if is_deepseek(model) && chosen.by == Some("--base-url") {
                    variables.push(SERVICES[0].1);
                }
                variables.extend(endpoint.key_variables);
            }
        }
        variables
    }

    pub fn is_on_this_machine(&self) -> bool {
        match self.base.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        }
    }

    /// The URL to post to. `path` may end in a query.
    pub(super) fn url(&self, path: &str) -> String {
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let mut base_path = self.base.path().trim_end_matches('/');
        // People give Anthropic's address with its `/v1`, as they must for OpenAI's.
        for version in ["/v1", "/v1beta"] {
            if path.starts_with(&format!("{version}/")) {
                base_path = base_path.strip_suffix(version).unwrap_or(base_path);
            }
        }
        let mut url = self.base.clone();
        url.set_path(&format!("{base_path}{path}"));
        let mut queries = vec![self.base.query().unwrap_or_default(), query];
        queries.retain(|query| !query.is_empty());
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url.into()
    }

    /// The text with the key taken out.
    pub(super) fn scrub(&self, text: &str) -> String {
        match &self.key {
            Some(key) => key.scrub(text),
            None => text.to_owned(),
        }
    }
}

fn choose(model: &Model, flag: Option<&str>, env: Environment) -> Result<BaseUrl, Problem> {
    if let Some(url) = flag {
        let (url, by) = (url.trim().to_owned(), Some("--base-url"));
        return Ok(BaseUrl { url, by });
    }
    let dialect = &model.dialect;
    let endpoint = dialect.endpoint();
    let is_vendors_own = model.vendor == dialect.api.vendor && !dialect.one_system_message;
    let is_open_model = !is_vendors_own && model.vendor == Vendor::OpenAi && !is_deepseek(model);
    let mut variables = Vec::new();
    if is_open_model && dialect.api.vendor == Vendor::OpenAi {
        variables.extend(OWN_SERVERS.map(|(url, _)| url));
    }
    variables.push(endpoint.base_url_variable);
    for variable in variables {
        if let Some(url) = env(variable) {
            let by = Some(variable);
            return Ok(BaseUrl { url, by });
        }
    }
    let url = if is_vendors_own {
        endpoint.base_url
    } else if is_deepseek(model) && dialect.api.vendor == Vendor::OpenAi {
        DEEPSEEK_URL
    } else if model.name == "llama.cpp" {
        LLAMA_CPP_URL
    } else {
        let name = words::clip(&dialect.model_id, 60);
        return Err(
            Problem::usage(format!("it is not known where `{name}` is served"))
                .hint("name the server with --base-url, such as http://127.0.0.1:11434/v1"),
        );
    };
    let url = url.to_owned();
    Ok(BaseUrl { url, by: None })
}

fn is_deepseek(model: &Model) -> bool {
    model.name.starts_with("deepseek")
}

/// The URL is never quoted, as it may hold a key.
fn parse(chosen: &BaseUrl) -> Result<Url, Problem> {
    let source = chosen.by.unwrap_or("the address");
    let url = Url::parse(&chosen.url).ok();
    let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
        return Err(Problem::usage(format!(
            "{source} must be a URL that starts with http:// or https://"
        ))
        .hint("such as http://127.0.0.1:9931/v1"));
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(
            Problem::usage(format!("{source} must not hold a name or a password"))
                .hint("a key goes in the provider's variable, such as OPENAI_API_KEY"),
        );
    }
    Ok(url)
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.base.host_str().unwrap_or_default())?;
        match self.base.port() {
            Some(port) => write!(out, ":{port}"),
            None => Ok(()),
        }
    }
}
