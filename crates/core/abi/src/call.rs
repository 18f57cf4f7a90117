//! How the two generated kinds of skill are called.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// One HTTP request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Http {
    /// The method, in capitals.
    pub method: String,
    /// The path under the caller's base URL. `{id}` stands for `params.id`, and `{rest*}` for a
    /// value that may hold `/` or be absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The error message that a call throws if there is no URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unresolved: Option<String>,
    /// A server in place of the base URL: a URL, or a path under the base URL's origin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The body's media type, if it is not `application/json`: other JSON, a URL-encoded form or text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// The `Accept` header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accept: Option<String>,
    /// How values of the input are written, by their JSON pointers, as in `/query/tags`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub styles: BTreeMap<String, Style>,
    /// What the server wants for authentication, which a 401 then names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<Credential>,
}

/// How a parameter is written, in OpenAPI's terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    /// One of OpenAPI's styles, or `json`.
    pub style: String,
    /// Whether each item or key becomes a parameter of its own.
    pub explode: bool,
}

/// Where a credential goes. It never holds the credential itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    /// `header`, `query` or `cookie`.
    #[serde(rename = "in")]
    pub place: String,
    /// The name of the header, parameter or cookie.
    pub name: String,
    /// The word before the credential, such as `Bearer`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
}

impl Http {
    /// A request to `url`, such as `/users/{id}`.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        Self { method: method.to_ascii_uppercase(), url: Some(url.into()), ..Self::default() }
    }

    /// A request whose URL is unknown. `help` tells the caller what to set.
    pub fn unresolved(method: &str, help: impl Into<String>) -> Self {
        Self {
            method: method.to_ascii_uppercase(),
            unresolved: Some(help.into()),
            ..Self::default()
        }
    }
}

/// A program and its arguments. No shell is involved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// A bare name, looked up in the nearest `node_modules/.bin` and then the PATH, or a path
    /// inside the scope's folder.
    pub program: String,
    /// The arguments, in order.
    pub args: Vec<Argument>,
    /// How to read the outcome, if not as exit code and output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
}

/// One piece of a command line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Argument {
    /// Passed as it is.
    Literal(String),
    /// Taken from the input, and left out if absent.
    Input {
        /// The input's key.
        input: String,
        /// Without a flag the value is positional.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        flag: Option<String>,
    },
}

/// A program's way of reporting that the runtime understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Protocol {
    /// `mandu db seed --json`, which exits 0 even when nothing ran.
    ManduSeed,
}

impl Command {
    /// Runs `program` with no arguments yet.
    pub fn new(program: &str) -> Self {
        Self { program: program.into(), args: Vec::new(), protocol: None }
    }

    /// Adds fixed arguments.
    pub fn args<'a>(mut self, args: impl IntoIterator<Item = &'a str>) -> Self {
        self.args.extend(args.into_iter().map(|arg| Argument::Literal(arg.into())));
        self
    }

    /// Adds the input's `key` as one argument, or an array as several. A value that starts with
    /// `-` is refused.
    pub fn positional(mut self, key: &str) -> Self {
        self.args.push(Argument::Input { input: key.into(), flag: None });
        self
    }

    /// Adds the input's `key` as `flag=value`. `true` gives the bare flag, `false` nothing, and
    /// an array is joined by commas.
    pub fn flag(mut self, flag: &str, key: &str) -> Self {
        self.args.push(Argument::Input { input: key.into(), flag: Some(flag.into()) });
        self
    }

    /// Sets how the outcome is read.
    pub fn protocol(self, protocol: Protocol) -> Self {
        Self { protocol: Some(protocol), ..self }
    }
}
