//! `skillmap serve`: MCP over stdio, for clients of either protocol era.

mod extension;
mod handler;
mod paging;
mod prompts;
mod snapshot;
mod tools;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;

use self::handler::Server;
use self::snapshot::Snapshot;
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::live::Live;
use crate::report::losses;
use crate::runner::Cancellation;

type Reply<T = Value> = Result<T, ErrorData>;

pub(crate) fn serve(context: &Context, allows_run: bool, base_url: Option<String>) -> Outcome {
    let live = Live::new(context, context.agent_view())?;
    let (publisher, snapshots) = watch::channel(None);
    // The handshake does not wait for the scan.
    let here = context.here();
    std::thread::spawn(move || keep_current(live, &here, &publisher));

    let shutdown = Cancellation::default();
    let transport = transport::Stdio::open(shutdown.clone())?;
    let server = Server { snapshots, allows_run, base_url, shutdown: shutdown.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    });
    // This waits for the calls that are being stopped.
    shutdown.cancel();
    runtime.shutdown_timeout(Duration::from_secs(5));
    outcome.map(|()| Exit::Done).map_err(|message| Failure::Message(Exit::Findings, message))
}

fn keep_current(mut live: Live, here: &str, publisher: &watch::Sender<Option<Arc<Snapshot>>>) {
    let mut index = live.glance();
    losses::print(&index.diagnostics);
    let mut is_watching = false;
    loop {
        if !publisher.borrow().as_ref().is_some_and(|old| old.is_current(&live.project, &index)) {
            publisher.send_replace(Some(Arc::new(Snapshot::new(
                live.project.clone(),
                index,
                here,
            ))));
        }
        if std::mem::replace(&mut is_watching, true) {
            live.wait();
        }
        // Without watches, the last index stays served.
        let Ok(next) = live.scan().map_err(|failure| failure.report()) else { return };
        index = next;
    }
}

/// A result in rmcp's own type, which checks its shape and adapts it to the client's era.
fn typed<T: DeserializeOwned>(result: Value) -> Reply<T> {
    serde_json::from_value(result)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
