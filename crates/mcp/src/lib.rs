//! Serves a project's skills over MCP on stdio, to clients of either protocol era.
//!
//! This crate only translates. What a model or a person may see is the workspace's decision.

mod addresses;
mod calls;
mod exact;
mod extension;
mod files;
mod handler;
mod paging;
mod prompts;
mod served;
mod skill_tools;
mod tool_schema;
mod tools;
mod transport;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::Value;
use skillmap_workspace::{
    CallSettings, Cancellation, Diagnostic, Error, IdGlobs, SnapshotEvent, Snapshots,
};
use tokio::sync::watch;

use self::handler::Handler;
use self::served::Served;
use self::transport::Stdio;
pub use self::transport::Stopper;

type Reply<T = Value> = Result<T, ErrorData>;

/// What the server offers.
#[derive(Default)]
pub struct Settings {
    /// Offers the `run_skill` tool, which runs the project's code.
    pub allows_run: bool,
    /// The skills that are each offered as a tool.
    pub tools: IdGlobs,
    /// What outranks `[run]` in `skills.toml`.
    pub call: CallSettings,
}

/// Something for the server's log, which a client does not see.
pub enum Notice {
    /// The diagnostics of the first scan.
    Diagnostics(Vec<Diagnostic>),
    /// This glob of [`Settings::tools`] matched no skill at first.
    NoTool(String),
    /// The skills cannot be kept current for now. The last good ones stay served.
    Failed(Error),
}

/// A server that has started to scan, and to read its requests.
pub struct Server {
    handler: Handler,
    transport: Stdio,
}

impl Server {
    /// Starts the scan in the background, so that the handshake need not wait for it.
    pub fn start(
        snapshots: Snapshots,
        settings: Settings,
        log: impl Fn(Notice) + Send + 'static,
    ) -> Self {
        let (publisher, served) = watch::channel(None);
        let (progress, started) = (snapshots.progress(), Instant::now());
        let settings = Arc::new(settings);
        let own_settings = settings.clone();
        std::thread::spawn(move || {
            for event in snapshots {
                match event {
                    SnapshotEvent::Changed(snapshot) => {
                        let served = Served::new(snapshot, &own_settings);
                        if publisher.borrow().is_none() {
                            served
                                .tools
                                .unmatched(&own_settings)
                                .for_each(|glob| log(Notice::NoTool(glob)));
                        }
                        publisher.send_replace(Some(served.into()));
                    }
                    SnapshotEvent::Diagnostics(diagnostics) => {
                        log(Notice::Diagnostics(diagnostics))
                    }
                    SnapshotEvent::Failed(error) => log(Notice::Failed(error)),
                }
            }
        });
        let shutdown = Cancellation::default();
        Self {
            transport: Stdio::open(shutdown.clone()),
            handler: Handler { served, settings, shutdown, progress, started },
        }
    }

    /// Ends the session from another thread, as the end of stdin does.
    pub fn stopper(&self) -> Stopper {
        self.transport.stopper.clone()
    }

    /// Answers requests until the session ends, and then stops any call that is still running.
    pub fn run(self) -> io::Result<()> {
        let stopper = self.stopper();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let outcome = runtime.block_on(async {
            match self.handler.serve(self.transport).await {
                Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(io::Error::other(error)),
            }
        });
        stopper.stop();
        runtime.shutdown_timeout(Duration::from_secs(5));
        outcome
    }
}

/// A result in rmcp's own type, which checks its shape and adapts it to the client's era.
fn typed<T: DeserializeOwned>(result: Value) -> Reply<T> {
    serde_json::from_value(result)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
