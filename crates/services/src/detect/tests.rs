use porthole_workspace::{LocalOptions, LocalWorkspace};

use super::*;

const VITE: &str = r#"{"scripts": {"dev": "vite"}, "devDependencies": {}}"#;

async fn app_in(root: &std::path::Path, declared: &IndexMap<String, ServiceConfig>) -> App {
    let options = LocalOptions {
        root: root.to_owned(),
        checkpoint_folder: root.join(".shadow"),
        hidden: Vec::new(),
        extra_writable: Vec::new(),
        sandbox: false,
        variables: Default::default(),
    };
    let workspace = LocalWorkspace::open(options).unwrap();
    app(&workspace, &workspace, declared).await
}

async fn app_of(files: &[(&str, &str)], declared: serde_json::Value) -> App {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in [(".git/HEAD", "")].iter().chain(files) {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    app_in(root.path(), &serde_json::from_value(declared).unwrap()).await
}

/// The setup's lines, then each service, with a star before the one that has the front page.
async fn detected(files: &[(&str, &str)]) -> Vec<String> {
    let app = app_of(files, serde_json::json!({})).await;
    let service = |it: &Service| {
        let star = if app.front() == Some(it) { "*" } else { "" };
        format!("{star}{} {}: {}", it.name, it.port.unwrap_or_default(), it.line())
    };
    app.setup.iter().map(Step::line).chain(app.services.iter().map(service)).collect()
}

#[tokio::test]
async fn one_package_names_its_script_and_its_manager() {
    let both = ("package.json", r#"{"scripts": {"start": "node .", "dev": "vite"}}"#);
    let with_bom = ("package.json", "\u{feff}{\"scripts\":\r\n{\"start\": \"node .\"}}");
    let declared = ("package.json", r#"{"packageManager": "bun@1", "scripts": {"dev": "x"}}"#);
    let odd = ("package.json", r#"{"packageManager": "rm x;@1", "scripts": {"dev": "x"}}"#);
    let config = ("vite.config.ts", "export default { server: { host: true, port: 3100 } }");
    let express = ("package.json", r#"{"scripts": {"dev": "node s.js"}}"#);
    let listening = ("s.js", "app.listen(process.env.PORT || 4000)");
    for (files, expected) in [
        (&[both][..], &["*dev 5173: npm run dev"][..]),
        (&[both, config], &["*dev 3100: npm run dev"]),
        (&[with_bom], &["*dev 0: npm run start"]),
        (&[both, ("yarn.lock", "")], &["*dev 5173: yarn run dev"]),
        (&[declared, ("yarn.lock", "")], &["*dev 0: bun run dev"]),
        (&[odd], &["*dev 0: npm run dev"]),
        (&[express, listening], &["*dev 4000: npm run dev"]),
        (&[express, listening, (".env", "PORT=\"4100\"\r\n")], &["*dev 4100: npm run dev"]),
        (&[("package.json", r#"{"scripts": {"test": "x"}}"#)], &[]),
        (&[("package.json", "{")], &[]),
        (&[], &[]),
    ] {
        assert_eq!(detected(files).await, expected, "{files:?}");
    }
}

#[tokio::test]
async fn a_monorepo_gives_its_apps_and_leaves_out_libraries_and_side_tools() {
    let next = r#"{"scripts": {"dev": "pnpm with-env next dev"}, "dependencies": {}}"#;
    let api = r#"{"scripts": {"dev": "tsx watch src/index.ts"}, "dependencies": {"hono": "4"}}"#;
    let files = [
        ("package.json", r#"{"scripts": {"dev": "turbo dev"}}"#),
        ("pnpm-workspace.yaml", "packages:\r\n  - 'apps/*'\r\n  - packages/*\r\n"),
        ("apps/admin/package.json", next),
        ("apps/api/package.json", api),
        ("apps/docs/package.json", next),
        ("apps/web/package.json", next),
        ("packages/kit/package.json", r#"{"scripts": {"dev": "storybook dev -p 6006"}}"#),
        ("packages/mail/package.json", r#"{"scripts": {"dev": "email dev --port 3333"}}"#),
        ("packages/types/package.json", r#"{"scripts": {"dev": "tsc --watch"}}"#),
        ("packages/widgets/package.json", VITE),
    ];
    let expected = [
        "pnpm install",
        "*web 3000: cd apps/web && pnpm run dev",
        "admin 3001: cd apps/admin && pnpm run dev",
        "api 0: cd apps/api && pnpm run dev",
    ];
    assert_eq!(detected(&files).await, expected);
    let app = app_of(&files, serde_json::json!({})).await;
    let started = |line, folder: &str| {
        let root = std::path::Path::new("/shop");
        app.started_by(&crate::TypedCommand::new(line, &root.join(folder), root))
            .map(|it| &*it.name)
    };
    assert_eq!(started("cd /shop/apps/admin && pnpm  run dev", ""), Some("admin"));
    assert_eq!(started("pnpm dev", ""), Some("web"));
    assert_eq!(started("cd ./api && pnpm dev 2>&1 &", "apps"), Some("api"));
    assert_eq!(started("pnpm dev && curl x", "apps/api"), None);
}

#[tokio::test]
async fn a_python_service_is_known_however_its_environment_is_entered() {
    let files = [
        ("app.py", "from flask import Flask\napp = Flask(__name__)"),
        ("requirements.txt", "flask"),
        ("venv/pyvenv.cfg", ""),
    ];
    let app = app_of(&files, serde_json::json!({})).await;
    let root = std::path::Path::new("/shop");
    let starts = |line| app.started_by(&crate::TypedCommand::new(line, root, root)).is_some();
    let same = ["source venv/bin/activate && flask run", "python3 -m flask --app app.py run &"];
    let others = ["flask run --port 5001", "flask db upgrade", "flask", "flask run && curl x"];
    assert_eq!((same.map(starts), others.map(starts)), ([true; 2], [false; 4]));
}

#[tokio::test]
async fn a_bun_and_uv_workspace_gives_both_halves() {
    let root =
        r#"{"workspaces": ["frontend"], "scripts": {"dev": "bun run --filter frontend dev"}}"#;
    let mut files = vec![
        ("package.json", root),
        ("bun.lock", ""),
        ("uv.lock", ""),
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = [\"backend\"]"),
        ("frontend/package.json", VITE),
        ("frontend/index.html", ""),
        ("backend/pyproject.toml", "[project]\ndependencies = [\"fastapi\"]"),
        ("backend/alembic.ini", ""),
        ("backend/app/main.py", "from fastapi import FastAPI\napi = FastAPI()"),
        (".env", "DATABASE_URL=postgresql://me:${PASSWORD}@localhost:5432/app"),
    ];
    let mut expected = vec![
        "bun install",
        "cd backend && uv sync --frozen",
        "cd backend && uv run --frozen python -m alembic upgrade head",
        "*frontend 5173: cd frontend && bun run dev",
        "backend 8000: cd backend && uv run --frozen python -m uvicorn app.main:api --reload",
    ];
    assert_eq!(detected(&files).await, expected);

    files.push((".env", "DATABASE_URL=postgresql://me:localhost@db.example.com/app"));
    expected.remove(2);
    assert_eq!(detected(&files).await, expected, "a database elsewhere is not migrated");

    files.push(("backend/pyproject.toml", "[project]\ndependencies = [\"fastapi[standard]>=1\"]"));
    expected[3] = "backend 8000: cd backend && uv run --frozen python -m fastapi dev app/main.py";
    assert_eq!(detected(&files).await, expected, "FastAPI's own command is used where it is there");
}

#[tokio::test]
async fn django_and_flask_run_in_the_environment_that_the_person_has() {
    let django = [
        ("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')"),
        ("shop/settings.py", "'ENGINE': 'django.db.backends.sqlite3'"),
        ("requirements.txt", "Django"),
        ("venv/pyvenv.cfg", ""),
        ("Procfile", "web: gunicorn shop.wsgi"),
    ];
    let found = detected(&django).await;
    assert!(found[0].ends_with("venv/bin/python -m pip install -r requirements.txt"), "{found:?}");
    let rest =
        ["venv/bin/python manage.py migrate", "*dev 8000: venv/bin/python manage.py runserver"];
    assert_eq!(found[1..], rest);

    let flask = [
        ("my api/pyproject.toml", "[tool.poetry]"),
        ("my api/shop/__init__.py", "import flask\ndef create_app():"),
    ];
    let expected = [
        "cd 'my api' && poetry install --no-root",
        "*my api 5000: cd 'my api' && poetry run python -m flask --app shop run --debug",
    ];
    assert_eq!(detected(&flask).await, expected);
}

#[tokio::test]
async fn rails_laravel_a_procfile_and_plain_files() {
    let rails = [("Gemfile", ""), ("config/application.rb", "Rails::Application")];
    assert_eq!(detected(&rails).await[1..], ["*dev 3000: bin/rails server"]);
    let procfile = ("Procfile.dev", "web: bin/rails server\r\n\r\n# no: x\r\ncss: yarn watch\r\n");
    let expected = ["*web 3000: bin/rails server", "css 0: yarn watch"];
    assert_eq!(detected(&[rails[0], rails[1], procfile]).await[1..], expected);

    let laravel = [("artisan", ""), ("composer.json", "{}"), ("package.json", VITE)];
    let expected = ["*server 8000: php artisan serve", "assets 5173: npm run dev"];
    assert_eq!(detected(&laravel).await[2..], expected);

    let procfile = ("Procfile", "release: ./migrate\nweb: ./serve $PORT\nworker: ./work");
    assert_eq!(detected(&[procfile]).await, ["*web 5000: ./serve $PORT", "worker 0: ./work"]);
    let expected = ["*public 8080: cd public && python3 -m http.server $PORT --bind 127.0.0.1"];
    assert_eq!(detected(&[("public/index.html", "")]).await, expected);
}

#[tokio::test]
async fn a_declared_service_takes_its_port_and_flag_from_its_script() {
    for (script, port, flag) in [
        ("vite", Some(5173), Some(" -- --port ")),
        ("tsc && vite --port 3000 --strictPort", Some(3000), Some(" -- --port ")),
        ("vite build --watch", None, None),
        ("vite --open | tee log", Some(5173), None),
        ("next dev", Some(3000), None),
        ("python3 -m http.server --bind 127.0.0.1 ${PORT:-8741}", Some(8741), None),
        ("python3 -m http.server --bind 127.0.0.1 $PORT", None, None),
    ] {
        let package = serde_json::json!({ "scripts": { "dev": script } }).to_string();
        let declared = serde_json::json!({ "dev": { "command": "npm run dev" } });
        let service = app_of(&[("package.json", &package)], declared).await.services.remove(0);
        assert_eq!((service.port, service.port_flag.as_deref()), (port, flag), "{script}");
    }
}
