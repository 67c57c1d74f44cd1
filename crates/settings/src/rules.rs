use std::path::Path;

use porthole_config::edit;
use porthole_policy::{Caller, NETWORK_KEY};
use porthole_project::{LoadedProject, WorkspaceNetwork, project_root, rules_for};
use porthole_protocol::request::{Explain, ForgetAnswer, ListRules, SetRule};
use porthole_protocol::{
    Access, Endpoint, ErrorCode, Explanation, Handle, HostTrust, RuleBook, failure,
};
use porthole_tool::Spec;
use porthole_toolrun::ProjectNetwork;

use crate::{Result, SettingsEditor};

impl Handle<SettingsEditor> for ListRules {
    async fn handle(self, editor: &SettingsEditor) -> Result<RuleBook> {
        let project = editor.projects.load(&self.project).await?;
        let settings = &project.settings;
        Ok(RuleBook {
            preset: settings.config.approval,
            rules: settings.rules_for(settings.default_agent()),
            remembered: project.consent.remembered,
            user_file: editor.projects.folders.dirs.config_file.clone(),
        })
    }
}

impl Handle<SettingsEditor> for Explain {
    async fn handle(self, editor: &SettingsEditor) -> Result<Explanation> {
        let project = editor.projects.load(&self.project).await?;
        let rules = rules_for(&project, &self.choices, None).await?;
        let caller = caller_for(&self.key, &editor.tools);
        let access = access_under(caller.key, self.subject, &project).await?;
        Ok(rules.explain(caller, &[access]).await)
    }
}

impl Handle<SettingsEditor> for SetRule {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        let file = &editor.projects.folders.dirs.config_file;
        let written = edit::set_rule(file, &self.key, &self.pattern, self.action);
        written.map_err(failure(ErrorCode::Config))
    }
}

impl Handle<SettingsEditor> for ForgetAnswer {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        Ok(editor.projects.store.forget(&project_root(&self.project)?, &self.remembered).await?)
    }
}

/// `written` is a tool's name, a permission key or an alias, in that order of preference.
fn caller_for<'a>(written: &'a str, tools: &[Spec<'a>]) -> Caller<'a> {
    if let Some(tool) = tools.iter().find(|tool| tool.name == written) {
        return Caller::from(*tool);
    }
    if let Some(tool) = tools.iter().find(|tool| tool.key == written) {
        return Caller { name: written, ..Caller::from(*tool) };
    }
    let aliased = tools.iter().find(|tool| tool.answers_to(written));
    aliased.map_or(Caller::from(written), |tool| Caller::from(*tool))
}

/// What a call would need that acts on `subject` under this permission.
async fn access_under(key: &str, subject: String, project: &LoadedProject) -> Result<Access> {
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
            let is_listed = WorkspaceNetwork::new(project).lists(&endpoint, false).await;
            let standing = if is_listed { HostTrust::Listed } else { HostTrust::New };
            Access::Host { endpoint, standing }
        }
        _ => Access::Named { key: key.to_owned(), subject },
    })
}
