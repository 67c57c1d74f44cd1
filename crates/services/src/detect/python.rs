//! Django, Flask and FastAPI, with uv, Poetry or a virtual environment.

use porthole_workspace::{FileKind, Workspace};

use super::database::Database;
use super::folder::{Folder, variable};
use super::{Found, service_for};
use crate::Step;
use crate::app::StepKind;

/// Requirements files. From each group, the first that exists is installed.
const REQUIREMENTS: [&[&str]; 2] = [
    &["requirements.txt", "requirements/base.txt"],
    &[
        "requirements-dev.txt",
        "dev-requirements.txt",
        "requirements/dev.txt",
        "requirements/development.txt",
        "requirements/local.txt",
    ],
];

const ENTRY_FILES: [&str; 11] = [
    "main.py",
    "app.py",
    "wsgi.py",
    "api.py",
    "server.py",
    "run.py",
    "application.py",
    "app/main.py",
    "app/__init__.py",
    "src/main.py",
    "src/app.py",
];

/// Packages in which an app's entry is looked for.
const MAX_PACKAGES: usize = 12;

/// How a folder's Python is installed and run.
pub(super) struct Python {
    pub install: Option<Step>,
    /// What goes before a command, to run it in the environment.
    pub prefix: String,
    /// The interpreter in the virtual environment.
    program: String,
    /// The text of the files that list dependencies, in lower case.
    dependencies: String,
}

impl Python {
    /// `primary` is where the user's own environment is, whose name a worktree's takes.
    pub async fn of(folder: &Folder<'_>, primary: &dyn Workspace) -> Option<Self> {
        let project = folder.text("pyproject.toml").await;
        let (mut dependencies, mut lists) = (project.clone(), Vec::new());
        for group in REQUIREMENTS {
            for file in group {
                let text = folder.text(file).await;
                if !text.trim().is_empty() {
                    dependencies += &text;
                    lists.push(format!("-r {file}"));
                    break;
                }
            }
        }
        let is_package = regex!(r"(?m)^\[(project|tool\.poetry)\]").is_match(&project);
        let has_entry = folder.first_of(&["manage.py", "app.py", "main.py", "wsgi.py"]).is_some();
        if !is_package && lists.is_empty() && !has_entry {
            return None;
        }
        let step = |command: String, leaves| Step {
            command,
            cwd: folder.path.clone(),
            kind: StepKind::Install { leaves },
        };
        let through = |runner: &str, install| Self {
            install: Some(install),
            prefix: format!("{runner} "),
            program: format!("{runner} python"),
            dependencies: dependencies.to_lowercase(),
        };
        for above in folder.upwards().await.into_iter().filter(|_| is_package) {
            // The install is frozen, so that the lock file does not become part of a card.
            if folder.exists(above.join("uv.lock")).await {
                let install = step("uv sync --frozen".to_owned(), vec![above.join(".venv")]);
                return Some(through("uv run --frozen", install));
            }
        }
        if folder.has("poetry.lock") || project.contains("[tool.poetry]") {
            let install = step("poetry install --no-root".to_owned(), Vec::new());
            return Some(through("poetry run", install));
        }

        if lists.is_empty() && is_package {
            lists.push("-e .".to_owned());
        }
        let own = environment_in(primary, &folder.path).await;
        let dependencies = dependencies.to_lowercase();
        if own.is_none() && lists.is_empty() {
            let program = "python3".to_owned();
            return Some(Self { install: None, prefix: String::new(), program, dependencies });
        }
        let name = own.unwrap_or(".venv");
        // With the system's packages, what the user has installed there is not fetched again.
        let mut command = format!(
            "python3 -m venv --system-site-packages {name} && echo '*' > {name}/.gitignore"
        );
        if !lists.is_empty() {
            command += &format!(" && {name}/bin/python -m pip install {}", lists.join(" "));
        }
        Some(Self {
            install: Some(step(command, vec![folder.absolute().join(name).join("pyvenv.cfg")])),
            prefix: format!(". {name}/bin/activate && "),
            program: format!("{name}/bin/python"),
            dependencies,
        })
    }

    pub async fn find(&self, folder: &Folder<'_>, env_text: &str) -> Found {
        let python = &self.program;
        let (command, migration) = if folder.has("manage.py") && self.is_django(folder).await {
            (format!("{python} manage.py runserver"), Some(format!("{python} manage.py migrate")))
        } else if let Some(command) = self.fastapi(folder).await {
            (command, self.alembic(folder).await)
        } else if let Some(command) = self.flask(folder, env_text).await {
            let migrates = folder.has("migrations") && self.dependencies.contains("flask-migrate");
            let upgrade = command.replace(" run --debug", " db upgrade");
            (command, migrates.then_some(upgrade))
        } else {
            return Found { setup: self.install.iter().cloned().collect(), ..Found::default() };
        };
        let mut service = service_for(folder, command);
        if service.command.contains(" flask ") {
            service.port = variable(env_text, "FLASK_RUN_PORT")
                .and_then(|it| it.parse().ok())
                .or(service.port);
        }
        let database = Database::of(env_text, &settings(folder).await);
        let migration = migration.and_then(|command| database.migration(folder, command));
        Found {
            services: vec![service],
            setup: self.install.iter().cloned().chain(migration).collect(),
        }
    }

