//! How the two generated kinds of skill are called.

use serde::{Deserialize, Serialize};

/// One HTTP request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Http {
    /// A request to `url`, such as `/users/{id}`.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        Self { method: method.to_ascii_uppercase(), url: Some(url.into()), unresolved: None }
    }

    /// A request whose URL is unknown. `help` tells the caller what to set.
    pub fn unresolved(method: &str, help: impl Into<String>) -> Self {
        Self { method: method.to_ascii_uppercase(), url: None, unresolved: Some(help.into()) }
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
