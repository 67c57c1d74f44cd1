//! The real bubblewrap, with the real git, npm, cargo and pip.

mod credentials;
mod env_files;

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::PathBuf;

use crate::local::testing::Project;
use crate::{Ending, SandboxLimits};

const REPOSITORY: &str = "git init -q -b main; echo 1 >a; git add -A; git commit -qm one";

impl Project {
    fn limits(&self) -> SandboxLimits {
        let names = ["porthole.json", ".porthole/agent", ".git/hooks", ".git/config"];
        let protected = names.map(|name| self.options.root.join(name)).into();
        SandboxLimits { protected, ..SandboxLimits::default() }
    }

    /// Every line must succeed.
    async fn confined(&self, script: &str) -> String {
        self.confined_to(self.limits(), script).await
    }

    async fn confined_to(&self, limits: SandboxLimits, script: &str) -> String {
        assert_eq!(self.workspace.sandbox().await, Ok("bubblewrap"));
        let finished = self.run(self.command(&format!("set -e; {script}"), Some(limits))).await;
        assert_eq!(finished.ending, Ending::Exited(0), "{script}: {}", finished.output);
        finished.output
    }

    /// The attempts that succeed.
    async fn possible<'a>(&self, limits: SandboxLimits, attempts: &[&'a str]) -> Vec<&'a str> {
        let script = attempts.iter().map(|it| format!("({it}) &>/dev/null && echo y || echo n\n"));
        let output = self.confined_to(limits, &script.collect::<String>()).await;
        let answers = attempts.iter().zip(output.lines());
        answers.filter(|(_, answer)| *answer == "y").map(|(attempt, _)| *attempt).collect()
    }
}

#[tokio::test]
async fn writes_stay_in_the_project_and_the_temporary_folder() {
    let project = Project::new();
    let attempts =
        ["touch a", "touch $TMPDIR/a", "touch ~/a", "touch ../a", "ln -s ~ h && touch h/a"];
    assert_eq!(project.possible(project.limits(), &attempts).await, attempts[..2]);

    let scratch = project.home.parent().unwrap().to_owned();
    let project = project.with_variable("TMPDIR", scratch);
    assert_eq!(
        project.possible(project.limits(), &["touch ../a", "touch ~/a"]).await,
        ["touch ../a"]
    );
}

#[tokio::test]
async fn a_grant_opens_a_path_and_not_its_neighbours() {
    let project = Project::new();
    project.shell(&format!("{REPOSITORY}; touch ~/old ~/other ../data/keys"));
    let hook = project.root.join(".git/hooks/pre-commit");
    let keys = project.options.hidden[0].clone();
    let writable = vec![project.home.join("new/file"), project.home.join("old"), hook, keys];
    let attempts = [
        "mkdir ~/new && touch ~/new/file",
        "rm ~/old",
        "touch .git/hooks/pre-commit",
        "echo x >~/other",
        "rm ~/other",
        "echo x >../data/keys",
    ];
    let limits = SandboxLimits { writable, ..project.limits() };
    assert_eq!(project.possible(limits, &attempts).await, attempts[..3]);
}

#[tokio::test]
async fn protected_paths_stay_as_they_are() {
    let project = Project::new();
    project.shell(&format!("mkdir -p .porthole/agent; echo {{}} >porthole.json; {REPOSITORY}"));
    let attempts = [
        "touch .porthole/notes",
        "echo x >porthole.json",
        "rm porthole.json",
        "touch .porthole/agent/a.md",
        "mv .porthole moved",
        "touch .git/hooks/pre-commit",
        "git config core.pager x",
        "mv .git moved",
    ];
    assert_eq!(project.possible(project.limits(), &attempts).await, attempts[..1]);
}

#[tokio::test]
async fn protected_paths_cannot_be_made_or_relinked_and_leave_no_trace() {
    let project = Project::new();
    project.shell(&format!("{REPOSITORY}; mkdir ~/agent"));
    assert_eq!(project.confined("ls -A").await, ".git\na\n");
    let output = project.confined("echo x >porthole.json; ln -s ~ .porthole").await;
    assert!(output.contains("porthole.json is protected"), "{output}");
    assert_eq!(project.shell("git status -s; ls -A; ls -d ~/agent | wc -l"), ".git\na\n1\n");
    assert_eq!(project.shell("cat ../data/checkpoints/set-aside/*/porthole.json"), "x\n");

    project.shell("ln -s a porthole.json");
    project.confined("echo x >a || true; rm porthole.json; echo x >porthole.json").await;
    assert_eq!(project.shell("readlink porthole.json; cat a"), "a\n1\n");
}

