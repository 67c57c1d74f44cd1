//! npm, pnpm, Yarn and Bun.

use serde_json::Value;

use super::command::{self, known_server};
use super::folder::{Folder, variable};
use crate::app::{Role, StepKind};
use crate::{Service, Step};

/// The scripts that may start an app, in order of preference.
const SCRIPTS: [&str; 5] = ["dev", "start:dev", "start", "serve", "develop"];

const LOCK_FILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

const SERVER_PACKAGES: [&str; 7] =
    ["express", "fastify", "koa", "hono", "elysia", "@hapi/hapi", "@nestjs/core"];

/// Frameworks with which Vite serves pages without an `index.html`.
const VITE_FRAMEWORKS: [&str; 5] = [
    "@sveltejs/kit",
    "@tanstack/react-start",
    "@react-router/dev",
    "@builder.io/qwik-city",
    "laravel-vite-plugin",
];

/// How deep one script is followed into others.
const MAX_LEVELS: usize = 3;

pub(super) struct Package<'a> {
    folder: &'a Folder<'a>,
    manifest: Value,
}

impl<'a> Package<'a> {
    pub async fn of(folder: &'a Folder<'a>) -> Option<Self> {
        Some(Self { folder, manifest: folder.package().await? })
    }

    pub fn name(&self) -> Option<&str> {
        self.manifest["name"].as_str()
    }

    /// The name of the script that starts the package.
    pub fn dev_script(&self) -> Option<&'static str> {
        SCRIPTS.into_iter().find(|name| self.script(name).is_some())
    }

    /// A script's text, with the scripts that it runs, one on each line.
    pub fn expanded(&self, name: &str) -> String {
        let mut scripts: Vec<&str> = self.script(name).into_iter().collect();
        for _ in 0..MAX_LEVELS {
            let calls = regex!(r"\b(?:npm|pnpm|yarn|bun)(?: run |:| )([\w:.-]+)");
            let called = scripts.iter().flat_map(|script| calls.captures_iter(script));
            let mut called: Vec<&str> = called.filter_map(|it| self.script(&it[1])).collect();
            called.retain(|script| !scripts.contains(script));
            scripts.extend(called);
        }
        scripts.join("\n")
    }

    /// The patterns of the members of the package's workspace.
    pub async fn member_patterns(&self) -> Vec<String> {
        let workspaces = &self.manifest["workspaces"];
        let listed = workspaces.as_array().or(workspaces["packages"].as_array());
        let mut patterns: Vec<String> =
            listed.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect();
        let pnpm = self.folder.text("pnpm-workspace.yaml").await;
        let packages = regex!(r"(?m)^packages:.*\n((?:[ \t#-].*\n?|\n)*)").captures(&pnpm);
        let item = regex!(r#"(?m)^\s*-\s*["']?([^"'\s#]+)"#);
        for list in packages.iter() {
            patterns.extend(item.captures_iter(&list[1]).map(|it| it[1].to_owned()));
        }
        patterns
    }

    /// The service for the package's dev script, whatever that runs.
    pub async fn service(&self) -> Option<Service> {
        let script = self.dev_script()?;
        let command = format!("{} run {script}", self.manager().await);
        Some(self.service_running(command, script).await)
    }

    pub async fn service_running(&self, command: String, script: &str) -> Service {
        let text = self.expanded(script);
        let known = known_server(&text);
        let dashes = if command.starts_with("npm ") { " --" } else { "" };
        let takes_flag = self.script(script).is_some_and(command::ends_with_server);
        let flag = known.and_then(|server| server.port_flag).filter(|_| takes_flag);
        Service {
            cwd: self.folder.path.clone(),
            port: port_of(self.folder, &text).await,
            port_flag: flag.map(|flag| format!("{dashes}{flag}")),
            role: known.map_or(Role::Backend, |server| server.role),
            reload: command::reload_of(&text),
            command,
            ..Service::default()
        }
    }

    /// Whether the dev script serves an app. A library's dev script builds it, or shows its
    /// components.
    pub async fn is_app(&self) -> bool {
        let script = self.dev_script().map(|name| self.expanded(name)).unwrap_or_default();
        if regex!(r"\b(storybook|email dev|expo|electron|tauri|ladle|histoire)\b").is_match(&script)
        {
            return false;
        }
        if known_server(&script).is_some() {
            let is_published = self.manifest.get("exports").is_some();
            let has_pages = self.folder.has("index.html") || self.depends_on(&VITE_FRAMEWORKS);
            return !regex!(r"\bvite\b").is_match(&script) || (has_pages && !is_published);
        }
        let runs_code = regex!(r"\b(node|nodemon|tsx|ts-node|ts-node-dev|bun|deno|fastify) ");
        let listens = regex!(r"\.listen\(|\bserve\(");
        (runs_code.is_match(&script) || script == "nodemon")
            && (self.depends_on(&SERVER_PACKAGES)
                || listens.is_match(&entry_text(self.folder, &script).await))
    }

    /// The install step. It neither changes nor creates a lock file.
    pub async fn install(&self) -> Option<Step> {
        let lists = |key: &&str| self.manifest.get(key).is_some();
        let has_packages = ["dependencies", "devDependencies", "workspaces"].iter().any(lists);
        if !has_packages && !self.folder.has("pnpm-workspace.yaml") {
            return None;
        }
        let command = match self.manager().await {
            "npm" if self.folder.has("package-lock.json") => "npm ci".to_owned(),
            "npm" => "npm install --no-package-lock".to_owned(),
            other => format!("{other} install"),
        };
        // A project that was opened inside a monorepo has its packages further up.
        let mut folders = self.folder.upwards().await;
        folders.truncate(if self.folder.is_root() { folders.len() } else { 1 });
        let leaves =
            folders.iter().flat_map(|it| ["node_modules", ".pnp.cjs"].map(|name| it.join(name)));
        let kind = StepKind::Install { leaves: leaves.collect() };
        Some(Step { command, cwd: self.folder.path.clone(), kind })
    }

    /// The package manager, which in a monorepo a folder above names. Only a known name is
    /// accepted, since it goes into a command.
    async fn manager(&self) -> &'static str {
        for folder in self.folder.upwards().await {
            let manifest = self.folder.text_at(folder.join("package.json")).await;
            let manifest: Value = serde_json::from_str(&manifest).unwrap_or_default();
            let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
            if let Some((_, manager)) = LOCK_FILES.iter().find(|(_, it)| Some(*it) == declared) {
                return manager;
            }
            for (file, manager) in LOCK_FILES {
                if self.folder.exists(folder.join(file)).await {
                    return manager;
                }
            }
        }
        "npm"
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str().filter(|script| !script.trim().is_empty())
    }

    fn depends_on(&self, names: &[&str]) -> bool {
        let lists = [&self.manifest["dependencies"], &self.manifest["devDependencies"]];
        names.iter().any(|name| lists.iter().any(|list| list.get(name).is_some()))
    }
}

