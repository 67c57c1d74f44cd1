use std::path::Path;

use porthole_agent::ProjectNetwork;
use porthole_config::edit;
use porthole_policy::NETWORK_KEY;
use porthole_protocol::request::{Explain, ForgetAnswer, ListRules, SetRule};
use porthole_protocol::{Access, Endpoint, ErrorCode, Explanation, HostStanding, RuleBook};

use crate::project::{LoadedProject, project_root};
use crate::{Engine, Handle, Result, failure};

impl Handle for ListRules {
    async fn handle(self, engine: &Engine) -> Result<RuleBook> {
        let project = engine.load_project(&self.project).await?;
        let settings = &project.settings;
        Ok(RuleBook {
            preset: settings.config.approval,
            rules: settings.rules_for(settings.default_agent()),
            remembered: project.consent.remembered,
            user_file: engine.folders.dirs.config_file.clone(),
        })
    }
}

impl Handle for Explain {
    async fn handle(self, engine: &Engine) -> Result<Explanation> {
        let project = engine.load_project(&self.project).await?;
        let rules = engine.rules(&project, &self.choices, None).await?;
        let tool = engine.tools.find(&self.key);
        let tool = tool.as_ref().map(|tool| tool.spec());
        let (name, key) =
            tool.map_or((self.key.as_str(), self.key.as_str()), |spec| (spec.name, spec.key));
        let access = access_under(key, self.subject, engine, &project).await?;
        Ok(rules.explain(name, &[access]).await)
    }
}

impl Handle for SetRule {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let file = &engine.folders.dirs.config_file;
        let written = edit::set_rule(file, &self.key, &self.pattern, self.action);
        written.map_err(failure(ErrorCode::Config))
    }
}

impl Handle for ForgetAnswer {
    async fn handle(self, engine: &Engine) -> Result<()> {
        Ok(engine.store.forget(&project_root(&self.project)?, &self.remembered).await?)
    }
}

/// What a call would need that acts on `subject` under this permission.
async fn access_under(
    key: &str,
    subject: String,
    engine: &Engine,
    project: &LoadedProject,
) -> Result<Access> {
    let workspace = &project.workspace;
    let path = async || {
        workspace.resolve(Path::new(&subject)).await.map_err(failure(ErrorCode::BadRequest))
    };
    Ok(match key {
        "read" | "external_directory" => Access::Read { key: "read", path: path().await? },
        "grep" => Access::Read { key: "grep", path: path().await? },
        "glob" => Access::Read { key: "glob", path: path().await? },
        "list" => Access::Read { key: "list", path: path().await? },
        "edit" => Access::Write { path: path().await? },
        "bash" => {
            let workdir = workspace.root().to_owned();
            Access::Command { command: subject, workdir, network: false, unsandboxed: false }
        }
        "browser" => {
            let origin = url::Url::parse(&subject).map(|url| url.origin().ascii_serialization());
            Access::Origin {
                origin: origin.ok().filter(|origin| origin != "null").unwrap_or(subject),
            }
        }
        NETWORK_KEY => {
            let written =
                if subject.contains("://") { subject } else { format!("https://{subject}") };
            let url = url::Url::parse(&written).map_err(failure(ErrorCode::BadRequest))?;
            let port = url.port_or_known_default().unwrap_or_default();
            let endpoint = Endpoint::new(url.host_str().unwrap_or_default(), port);
            let is_listed = engine.network_of(project).lists(&endpoint, false).await;
            let standing = if is_listed { HostStanding::Listed } else { HostStanding::New };
            Access::Host { endpoint, standing }
        }
        _ => Access::Named { key: key.to_owned(), subject },
    })
}
