//! One JSON message a line on stdio. rmcp's own transport leaves a line that is no JSON
//! unanswered, and answers a malformed request without its id, so that the client waits for ever.

use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillmap_workspace::Cancellation;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::exact;

/// The longest request. Parsing one can take a hundred times its size in memory.
const REQUEST_BYTES: usize = 1 << 20;
/// Up to this length, a refused request is still searched for its id.
const REFUSED_BYTES: u64 = 32 << 20;

pub(crate) struct Stdio {
    /// `None` ends the session.
    messages: UnboundedReceiver<Option<ClientJsonRpcMessage>>,
    pub(crate) stopper: Stopper,
}

/// Ends a session, and cancels the calls that are running in it.
#[derive(Clone)]
pub struct Stopper {
    sender: UnboundedSender<Option<ClientJsonRpcMessage>>,
    shutdown: Cancellation,
}

impl Stopper {
    /// Returns at once. The session ends soon after.
    pub fn stop(&self) {
        self.shutdown.cancel();
        let _ = self.sender.send(None);
    }
}

impl Stdio {
    /// The end of stdin ends the session and sets `shutdown`.
    pub(crate) fn open(shutdown: Cancellation) -> Self {
        let (sender, messages) = mpsc::unbounded_channel();
        let stopper = Stopper { sender: sender.clone(), shutdown };
        let at_end = stopper.clone();
        std::thread::spawn(move || {
            while let Ok(Some(line)) = read_line(&mut io::stdin().lock()) {
                if line.len() > REQUEST_BYTES {
                    refuse_as_too_large(&line);
                } else if !line.trim_ascii().is_empty()
                    && let Some(message) = parse(&line)
                {
                    let _ = sender.send(Some(message));
                }
            }
            at_end.stop();
        });
        Self { messages, stopper }
    }
}

/// The next line, or as much of it as is kept. `None` at the end of the input.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(REFUSED_BYTES).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line))
}

fn refuse_as_too_large(line: &[u8]) {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
    }
    let id = serde_json::from_slice::<Envelope>(line).ok().map(|envelope| envelope.id);
    let message = format!("too_large: a request may take at most {} MiB", REQUEST_BYTES >> 20);
    write_error(json!(id), ErrorCode::INVALID_REQUEST, &message);
}

fn write_error(id: Value, code: ErrorCode, message: &str) {
    let error = json!({ "code": code, "message": message });
    let _ = write_line(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
}

/// The message in `line`. A line that holds none is answered with an error here.
fn parse(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let (id, code, message) =
        match serde_json::from_slice::<Value>(&exact::mark_long_integers(line)) {
            Err(error) => (Value::Null, ErrorCode::PARSE_ERROR, format!("not JSON: {error}")),
            Ok(mut json) => match ClientJsonRpcMessage::deserialize(without_batches(&mut json)) {
                Ok(ClientJsonRpcMessage::Notification(_)) | Err(_)
                    if json.get("id").is_some() || !json["method"].is_string() =>
                {
                    (json["id"].clone(), ErrorCode::INVALID_REQUEST, "not a valid request".into())
                }
                // A notification is never answered.
                parsed => return parsed.ok(),
            },
        };
    write_error(id, code, &message);
    None
}

/// 2025-03-26 is the one version that has batches, and this server answers none. Every client of
/// that version also speaks the one before, and would hang up on a later one.
fn without_batches(message: &mut Value) -> &Value {
    if let Some(version) = message.pointer_mut("/params/protocolVersion")
        && *version == "2025-03-26"
    {
        *version = "2024-11-05".into();
    }
    message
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
        self.messages.recv().await.flatten()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
