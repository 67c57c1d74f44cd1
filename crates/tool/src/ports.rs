//! What a tool may ask of its session. The pipeline implements these traits.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_policy::Grant;
use porthole_protocol::{Access, Answer, Ask, Image, Todo};
use porthole_workspace::CommandPolicy;

use crate::{Calls, Registered, Result};

/// Why a rule denies an access, if one does. It never asks, and keeps no session or workspace alive.
pub type DenyRules = Arc<dyn Fn(&Access) -> Option<String> + Send + Sync>;

/// Judges what a call finds that it needs along the way, such as a redirect to another origin.
#[async_trait]
pub trait PermissionCheck: Send + Sync {
    /// Asks the user where the rules say so. Once its call has ended, it refuses instead.
    async fn require(&self, access: Access) -> Result<()>;

    /// Why the rules deny this agent a command in the project's root, if they do. It never asks.
    async fn denial_of(&self, _command: &str) -> Option<String> {
        None
    }

    /// The deny rules alone, for accesses that are too frequent to ask about, such as a page's
    /// requests.
    fn deny_rules(&self) -> DenyRules {
        Arc::new(|_| None)
    }

    /// Whether a search that was granted may show this file. It never asks.
    fn may_show(&self, path: &Path) -> bool;

    /// Judges the connections of the command `line`. A job's questions outlast the call.
    fn network_policy(&self, _line: &str, _grant: &Grant, _is_job: bool) -> CommandPolicy {
        CommandPolicy::default()
    }
}

#[async_trait]
pub trait UserPrompter: Send + Sync {
    /// A dismissal, or having nobody to ask, is a `Refused` error.
    async fn ask(&self, ask: Ask) -> Result<Answer>;
}

/// What earlier calls' effects left behind.
pub trait SessionState: Send + Sync {
    /// The hash of the file's content as the model last knew it.
    fn seen(&self, path: &Path) -> Option<String>;

    fn todos(&self) -> Vec<Todo>;

    /// The tools that the model may load.
    fn deferred_tools(&self) -> Vec<Arc<Registered>>;
}

#[async_trait]
pub trait Pictures: Send + Sync {
    async fn keep(&self, bytes: Vec<u8>, media_type: &str) -> Result<Image>;
}

/// Live output for whoever watches. It never blocks.
pub trait Progress: Send + Sync {
    fn output(&self, text: &str);
}

#[derive(Clone)]
pub struct Ports {
    pub permissions: Arc<dyn PermissionCheck>,
    pub prompter: Arc<dyn UserPrompter>,
    pub session: Arc<dyn SessionState>,
    pub pictures: Arc<dyn Pictures>,
    pub progress: Arc<dyn Progress>,
    pub calls: Arc<dyn Calls>,
}