#[tokio::test]
async fn the_network_needs_a_grant_and_the_desktops_sockets_stay_closed() {
    let project = Project::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    // They lie outside the home, all of which is hidden anyway.
    project.shell("mkdir ../run");
    let [own, docker, bus] =
        ["own", "docker", "run/bus"].map(|name| project.root.with_file_name(name));
    let name = project.home.display().to_string();
    let _listeners = [&own, &docker, &bus].map(|path| UnixListener::bind(path).unwrap());
    let _display =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let project = project
        .with_variable("DOCKER_HOST", format!("unix://{}", docker.display()))
        .with_variable("XDG_RUNTIME_DIR", bus.parent().unwrap());

    let connect =
        |to: &str| format!("python3 -c 'import socket; socket.socket(1).connect(\"{to}\")'");
    let [own, docker, bus] = [own, docker, bus].map(|path| connect(&path.display().to_string()));
    let tcp = format!("exec 3<>/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    let display = connect(&format!("\\0{name}"));
    let attempts = [&own, &tcp, &docker, &bus, &display].map(String::as_str);
    assert_eq!(project.possible(project.limits(), &attempts).await, attempts[..1]);

    let online = SandboxLimits { network: true, ..project.limits() };
    let closable = if closes_abstract_sockets() { &attempts[..] } else { &attempts[..4] };
    assert_eq!(project.possible(online, closable).await, attempts[..2]);
}

fn closes_abstract_sockets() -> bool {
    use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, Scope};

    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let refusal = strict.scope(Scope::AbstractUnixSocket).err();
    refusal.inspect(|_| eprintln!("skipped: this kernel cannot close abstract sockets")).is_none()
}

#[tokio::test]
async fn git_works_in_a_new_repository_a_subfolder_and_a_worktree() {
    let mut project = Project::new();
    project.confined(REPOSITORY).await;
    project.shell("mkdir sub; git worktree add -q ../tree");
    for (folder, branch) in [("project/sub", "main"), ("tree", "tree")] {
        project.options.root = project.root.with_file_name(folder);
        project = project.reopen();
        project.confined("touch b; git add b; git commit -qm two; git branch -f spare").await;
        assert_eq!(project.shell(&format!("git log -1 --format=%s {branch}")), "two\n");
        let attempts = ["git config a.b c", "touch $(git rev-parse --git-path hooks)/pre-push"];
        assert!(project.possible(project.limits(), &attempts).await.is_empty());
    }
    assert!(project.possible(project.limits(), &["echo x >.git"]).await.is_empty());
}

#[tokio::test]
async fn a_git_file_cannot_claim_another_repository() {
    let project = Project::new();
    project.shell("git init -q ~/other; echo gitdir: ~/other/.git >.git");
    assert!(project.possible(project.limits(), &["touch ~/other/.git/x"]).await.is_empty());
}

#[tokio::test]
async fn npm_cargo_and_pip_work() {
    let mut project = Project::new();
    let real_home = std::env::home_dir().unwrap();
    for (name, default) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
        let folder = std::env::var_os(name).map_or(real_home.join(default), PathBuf::from);
        project = project.with_variable(name, folder);
    }
    let npm = r#"mkdir dep; echo '{"name":"dep","version":"1.0.0"}' >dep/package.json
        echo {} >package.json; npm pack -s ./dep; npm install -s --offline ./dep-1.0.0.tgz
        ls node_modules ~/.npm/_cacache"#;
    assert!(project.confined(npm).await.contains("content-v2"));
    let cargo = "cargo new -q --vcs none hello; cd hello; cargo run -q --offline";
    assert_eq!(project.confined(cargo).await, "Hello, world!\n");
    let pip = "python3 -m pip cache dir; touch $(python3 -m pip cache dir)/entry";
    assert!(project.confined(pip).await.ends_with(".cache/pip\n"));
}

#[tokio::test]
async fn says_why_there_is_none() {
    let mut project = Project::new();
    project.shell("printf '#!/bin/sh\\necho no userns >&2; exit 1' >~/bwrap; chmod +x ~/bwrap");
    for (folder, reason) in [("data", "Install the package"), ("home", "(no userns)")] {
        let folder = project.root.with_file_name(folder);
        project = project.with_variable("PATH", folder);
        let said = project.workspace.sandbox().await.unwrap_err();
        assert!(said.contains(reason), "{said}");
    }
    project.options.sandbox = false;
    assert!(project.reopen().workspace.sandbox().await.unwrap_err().contains("switched off"));
}

#[test]
fn the_launcher_for_apparmor_is_used_only_where_bubblewrap_alone_fails() {
    use std::path::Path;

    let (starts, fails) = (Path::new("/bin/true"), Path::new("/bin/false"));
    let also_starts = Path::new("/bin/echo");
    let choose = |program: &Path, launcher| {
        super::bubblewrap::first_that_starts(program.to_owned(), launcher).ok()
    };
    assert_eq!(choose(starts, also_starts).as_deref(), Some(starts));
    assert_eq!(choose(fails, also_starts).as_deref(), Some(also_starts));
    assert_eq!(choose(fails, Path::new("/absent")), None);
}

#[tokio::test]
async fn of_a_macs_library_only_toolchains_are_seen() {
    let project = Project::new();
    project.shell(
        "mkdir ~/Library; cd ~/Library
        for it in Mail Python Caches/Google Caches/tsc 'Application Support'/Slack \
            'Application Support'/fnm; do mkdir -p \"$it\"; touch \"$it/file\"; done",
    );
    let seen = project.confined("cd ~/Library; find . -name file | LC_ALL=C sort").await;
    assert_eq!(seen, "./Application Support/fnm/file\n./Caches/tsc/file\n./Python/file\n");
}
