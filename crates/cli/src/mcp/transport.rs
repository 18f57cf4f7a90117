//! One JSON message a line on stdio. rmcp's own transport leaves a line that is no JSON
//! unanswered, and answers a malformed request without its id, so that the client waits for ever.

use std::io::{self, BufRead, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver};

pub(super) struct Stdio(UnboundedReceiver<ClientJsonRpcMessage>);

impl Stdio {
    pub(super) fn open() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            let messages =
                lines.filter(|line| !line.trim_ascii().is_empty()).filter_map(|line| parse(&line));
            messages
                .take_while(|_| !sender.is_closed())
                .for_each(|message| _ = sender.send(message));
        });
        Self(receiver)
    }
}

/// A message, or else the client has been answered.
fn parse(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let (id, code, message) = match serde_json::from_slice::<Value>(line) {
        Err(error) => (Value::Null, ErrorCode::PARSE_ERROR, format!("not JSON: {error}")),
        Ok(json) => match ClientJsonRpcMessage::deserialize(&json) {
            Ok(ClientJsonRpcMessage::Notification(_)) | Err(_)
                if json.get("id").is_some() || !json["method"].is_string() =>
            {
                (json["id"].clone(), ErrorCode::INVALID_REQUEST, "not a valid request".into())
            }
            // A notification is never answered.
            parsed => return parsed.ok(),
        },
    };
    let _ = write_line(
        &json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }),
    );
    None
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