/// The port that a command's server has when nothing tells it another.
pub(super) async fn port_of(folder: &Folder<'_>, command: &str) -> Option<u16> {
    if let Some(port) = command::named_port(command) {
        return Some(port);
    }
    // The command uses whichever port it is given.
    if regex!(r"\$\{?PORT\b").is_match(command) {
        return None;
    }
    let of_env = variable(&folder.env_text().await, "PORT").and_then(|port| port.parse().ok());
    let number_in = |pattern: &regex::Regex, text: &str| pattern.captures(text)?[1].parse().ok();
    match known_server(command) {
        Some(server) if server.port_flag.is_some() => {
            let configs =
                ["vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"];
            let config = folder.text(folder.first_of(&configs).unwrap_or("angular.json")).await;
            let port = regex!(r#"(?s)\bserver?"?\s*:\s*\{.*?\bport"?\s*:\s*([0-9]{2,5})\b"#);
            number_in(port, &config).filter(|_| server.role == Role::Frontend).or(Some(server.port))
        }
        Some(server) => of_env.or(Some(server.port)),
        None if of_env.is_some() => of_env,
        None => {
            let fallback = regex!(
                r#"(?:\bPORT\b["')\]]*\s*(?:\|\||\?\?|,)\s*["']?|\.listen\(\s*|\b(?i:port)\s*=\s*)([1-9][0-9]{3,4})\b"#
            );
            number_in(fallback, &entry_text(folder, command).await)
        }
    }
}

/// The text of the file that a command runs.
async fn entry_text(folder: &Folder<'_>, command: &str) -> String {
    match regex!(r"[\w./-]+\.(?:[cm]?[jt]s|py)\b").find_iter(command).last() {
        Some(file) => folder.text(file.as_str()).await,
        None => String::new(),
    }
}
