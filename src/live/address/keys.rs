//! Which of the environment's keys and headers go to a server.

use url::Url;

use super::provider::{DEEPSEEK_KEY, OWN_SERVERS, Provider, SERVICES};
use super::{Address, BaseUrl, Environment, FLAG, parse};
use crate::base::Problem;
use crate::billing::Model;
use crate::live::ClientOptions;
use crate::live::credentials::Credentials;

impl Address {
    /// Refuses a hosted model for which there is no key.
    pub(super) fn with_credentials(
        model: &Model,
        chosen: &BaseUrl,
        flags: &ClientOptions,
        env: Environment,
    ) -> Result<Address, Problem> {
        let (base, endpoint) = (parse(chosen)?, model.dialect.endpoint());
        let mut variables = own_key_variables(model, &base, chosen);
        let is_sdks_server = is_sdks_server(model, &base, chosen, flags);
        if is_sdks_server {
            variables.extend(endpoint.key_variables);
        }
        let mut credentials = Credentials::default();
        let key = variables.iter().find_map(|name| Some((*name, env(name)?)));
        if let Some((variable, key)) = &key {
            credentials.add_key(variable, key, endpoint)?;
        }
        if is_sdks_server
            && key.is_none_or(|(variable, _)| endpoint.key_variables.contains(&variable))
        {
            for (variable, header) in endpoint.header_variables {
                if let Some(value) = env(variable) {
                    credentials.add_header(variable, header, &value)?;
                }
            }
            if let Some(variable) = endpoint.custom_headers_variable {
                credentials.add_lines(variable, &env(variable).unwrap_or_default())?;
            }
        }
        let how_to_give_a_key = match &variables[..] {
            [] => format!(
                "--api {} sends the one in {}",
                model.dialect.api.name, endpoint.key_variables[0]
            ),
            _ => format!("set {}", variables.join(" or ")),
        };
        let is_hosted =
            is_sdks_server || service_key(&base).is_some() || Provider::of(model) != Provider::Open;
        let address = Address {
            base,
            credentials,
            how_to_give_a_key,
        };
        if is_hosted
            && address.credentials.variable.is_none()
            && !address.is_on_this_machine()
            && own_server_key(chosen).is_none()
        {
            let message = format!(
                "there is no key for {address}: {}",
                address.how_to_give_a_key
            );
            return Err(Problem::usage(message)
                .hint("a server on this machine needs none; name it with --base-url"));
        }
        Ok(address)
    }
}

/// The variables for the key of a server that is not the API's vendor's, best first.
fn own_key_variables(model: &Model, base: &Url, chosen: &BaseUrl) -> Vec<&'static str> {
    let by_model = match &*model.name {
        _ if chosen.by.is_some_and(|by| by != FLAG) => None,
        "vllm" => Some("VLLM_API_KEY"),
        "llama.cpp" => Some("LLAMA_API_KEY"),
        _ => (Provider::of(model) == Provider::DeepSeek).then_some(DEEPSEEK_KEY),
    };
    Vec::from_iter(own_server_key(chosen).or(service_key(base)).or(by_model))
}

fn own_server_key(chosen: &BaseUrl) -> Option<&'static str> {
    Some(
        OWN_SERVERS
            .iter()
            .find(|(url, _)| chosen.by == Some(url))?
            .1,
    )
}

fn service_key(base: &Url) -> Option<&'static str> {
    Some(
        SERVICES
            .iter()
            .find(|(host, _)| base.host_str() == Some(host))?
            .1,
    )
}

/// Whether the key and headers of the API's SDK are meant for this server. One service's key never goes to another.
fn is_sdks_server(model: &Model, base: &Url, chosen: &BaseUrl, flags: &ClientOptions) -> bool {
    let endpoint = model.dialect.endpoint();
    // Someone who points an SDK's address at a server puts that server's key in the SDK's variable too.
    if chosen.by == Some(endpoint.base_url_variable) {
        return true;
    }
    if own_server_key(chosen).or(service_key(base)).is_some() {
        return false;
    }
    let is_vendors_address =
        Url::parse(endpoint.base_url).is_ok_and(|url| url.origin() == base.origin());
    is_vendors_address
        || flags.is_api_named
        || Provider::of(model) == Provider::Vendor(model.dialect.api.vendor)
}