    async fn is_django(&self, folder: &Folder<'_>) -> bool {
        folder.text("manage.py").await.to_lowercase().contains("django")
            || self.dependencies.contains("django")
    }

    async fn fastapi(&self, folder: &Folder<'_>) -> Option<String> {
        let named = regex!(r#"(?s)\[tool\.fastapi\].*?entrypoint\s*=\s*["']([\w.]+:\w+)"#);
        let project = folder.text("pyproject.toml").await;
        // FastAPI's own command also sets FASTAPI_ENV, which an app may not start without.
        let has_cli = regex!(r"fastapi(-cli|\[[^\]]*(standard|all))").is_match(&self.dependencies);
        let python = &self.program;
        let target = match named.captures(&project) {
            Some(_) if has_cli => return Some(format!("{python} -m fastapi dev")),
            Some(found) => found[1].to_owned(),
            None => {
                let made = regex!(
                    r"(?m)^(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:(?:fastapi\.)?FastAPI|(?:create|get)_app\w*)\("
                );
                let (file, text) = entry(folder, "fastapi", made).await?;
                if has_cli {
                    return Some(format!("{python} -m fastapi dev {file}"));
                }
                let module = file.trim_end_matches(".py").trim_end_matches("/__init__");
                format!("{}:{}", module.replace('/', "."), &made.captures(&text)?[1])
            }
        };
        Some(format!("{python} -m uvicorn {target} --reload"))
    }

    async fn flask(&self, folder: &Folder<'_>, env_text: &str) -> Option<String> {
        let is_plain = |name: &&str| regex!(r"^\w[\w./:]*$").is_match(name);
        let target = match variable(env_text, "FLASK_APP").filter(is_plain) {
            Some(named) => named.to_owned(),
            None => {
                let made = regex!(
                    r"(?m)^\w+\s*=\s*(?:(?:flask\.)?Flask|create_app)\(|^def (?:create|make)_app\("
                );
                entry(folder, "flask", made).await?.0.trim_end_matches("/__init__.py").to_owned()
            }
        };
        Some(format!("{} -m flask --app {target} run --debug", self.program))
    }

    async fn alembic(&self, folder: &Folder<'_>) -> Option<String> {
        // FastAPI's templates migrate and add the first user there.
        if folder.text("scripts/prestart.sh").await.contains("alembic upgrade") {
            return Some(format!("{}bash scripts/prestart.sh", self.prefix));
        }
        folder.has("alembic.ini").then(|| format!("{} -m alembic upgrade head", self.program))
    }
}

async fn environment_in(primary: &dyn Workspace, folder: &str) -> Option<&'static str> {
    for name in [".venv", "venv", "env"] {
        let marker = primary.root().join(folder).join(name).join("pyvenv.cfg");
        if matches!(primary.stat(&marker).await, Ok(Some(_))) {
            return Some(name);
        }
    }
    None
}

/// The first usual file that names the framework and makes an app, with its text.
async fn entry(
    folder: &Folder<'_>,
    framework: &str,
    made: &regex::Regex,
) -> Option<(String, String)> {
    let packages = folder.names(FileKind::Folder).into_iter();
    let packages = packages
        .filter(|name| regex!(r"^[a-zA-Z]\w*$").is_match(name) && !super::is_non_app_folder(name));
    let in_packages = packages
        .take(MAX_PACKAGES)
        .flat_map(|name| ["main.py", "app.py", "__init__.py"].map(|file| format!("{name}/{file}")));
    let files: Vec<String> =
        ENTRY_FILES.map(str::to_owned).into_iter().chain(in_packages).collect();
    for file in files {
        // A folder with dependencies of its own is an app of its own.
        let package = file.split_once('/').map(|(package, _)| package);
        let text = folder.text(&file).await;
        if text.to_lowercase().contains(framework)
            && made.is_match(&text)
            && !is_apart(folder, package).await
        {
            return Some((file, text));
        }
    }
    None
}

async fn is_apart(folder: &Folder<'_>, package: Option<&str>) -> bool {
    let Some(package) = package.map(|name| folder.absolute().join(name)) else { return false };
    folder.exists(package.join("pyproject.toml")).await
        || folder.exists(package.join("requirements.txt")).await
}

/// The text of the files that may name the app's database.
async fn settings(folder: &Folder<'_>) -> String {
    let mut files = vec!["config.py".to_owned(), "alembic.ini".to_owned()];
    let manage = folder.text("manage.py").await;
    if let Some(found) = regex!(r#"DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)"#).captures(&manage) {
        let module = found[1].replace('.', "/");
        let package = module.rsplit_once('/').map_or("", |(package, _)| package);
        files.extend([format!("{module}.py"), format!("{package}/base.py")]);
    }
    let mut text = String::new();
    for file in files {
        text += &folder.text(&file).await;
    }
    text
}
