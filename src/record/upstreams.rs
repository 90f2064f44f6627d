//! Where an app would send its requests without the recorder, by the variables that SDKs and frameworks read.
//!
//! Setting a variable that was unset can override a gateway that is named some other way. That would send the
//! gateway's traffic and key to the public provider, so where there is a sign of one, the variable stays unset.

use std::path::PathBuf;

use url::Url;

use super::command_text::CommandText;
use crate::api::{self, Api, Vendor};
use crate::base::{Problem, limits, words};
use crate::files::read::read_text;

/// The variables of one provider.
struct Provider {
    api: &'static Api,
    /// The path that the recorder serves it under.
    prefix: &'static str,
    /// What LiteLLM, LangChain, LlamaIndex and others read before the SDK's own variable, or after it.
    aliases: &'static [&'static str],
    /// Each of these gives some library an address, which the SDK's variable would override.
    overridden: &'static [&'static str],
}

const PROVIDERS: [Provider; 3] = [
    Provider {
        api: &api::messages::API,
        prefix: "/anthropic",
        aliases: &["ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"],
        overridden: &["LANGSMITH_GATEWAY", "ANTHROPIC_PROFILE"],
    },
    Provider {
        api: &api::chat::API,
        // OpenAI's base URL ends in `/v1`, and some libraries insist on that.
        prefix: "/openai/v1",
        aliases: &["OPENAI_API_BASE", "OPENAI_API_BASE_URL"],
        overridden: &["AZURE_OPENAI_ENDPOINT"],
    },
    Provider {
        api: &api::gemini::API,
        prefix: "/gemini",
        aliases: &["GEMINI_API_BASE", "GEMINI_BASE_URL"],
        overridden: &["LANGSMITH_GATEWAY"],
    },
];

/// Libraries differ in how much of the path they want in an alias, and look at its end to see what to add.
const API_PATHS: [&str; 3] = ["/v1/messages", "/v1beta", "/v1"];
/// The files that dotenv, Next.js, Vite and Bun load. None of them replaces a variable that is set.
const DOTENV_FILES: [&str; 6] = [
    ".env",
    ".env.local",
    ".env.development",
    ".env.development.local",
    ".env.production",
    ".env.test",
];

/// A variable to point at the recorder, and the server that it stands for.
pub struct Upstream {
    pub variable: &'static str,
    pub vendor: Vendor,
    pub url: Url,
    /// The path that the recorder serves it under.
    pub prefix: String,
    /// The end of the variable's path that is the API's own. It is not in `url`, and stays in the variable.
    pub api_path: &'static str,
    /// The variable was unset, so an app that has a default of its own would have gone elsewhere.
    pub is_assumed: bool,
}

/// What an app is started with.
pub struct AppEnvironment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Where it may start to look for a `.env` file.
    pub folders: &'a [PathBuf],
    /// None for an app that the user starts, which gets no hook.
    pub command: Option<CommandText>,
}

/// `note` is told of each provider whose requests do not go the plain way.
pub fn find(app: &AppEnvironment, note: &dyn Fn(&str)) -> Result<Vec<Upstream>, Problem> {
    let mut upstreams = Vec::new();
    for provider in &PROVIDERS {
        let Some(endpoint) = &provider.api.endpoint else {
            continue;
        };
        let (variable, vendor) = (endpoint.base_url_variable, provider.api.vendor);
        let mut aliases = Vec::new();
        for alias in provider.aliases {
            if let Some(value) = app.value_of(alias) {
                aliases.push(Upstream::of_alias(alias, vendor, parse(alias, &value)?));
            }
        }
        let url = if let Some(value) = app.value_of(variable) {
            Some(parse(variable, &value)?)
        } else if let Some(sign) = app.sign_of_a_gateway(variable, provider) {
            let unrecorded = match app.command {
                Some(_) => "only Python and Node are recorded; to record another program",
                None => "its requests are not recorded; to record them",
            };
            note(&format!(
                "{sign}, which {variable} could override, so that is left unset and {unrecorded}, \
                 export {variable} with the address that the app uses"
            ));
            None
        } else if let Some(alias) = aliases.first() {
            note(&format!(
                "{variable} is unset, so its requests go to the address in {}",
                alias.variable
            ));
            Some(alias.url.clone())
        } else {
            Some(parse(variable, endpoint.base_url)?)
        };
        upstreams.extend(url.map(|url| Upstream {
            variable,
            vendor,
            url,
            prefix: provider.prefix.to_owned(),
            api_path: "",
            is_assumed: app.value_of(variable).is_none(),
        }));
        upstreams.append(&mut aliases);
    }
    Ok(upstreams)
}

