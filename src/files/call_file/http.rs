//! Reads the `http` entries of a call or a step.

use std::collections::BTreeMap;

use hyper::header::{HeaderName, HeaderValue};

use super::located::Node;
use crate::base::{Problem, words};
use crate::script::{Http, HttpAnswer, HttpEntry};

const ANSWER_KEYS: [&str; 4] = ["status", "headers", "json", "text"];
const METHODS: [&str; 8] = [
    "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "*",
];
/// The web allows these no body.
const BODILESS: [u16; 3] = [204, 205, 304];
const EXAMPLE: &str =
    r#"an entry looks like "GET https://api.example/drivers*": {"status": 200, "json": {}}"#;

pub fn http(node: Node) -> Result<Http, Problem> {
    let fields = node.fields().map_err(|problem| problem.hint(EXAMPLE))?;
    let mut entries: Vec<HttpEntry> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for (request, node) in fields.all() {
        if !seen.insert(request) {
            return Err(node.problem(format!("`http` has \"{request}\" twice")));
        }
        let entry = HttpEntry {
            request: request.to_owned(),
            answer: answer(node)?,
        };
        check_request(&entry).map_err(|why| node.problem(why).hint(EXAMPLE))?;
        entries.push(entry);
    }
    Ok(Http(entries))
}

fn check_request(entry: &HttpEntry) -> Result<(), String> {
    let (method, address) = entry.method_and_address();
    let method = method.to_uppercase();
    if !METHODS.contains(&method.as_str()) {
        return Err(words::unknown("method", &method, METHODS));
    }
    let can_match = address.starts_with('*') || address.starts_with("http");
    if !can_match {
        return Err(format!(
            "\"{address}\" can match no request: start it with https://, http:// or *"
        ));
    }
    Ok(())
}

fn answer(node: Node) -> Result<HttpAnswer, Problem> {
    if !node.is_object() {
        return Err(node.problem("an answer is an object").hint(EXAMPLE));
    }
    let fields = node.fields()?.only(&ANSWER_KEYS).map_err(|stray| {
        stray.hint("an answer has `status`, `headers`, and its body under `json` or `text`")
    })?;
    let answer = HttpAnswer {
        status: fields.read("status", status)?,
        headers: fields.read("headers", headers)?.unwrap_or_default(),
        json: fields.raw("json").map(Node::value).transpose()?,
        text: fields.read("text", Node::text)?,
    };
    if answer.json.is_some() && answer.text.is_some() {
        return Err(node.problem("an answer has one body, and this has both `json` and `text`"));
    }
    let has_body = answer.json.is_some() || answer.text.is_some();
    match answer.status {
        Some(status) if has_body && BODILESS.contains(&status) => {
            Err(node.problem(format!("an answer with the status {status} has no body")))
        }
        _ => Ok(answer),
    }
}

fn status(node: Node) -> Result<u16, Problem> {
    let wanted = "a whole number from 200 to 599";
    // Some tools write every number with a point.
    let status: f64 = node.read(wanted)?;
    if status.fract() == 0.0 && (200.0..600.0).contains(&status) {
        Ok(status as u16)
    } else {
        Err(node.must_be(wanted))
    }
}

fn headers(node: Node) -> Result<BTreeMap<String, String>, Problem> {
    let headers: BTreeMap<String, String> = node.read("an object whose values are texts")?;
    for (name, value) in &headers {
        if HeaderName::try_from(name).is_err()
            || !value.is_ascii()
            || HeaderValue::try_from(value).is_err()
        {
            return Err(node.problem(format!("`{name}` with this value is not a valid header")));
        }
    }
    Ok(headers)
}
