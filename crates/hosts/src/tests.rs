use std::path::PathBuf;

use porthole_protocol::Endpoint;
use porthole_workspace::{LocalOptions, LocalWorkspace};
use tempfile::TempDir;

use crate::mentions::{Mention, in_settings};
use crate::registries::in_package_file;
use crate::{Ledger, Writer};

fn shown(mentions: Vec<Mention>) -> String {
    let show =
        |it: Mention| format!("{}:{}", it.host, it.port.map_or("*".into(), |it| it.to_string()));
    mentions.into_iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn reads_hosts_as_settings_name_them() {
    for (text, expected) in [
        ("DATABASE_URL=postgresql+psycopg://me:p@ss@localhost/app", "localhost:5432"),
        (
            "export API=\"https://API.tea.example/v1\" # see https://docs.example",
            "api.tea.example:443",
        ),
        ("H=db.example\r\nURL=mysql://root:${PASS}@${H}:${PORT:-3307}/a\r\n", "db.example:3307"),
        ("POSTGRES_SERVER=localhost\nPOSTGRES_PORT=5433", "localhost:5433"),
        ("DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nREDIS_HOST=cache", "localhost:3306 cache:6379"),
        ("PGHOST=localhost\nMAIL_HOST=mail.example\nHOST=0.0.0.0", "localhost:5432 mail.example:*"),
        ("M=mongodb+srv://me:pw@one.ab1.mongodb.example/a", ".ab1.mongodb.example:*"),
        ("default:\n  adapter: postgresql\n  pool: 5", "localhost:5432"),
        ("db:\n  image: postgres:18\n  ports:\n    - \"127.0.0.1:5440:5432\"", "localhost:5440"),
        ("{\n  \"host\": \"10.1.1.1\",\n  \"port\": 9200\n}", "10.1.1.1:9200"),
        ("# OLD=https://old.example\nCORS_ORIGINS=https://shop.example\nDB=sqlite://app.db", ""),
        ("{\"$schema\": \"https://schemas.example/a.json\"}\nA=https://api.${STAGE}.example", ""),
    ] {
        assert_eq!(shown(in_settings(text)), expected, "{text}");
    }
}

#[test]
fn a_package_file_gives_its_registries_and_no_home_page() {
    let text = "@tea:registry=https://npm.example/\nproxy=http://proxy.example:3128\n\
        Source = \"https://forge.example/index\"\n[[tool.uv.index]]\nurl = \"https://py.example\"\n\
        source 'https://gems.example'\n--extra-index-url http://10.1.1.1:8080/simple";
    let expected = "npm.example:443 py.example:443 gems.example:443 10.1.1.1:8080";
    assert_eq!(shown(in_package_file(text)), expected);
}

struct Project {
    root: PathBuf,
    workspace: LocalWorkspace,
    scratch: TempDir,
}

impl Project {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("shop");
        std::fs::create_dir(&root).unwrap();
        let options = LocalOptions {
            root: root.clone(),
            checkpoint_folder: scratch.path().join("checkpoints"),
            hidden: Vec::new(),
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: false,
        };
        Self { root, workspace: LocalWorkspace::open(options).unwrap(), scratch }
    }

    /// Makes the file name each of these as `NAME.example`.
    fn write(&self, file: &str, names: &str) {
        let path = self.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let lines = names.split(' ').map(|name| format!("registry=https://{name}.example\n"));
        std::fs::write(path, lines.collect::<String>()).unwrap();
    }

    /// A new one each time, as after a restart.
    fn ledger(&self) -> Ledger {
        Ledger::new(self.scratch.path().join("hosts"))
    }

    async fn set(&self, writer: Writer) {
        self.ledger().set_writer(&self.root, &self.workspace, writer).await;
    }

    async fn listed(&self, names: &str, installs: bool) -> String {
        let mut listed = Vec::new();
        for name in names.split(' ') {
            let endpoint = Endpoint::new(&format!("{name}.example"), 443);
            if self.ledger().lists(&self.root, &self.workspace, &endpoint, installs).await {
                listed.push(name);
            }
        }
        listed.join(" ")
    }
}

#[tokio::test]
async fn only_settings_count_and_registries_only_for_an_install() {
    let project = Project::new();
    for (file, name) in [
        ("apps/web/.env.local", "a"),
        ("api/config/database.yml", "b"),
        (".npmrc", "c"),
        (".env.example", "d"),
        (".env.production", "e"),
        ("README.md", "f"),
        ("config.py", "g"),
        ("node_modules/.env", "h"),
    ] {
        project.write(file, name);
    }
    assert_eq!(project.listed("a b c d e f g h", false).await, "a b");
    assert_eq!(project.listed("a b c d e f g h", true).await, "a b c");
}

#[tokio::test]
async fn what_an_agent_or_its_job_wrote_is_never_listed() {
    let project = Project::new();
    project.write(".env", "mine");
    project.set(Writer::Agent).await;
    project.write(".env", "mine agents");
    project.set(Writer::Jobs).await;
    project.write(".env.local", "jobs");
    project.write(".env", "mine agents later");
    project.set(Writer::Nobody).await;
    project.write("config.yml", "last agents");
    assert_eq!(project.listed("mine agents jobs later last", false).await, "mine later last");
}

#[tokio::test]
async fn a_job_lists_no_host_by_replacing_the_folder_of_an_env_file() {
    let project = Project::new();
    project.write("api/.env", "mine");
    project.set(Writer::Jobs).await;
    project.write("api/.env", "mine jobs");
    assert_eq!(project.listed("mine jobs", false).await, "mine");
}