impl Upstream {
    fn of_alias(variable: &'static str, vendor: Vendor, mut url: Url) -> Upstream {
        let mut prefix = format!("/{}", heck::AsKebabCase(variable));
        let mut api_path = "";
        let path = url.path().trim_end_matches('/').to_owned();
        if vendor == Vendor::OpenAi {
            prefix += "/v1";
        } else if let Some(ending) = API_PATHS.into_iter().find(|ending| path.ends_with(ending)) {
            url.set_path(&path[..path.len() - ending.len()]);
            api_path = ending;
        }
        Upstream {
            variable,
            vendor,
            url,
            prefix,
            api_path,
            is_assumed: false,
        }
    }
}

impl AppEnvironment<'_> {
    fn value_of(&self, name: &str) -> Option<String> {
        (self.variable)(name).filter(|value| !value.trim().is_empty())
    }

    /// A file's address is never used: the app may not load the file, and it may be a stranger's.
    fn sign_of_a_gateway(&self, variable: &'static str, provider: &Provider) -> Option<String> {
        let is_on = |value: String| !["false", "0", "no"].contains(&&*value.to_lowercase());
        if let Some(name) = provider
            .overridden
            .iter()
            .find(|name| self.value_of(name).is_some_and(is_on))
        {
            return Some(format!("{name} is set"));
        }
        let mut names = [&[variable], provider.aliases, provider.overridden].concat();
        names.retain(|name| self.value_of(name).is_none());
        let in_the_command = self.command.as_ref();
        if let Some(sign) = in_the_command.and_then(|command| command.address_for(&names)) {
            return Some(sign);
        }
        let folders = self.folders.iter().flat_map(|folder| folder.ancestors());
        let files = folders.flat_map(|folder| DOTENV_FILES.map(|name| folder.join(name)));
        // A virtual environment may have the same name.
        files
            .filter(|file| file.exists() && !file.is_dir())
            .find_map(|file| {
                let shown = words::shown_path(&file);
                // Password managers put a pipe there, which only the app may read.
                let text = file.is_file().then(|| read_text(&file, limits::SOURCE));
                let Some(Ok(text)) = text else {
                    return Some(format!("{shown} cannot be read, and may name a gateway"));
                };
                let (line, name) = first_assignment(&text, &names)?;
                Some(format!("{shown}:{line} sets {name}"))
            })
    }
}

/// The first line of a `.env` file that gives one of these variables a value.
fn first_assignment<'a>(text: &str, names: &[&'a str]) -> Option<(usize, &'a str)> {
    text.lines().zip(1..).find_map(|(line, number)| {
        let (name, value) = line.split_once('=')?;
        let name = name.trim().trim_start_matches("export ").trim();
        let has_value = !value.trim().trim_matches(['"', '\'']).is_empty();
        let known = names.iter().find(|known| has_value && **known == name)?;
        Some((number, *known))
    })
}

/// The value is never shown, as it may hold a key.
fn parse(variable: &str, value: &str) -> Result<Url, Problem> {
    let url = Url::parse(value).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            Problem::usage(format!("{variable} is not an http:// or https:// address"))
                .hint("correct it, or unset it to record requests to the provider")
        })
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn a_variable_that_a_dotenv_file_sets_is_left_for_the_app_to_load() {
        let project = tempfile::tempdir().unwrap();
        let text = "# GEMINI_API_BASE=https://old.example\nANTHROPIC_BASE_URL=\"\"\nexport OPENAI_API_BASE='https://gateway.example/SECRET'";
        std::fs::write(project.path().join(".env"), text).unwrap();
        let app = AppEnvironment {
            variable: &|_| None,
            folders: &[project.path().join("src")],
            command: None,
        };
        let notes = RefCell::new(String::new());
        let upstreams = find(&app, &|note| notes.borrow_mut().push_str(note)).unwrap();
        let variables: Vec<_> = upstreams.iter().map(|upstream| upstream.variable).collect();
        assert_eq!(variables, ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]);
        let notes = notes.into_inner();
        assert!(
            notes.contains(".env:3 sets OPENAI_API_BASE") && !notes.contains("SECRET"),
            "{notes}"
        );
    }
}
