use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_config::{Agent, AgentMode, Loop};
use porthole_project::project_root;
use porthole_protocol::request::{
    CloseProject, CopyExample, GetProject, ListFolders, ListProjects, MoveProject, OpenProject,
    ReadSource, TrustProject,
};
use porthole_protocol::{
    AgentSummary, ErrorCode, FolderListing, Handle, NamedItem, Preset, Project, RecentProject,
    Trust, bad_request, failure,
};
use porthole_services::Step;
use porthole_turns::Toolbox;
use porthole_workspace::{blocking, real_path};
use tokio::time::timeout;

use crate::{App, Result, example};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_SOURCE_BYTES: u64 = 2_000_000;

impl Handle<App> for ListProjects {
    async fn handle(self, app: &App) -> Result<Vec<RecentProject>> {
        app.projects.follow_renames().await?;
        let moved_from = app.store.locations().await.moved_from;
        let describe = |(path, opened): (PathBuf, _)| RecentProject {
            moved_from: moved_from.get(&path).cloned(),
            name: name_of(&path),
            exists: path.is_dir(),
            path,
            opened,
        };
        Ok(app.store.recent_projects().await?.into_iter().map(describe).collect())
    }
}

impl Handle<App> for OpenProject {
    async fn handle(self, app: &App) -> Result<Project> {
        let followed = app.projects.follow_move(&self.path).await;
        let mut project = app.describe_project(&self.path).await?;
        project.warnings.extend(followed.err().map(|failure| failure.message));
        app.store.set_recent(&project.path, true).await?;
        app.store.set_closed(&project.path, false).await?;
        Ok(project)
    }
}

impl Handle<App> for GetProject {
    async fn handle(self, app: &App) -> Result<Project> {
        app.describe_project(&self.path).await
    }
}

impl Handle<App> for CloseProject {
    async fn handle(self, app: &App) -> Result<()> {
        let root = real_path(&self.path);
        // What starts work goes first, so that nothing takes the place of what is stopped. On a full
        // disk the rest is stopped all the same.
        let marked = app.store.set_closed(&root, true).await;
        let cards_stopped = app.cards.stop_all(&root).await;
        app.terminals.close_project(&root);
        app.projects.close(&root).await;
        marked?;
        cards_stopped?;
        Ok(app.store.set_recent(&root, false).await?)
    }
}

impl Handle<App> for MoveProject {
    async fn handle(self, app: &App) -> Result<()> {
        app.projects.move_project(&self.from, &self.to).await?;
        // No window would show them any more.
        app.terminals.close_project(&self.from);
        Ok(())
    }
}

impl Handle<App> for CopyExample {
    async fn handle(self, app: &App) -> Result<Project> {
        let examples = app.projects.folders.examples();
        let path = blocking(move || example::copy_into(&examples)).await?;
        OpenProject { path }.handle(app).await
    }
}

impl Handle<App> for TrustProject {
    async fn handle(self, app: &App) -> Result<Project> {
        let root = project_root(&self.path)?;
        app.store.set_trust(&root, self.fingerprint.as_deref()).await?;
        app.describe_project(&root).await
    }
}

impl Handle<App> for ListFolders {
    async fn handle(self, _: &App) -> Result<FolderListing> {
        let start = self.path.or_else(std::env::home_dir).unwrap_or_else(|| "/".into());
        let path = project_root(&start)?;
        blocking(move || list_folders(path)).await
    }
}

impl Handle<App> for ReadSource {
    async fn handle(self, app: &App) -> Result<String> {
        let workspace = app.projects.workspace(&self.project).await?;
        let resolving = workspace.resolve(Path::new(&self.path));
        let path = resolving.await.map_err(failure(ErrorCode::Files))?;
        if !path.starts_with(workspace.root()) {
            return Err(bad_request(format!("{} lies outside the project", self.path)));
        }
        let bytes = workspace.read(&path, MAX_SOURCE_BYTES).await;
        let bytes = bytes.map_err(failure(ErrorCode::Files))?;
        Ok(porthole_text::decode(&bytes).text.into_owned())
    }
}

impl App {
    /// A project with a broken config still opens, and says what is wrong.
    async fn describe_project(&self, path: &Path) -> Result<Project> {
        let root = project_root(path)?;
        let loaded = self.projects.load(&root).await;
        let workspace = self.projects.workspace(&root).await?;
        // The window opens while another machine is still being reached, and asks again.
        let is_there =
            timeout(CONNECT_TIMEOUT, workspace.machine()).await.is_ok_and(|it| it.is_ok());
        let (branch, suggested_gate) = match is_there {
            true => (workspace.branch().await, workspace.survey().await.gate),
            false => (None, None),
        };
        let bare = Project {
            name: name_of(&root),
            path: root,
            branch,
            location: workspace.location().map(str::to_owned),
            workspaces: Vec::new(),
            trust: Trust::NotNeeded,
            agents: Vec::new(),
            loops: Vec::new(),
            agent: "build".to_owned(),
            model: None,
            preset: Preset::default(),
            services: Vec::new(),
            setup: Vec::new(),
            gate: None,
            suggested_gate,
            broken: None,
            warnings: Vec::new(),
        };
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(failure) => return Ok(Project { broken: Some(failure), ..bare }),
        };
        let settings = &loaded.settings;
        let agent = settings.default_agent();
        let detected = if is_there {
            loaded.services().app().await
        } else {
            porthole_services::App::default()
        };
        Ok(Project {
            trust: settings.trust.clone(),
            agents: settings.agents.iter().filter_map(selectable_agent).collect(),
            loops: settings.config.loops.named.iter().map(listed_loop).collect(),
            agent: agent.name.clone(),
            model: agent.model.clone().or(settings.config.model.clone()),
            preset: settings.config.approval,
            workspaces: self.projects.remotes.named_workspaces(&loaded),
            services: detected.listed(),
            setup: detected.setup.iter().map(Step::line).collect(),
            gate: loaded.gate(None),
            warnings: [settings.warnings.clone(), Toolbox::of(&self.turns, &loaded).await.warnings]
                .concat(),
            ..bare
        })
    }
}

fn selectable_agent(agent: &Agent) -> Option<AgentSummary> {
    let summary = AgentSummary { name: agent.name.clone(), description: agent.description.clone() };
    (!agent.hidden && agent.mode != AgentMode::Subagent).then_some(summary)
}

fn listed_loop((name, found): (&String, &Loop)) -> NamedItem {
    NamedItem { name: name.clone(), description: found.description.clone() }
}

fn list_folders(path: PathBuf) -> Result<FolderListing> {
    let unreadable = |error| bad_request(format!("{} cannot be listed: {error}", path.display()));
    let entries = path.read_dir().map_err(unreadable)?.flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|entry| entry.is_dir()).collect();
    folders.retain(|folder| folder.to_str().is_some() && !name_of(folder).starts_with('.'));
    folders.sort_by_key(|folder| name_of(folder).to_lowercase());
    Ok(FolderListing { parent: path.parent().map(Path::to_owned), path, folders })
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
