//! Collects the elements of a logged body, whatever its API, and makes a request of them.

use std::collections::HashMap;

use serde_json::Value;

use super::settings::is_long;
use super::{BodyPath, Content, Element, Marker, MarkerStyle, Request, Role, Settings};

/// A reader adds the tools first, then the system text, then the messages.
pub struct BodyReader {
    pub request: Request,
    /// Where in the body the reader is.
    path: Option<BodyPath>,
    /// The names of the tools called so far, by the call's id. Most APIs do not repeat the name in the result.
    called: HashMap<String, String>,
    /// The definitions of the tools that stay out of the prompt until a search finds them, by name.
    pub deferred: HashMap<String, String>,
}

impl BodyReader {
    pub fn new(body: &Value) -> BodyReader {
        BodyReader {
            request: Request {
                settings: Settings::of(body),
                ..Request::default()
            },
            path: None,
            called: HashMap::new(),
            deferred: HashMap::new(),
        }
    }

    /// Reads a top-level field, or each item of it if it is a list. Elements and errors get their place in the body.
    pub fn each(
        &mut self,
        field: &'static str,
        value: &Value,
        mut read: impl FnMut(&Value, &mut BodyReader) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut read_at = |index, item| {
            let path = BodyPath { field, index };
            self.path = Some(path);
            read(item, self).map_err(|cause| format!("in `{path}`, {cause}"))
        };
        match value {
            Value::Null => {}
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    read_at(Some(index), item)?;
                }
            }
            single => read_at(None, single)?,
        }
        Ok(())
    }

    pub fn tool(&mut self, name: &str, description: &str, schema: &Value) {
        let tool = self.element(Content::Tool {
            name: name.to_owned(),
            description: description.to_owned(),
            schema: schema.clone(),
        });
        self.request.tools.push(tool);
    }

    /// A tool of the provider's own, whose description is not in the body.
    pub fn built_in_tool(&mut self, tool: &Value) {
        self.request.settings.has_server_tool = true;
        let tool = self.element(Content::Opaque {
            role: Role::System,
            kind: "tool".to_owned(),
            json: without_marker(tool),
        });
        self.request.tools.push(tool);
    }

    pub fn text(&mut self, role: Role, opens: bool, text: &str) {
        let text = text.into();
        self.push(Content::Text { role, opens, text });
    }

    pub fn call(&mut self, id: &str, name: &str, arguments: &str) {
        if !id.is_empty() {
            self.called.insert(id.to_owned(), name.to_owned());
        }
        self.push(Content::Call {
            id: id.to_owned(),
            name: name.to_owned(),
            arguments: arguments.to_owned(),
        });
    }

    pub fn result(&mut self, id: &str, name: Option<&str>, text: &str, error: bool) {
        let name = self.called.get(id).map(String::as_str).or(name);
        self.push(Content::Result {
            id: id.to_owned(),
            name: name.unwrap_or_default().to_owned(),
            text: text.into(),
            error,
        });
    }

    pub fn opaque(&mut self, role: Role, kind: &str, json: &Value) {
        self.request.settings.has_image |= kind.contains("image");
        self.push(Content::Opaque {
            role,
            kind: kind.to_owned(),
            json: without_marker(json),
        });
    }

    /// Marks the newest element, if `holder` has a marker.
    pub fn mark_from(&mut self, holder: &Value) {
        for style in MarkerStyle::ALL {
            let marker = &holder[style.field()];
            if marker.is_object() {
                let long = is_long(&marker["ttl"]);
                self.mark(Marker { style, long });
            }
        }
    }

    /// Marks the newest element, unless it has a marker.
    pub fn mark(&mut self, marker: Marker) {
        let request = &mut self.request;
        let lists = [
            &mut request.messages,
            &mut request.system,
            &mut request.tools,
        ];
        if let Some(newest) = lists.into_iter().find_map(|list| list.last_mut()) {
            newest.marker.get_or_insert(marker);
        }
    }

    pub fn finish(mut self, body: &Value) -> Request {
        // A marker on the body itself stands for one on its last block.
        self.mark_from(body);
        self.request
    }

    fn push(&mut self, content: Content) {
        let is_system_text = content.role() == Role::System && self.request.messages.is_empty();
        let element = self.element(content);
        if is_system_text {
            self.request.system.push(element);
        } else {
            self.request.messages.push(element);
        }
    }

    fn element(&self, content: Content) -> Element {
        Element {
            path: self.path,
            ..content.into()
        }
    }
}

/// Moving a marker does not change a prefix, so it is no part of what is compared.
fn without_marker(json: &Value) -> Value {
    let mut json = json.clone();
    if let Some(fields) = json.as_object_mut() {
        for style in MarkerStyle::ALL {
            fields.shift_remove(style.field());
        }
    }
    json
}
