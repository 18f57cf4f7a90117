//! A bare MCP client, for tests that need control over each line and over the process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::{Repo, path_with_tools};

/// A running `skillmap serve`, which is killed on drop.
pub struct Server {
    /// The process.
    pub child: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Server {
    /// Starts skillmap with these arguments, and shakes hands.
    pub fn start(repo: &Repo, arguments: &str) -> Self {
        let mut command = repo.command(arguments);
        command.env("PATH", path_with_tools()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { child, output, last_id: 0 };
        let client = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.ask("initialize", hello);
        server.notify("notifications/initialized", json!({}));
        server
    }

    fn write(&mut self, message: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(
            &json!({ "jsonrpc": "2.0", "method": method, "params": params, "id": self.last_id }),
        );
        self.last_id
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let messages = (&mut self.output).lines().map(|line| serde_json::from_str(&line.unwrap()));
        messages.map(Result::unwrap).find(|message: &Value| message["id"] == id).expect("a reply")
    }

    /// Calls a tool, and gives the text of its result.
    pub fn tool(&mut self, name: &str, arguments: Value) -> String {
        let reply = self.ask("tools/call", json!({ "name": name, "arguments": arguments }));
        reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
