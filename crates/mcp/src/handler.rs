//! Joins rmcp's methods to the current snapshot, and tells clients when that changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams, GetSkillResult,
    Implementation, ListPromptsResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceDirectoryRequestParams, ReadResourceDirectoryResult,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use skillmap_workspace::Cancellation;
use tokio::sync::watch::Receiver;

use crate::served::Served;
use crate::{Reply, Settings, extension, prompts, tools, typed};

const INSTRUCTIONS: &str = "This server holds skills: instructions and actions written for this \
    repository. Before a task, call search_skills with it. Then load a match with read_skill and follow it.";

/// The handshake waits this long for the catalog. Claude Code gives a server three seconds.
const LONGEST_WAIT: Duration = Duration::from_millis(1500);
/// In a project with this many source files it waits only a moment, since the scan will take ten
/// times as long. The catalog then reaches the model in the search tool's description alone.
const LARGE_PROJECT: usize = 2000;
const SHORT_WAIT: Duration = Duration::from_millis(20);

type Request = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Updates = Receiver<Option<Arc<Served>>>;

pub(crate) struct Handler {
    pub(crate) served: Updates,
    pub(crate) settings: Arc<Settings>,
    pub(crate) shutdown: Cancellation,
    pub(crate) progress: Arc<AtomicUsize>,
    pub(crate) started: Instant,
}

fn cursor(page: &Page) -> Option<&str> {
    page.as_ref()?.cursor.as_deref()
}

impl Handler {
    /// Waits for the first scan.
    async fn snapshot(&self) -> Reply<Arc<Served>> {
        let current = self
            .served
            .clone()
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|current| current.clone());
        current.ok_or_else(|| ErrorData::internal_error("the scan failed", None))
    }

    fn instructions(&self) -> String {
        loop {
            if let Some(served) = &*self.served.borrow() {
                return served.with_catalog(INSTRUCTIONS);
            }
            let is_large = self.progress.load(Ordering::Relaxed) >= LARGE_PROJECT;
            if self.started.elapsed() >= if is_large { SHORT_WAIT } else { LONGEST_WAIT } {
                return format!(
                    "{INSTRUCTIONS} The description of search_skills says which skills there are."
                );
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// A receiver that wakes for each change after the first scan.
    async fn changes(mut served: Updates) -> Updates {
        let _ = served.wait_for(Option::is_some).await;
        served
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills_with_directory_read();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("skillmap", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions())
    }

    async fn list_tools(&self, _: Page, _: Request) -> Reply<ListToolsResult> {
        let snapshot = self.snapshot().await?;
        let mut all = tools::list(&snapshot, self.settings.allows_run);
        all.extend(snapshot.tools.list(&snapshot, &self.settings));
        typed(json!({ "tools": all }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Request,
    ) -> Reply<CallToolResponse> {
        let (snapshot, settings) = (self.snapshot().await?, self.settings.clone());
        let is_slow = request.name == tools::RUN || snapshot.tools.get(&request.name).is_some();
        let cancellation = self.shutdown.child();
        let on_cancel = cancellation.clone();
        let call = move || {
            let result = tools::call(
                &snapshot,
                &settings,
                cancellation,
                &request.name,
                request.arguments.unwrap_or_default().into(),
            );
            result.ok_or_else(|| {
                let help = "if its skill has just been edited, `skillmap check` says why it no longer loads";
                ErrorData::invalid_params(format!("no tool is called `{}`; {help}", request.name), None)
            })
        };
        if !is_slow {
            return typed(call()?).map(CallToolResponse::Complete);
        }
        let result = tokio::select! {
            ended = tokio::task::spawn_blocking(call) => {
                ended.map_err(|error| ErrorData::internal_error(error.to_string(), None))?
            }
            () = context.ct.cancelled() => {
                on_cancel.cancel();
                Err(ErrorData::internal_error("the call was cancelled", None))
            }
        };
        typed(result?).map(CallToolResponse::Complete)
    }

    async fn list_prompts(&self, page: Page, _: Request) -> Reply<ListPromptsResult> {
        typed(prompts::list(&*self.snapshot().await?, cursor(&page))?)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Request,
    ) -> Reply<GetPromptResponse> {
        let snapshot = self.snapshot().await?;
        let prompt =
            prompts::get(&snapshot, &self.settings, &request.name, request.arguments.as_ref())?;
        typed(prompt).map(GetPromptResponse::Complete)
    }

    async fn list_resources(&self, page: Page, _: Request) -> Reply<ListResourcesResult> {
        typed(extension::list_resources(&*self.snapshot().await?, cursor(&page))?)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Request,
    ) -> Reply<ReadResourceResponse> {
        typed(extension::read_resource(&*self.snapshot().await?, &request.uri)?)
            .map(ReadResourceResponse::Complete)
    }

    async fn list_skills(&self, page: Page, _: Request) -> Reply<ListSkillsResult> {
        typed(extension::list_skills(&*self.snapshot().await?, cursor(&page))?)
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Request) -> Reply<GetSkillResult> {
        typed(extension::get_skill(&*self.snapshot().await?, &request.uri)?)
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Request,
    ) -> Reply<ReadResourceDirectoryResult> {
        typed(extension::read_directory(
            &*self.snapshot().await?,
            &request.uri,
            request.cursor.as_deref(),
        )?)
    }

    /// rmcp also sends a known method here if its parameters do not parse.
    async fn on_custom_request(
        &self,
        CustomRequest { method, .. }: CustomRequest,
        _: Request,
    ) -> Reply<CustomResult> {
        let is_served = [
            "tools/call",
            "prompts/get",
            "resources/read",
            "resources/directory/read",
            "skills/get",
        ]
        .contains(&method.as_str());
        if is_served {
            let message = format!("the parameters of {method} are missing or malformed");
            return Err(ErrorData::invalid_params(message, None));
        }
        Err(ErrorData::new(
            ErrorCode::METHOD_NOT_FOUND,
            format!("no method is called {method}"),
            None,
        ))
    }

    /// Only clients of the old era send this, and they are told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let served = self.served.clone();
        tokio::spawn(async move {
            let mut changes = Self::changes(served).await;
            while changes.changed().await.is_ok() {
                let _ = context.peer.notify_tool_list_changed().await;
                let _ = context.peer.notify_prompt_list_changed().await;
                let _ = context.peer.notify_resource_list_changed().await;
            }
        });
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::default();
        accepted.tools_list_changed = requested.tools_list_changed;
        accepted.prompts_list_changed = requested.prompts_list_changed;
        accepted.resources_list_changed = requested.resources_list_changed;
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        let mut changes = Self::changes(self.served.clone()).await;
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                Ok(()) = changes.changed() => {
                    // The sink refuses a kind that the client did not ask for.
                    let _ = context.sink().notify_tool_list_changed().await;
                    let _ = context.sink().notify_prompt_list_changed().await;
                    let _ = context.sink().notify_resource_list_changed().await;
                }
            }
        }
    }
}
