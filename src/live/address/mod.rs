//! Where a model is asked, and with which key.
//!
//! Flags, the environment and the built-in catalogue decide both. A project's files may be a stranger's, and have no say.

mod keys;
mod provider;
#[cfg(test)]
mod tests;

use std::fmt;

use url::{Host, Url};

use self::provider::{OWN_SERVERS, Provider, has_another_provider};
use super::ClientOptions;
use super::credentials::Credentials;
use crate::api::Vendor;
use crate::base::{Problem, words};
use crate::billing::{Catalog, DEFAULT_MODEL, Model};

const FLAG: &str = "--base-url";
const DEEPSEEK_URL: &str = "https://api.deepseek.com";
const LLAMA_CPP_URL: &str = "http://127.0.0.1:9931/v1";

/// Reads a variable of the environment. One that is blank counts as not set.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The server that a model is asked at, with the credentials for it. It is shown as its host and port.
#[derive(Clone, Debug)]
pub struct Address {
    pub(super) base: Url,
    pub(super) credentials: Credentials,
    /// What to do if the server wants a key and none was sent.
    pub(super) how_to_give_a_key: String,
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
    pub fn of(model: &Model, flags: &ClientOptions, env: Environment) -> Result<Address, Problem> {
        let (chosen_at, model) = (model.chosen_at.as_ref(), model.built_in());
        let chosen = choose(model, flags.base_url.as_deref(), env)?;
        if chosen.by.is_none() && model.is_retired() {
            let message = format!(
                "`{}` is retired, so its provider no longer serves it",
                model.name
            );
            return Err(Problem::usage(message).hint("choose another with --model"));
        }
        let mut address = Address::with_credentials(model, &chosen, flags, env)?;
        if let Some(place) = chosen_at
            && let Some(what) = address.what_the_project_would_decide(model, &chosen, flags, env)
        {
            let name = words::clip(&model.dialect.model_id, 60);
            let way_out = format!(
                "name the model yourself, with --model {}",
                shell_words::quote(&name)
            );
            // The user's own server on this machine is asked all the same, as it seldom wants a key.
            let is_users_own = chosen.by == Some(FLAG) || Provider::of(model) == Provider::Open;
            if !(is_users_own && address.is_on_this_machine()) {
                let message = format!(
                    "the project's model `{name}` would be asked at {address}, and a project cannot {what}"
                );
                return Err(Problem::usage(message).or_at(Some(place)).hint(way_out));
            }
            address.credentials = Credentials::default();
            address.how_to_give_a_key = way_out;
        }
        Ok(address)
    }

    /// A project's `model` may choose among the models of a provider that the user has chosen, and no more.
    fn what_the_project_would_decide(
        &self,
        model: &Model,
        chosen: &BaseUrl,
        flags: &ClientOptions,
        env: Environment,
    ) -> Option<&'static str> {
        let provider = Provider::of(model);
        let usual = Catalog::built_in()
            .known(DEFAULT_MODEL)
            .map(|model| Provider::of(model));
        let is_settled_by_flags = flags.is_api_named && provider != Provider::DeepSeek;
        let used: Vec<_> = chosen
            .by
            .into_iter()
            .chain(self.credentials.variable)
            .collect();
        if Some(provider) != usual && !is_settled_by_flags && has_another_provider(&used, env) {
            return Some("choose among your providers and keys");
        }
        let is_paid = provider != Provider::Open && self.credentials.variable.is_some();
        (is_paid && model.prices.input.is_none())
            .then_some("choose a paid model whose price the budget does not know")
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
        self.credentials.scrub(text)
    }
}

fn choose(model: &Model, flag: Option<&str>, env: Environment) -> Result<BaseUrl, Problem> {
    if let Some(url) = flag {
        let (url, by) = (url.trim().to_owned(), Some(FLAG));
        return Ok(BaseUrl { url, by });
    }
    let dialect = &model.dialect;
    let endpoint = dialect.endpoint();
    let provider = Provider::of(model);
    let mut variables = Vec::new();
    if provider == Provider::Open && dialect.api.vendor == Vendor::OpenAi {
        variables.extend(OWN_SERVERS.map(|(url, _)| url));
    }
    variables.push(endpoint.base_url_variable);
    for variable in variables {
        if let Some(url) = env(variable) {
            let by = Some(variable);
            return Ok(BaseUrl { url, by });
        }
    }
    let url = if provider == Provider::Vendor(dialect.api.vendor) {
        endpoint.base_url
    } else if provider == Provider::DeepSeek && dialect.api.vendor == Vendor::OpenAi {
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
