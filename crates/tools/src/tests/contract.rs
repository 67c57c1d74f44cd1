//! A tool that declares one thing and does another is refused.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::{Access, Action, Answer, JobId, Label};
use porthole_tool::{
    Output, Plan, PrepareContext, Registered, Result, RunContext, Spec, Tool, ToolError,
};
use porthole_workspace::{FileWrite, GitChange, GitQuery, Grep, Watch};
use serde_json::{Map, Value, json};

use crate::testing::{Project, assert_has};

#[derive(Clone, Copy, Debug)]
enum Step {
    Read(&'static str),
    ReadAfter(&'static str),
    Stat(&'static str),
    List(&'static str),
    Glob(&'static str),
    Grep(&'static str),
    GitLog(&'static str),
    GitFiles(&'static str),
    GitPatch(&'static str),
    Create(&'static [&'static str]),
    Run(&'static str),
    RunGate(&'static str),
    StartJob(&'static str),
    ListJobs,
    JobOutput,
    KillJob,
    ReadSource(&'static str),
    ProposePlan(&'static str),
}

/// Declares `accesses`, and then takes `step` whether or not they cover it.
struct Probe {
    root: PathBuf,
    accesses: Vec<Access>,
    step: Step,
}

impl Tool for Probe {
    type Args = Map<String, Value>;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new("probe", "");

    async fn prepare(&self, _: Self::Args, _: &PrepareContext) -> Result<Plan<()>> {
        let plan = Plan::new((), Label::new("Probing", "Probed", ""));
        Ok(Plan { accesses: self.accesses.clone(), ..plan })
    }

    async fn run(&self, (): (), cx: &RunContext) -> Result<Output> {
        let workspace = cx.workspace();
        let path = |name: &str| self.root.join(name);
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        let job = JobId::new("1");
        let changes = GitChange::Since(None);
        Ok(Output::text(match self.step {
            Step::Read(name) => text(workspace.read(&path(name), 100).await?),
            Step::ReadAfter(name) => text(workspace.read_after(&path(name), 0, 100).await?),
            Step::Stat(name) => format!("{:?}", workspace.stat(&path(name)).await?),
            Step::List(name) => format!("{:?}", workspace.list(&path(name)).await?),
            Step::Glob(name) => format!("{:?}", workspace.glob(&path(name), "*").await?),
            Step::Grep(name) => format!("{:?}", workspace.grep(any_line(path(name))).await?),
            Step::GitLog(name) => {
                workspace.git(GitQuery::Log { revisions: None, count: 1 }, &path(name)).await?
            }
            Step::GitFiles(name) => {
                format!("{:?}", workspace.git_files(changes, &path(name)).await?.shown)
            }
            Step::GitPatch(name) => {
                let patch = GitQuery::Patch { change: changes, without: Vec::new() };
                workspace.git(patch, &path(name)).await?
            }
            Step::Create(names) => {
                workspace.write(names.iter().map(|name| new_file(path(name))).collect()).await?;
                String::new()
            }
            Step::Run(line) => {
                let timeout = Duration::from_secs(600);
                let watch = Watch { timeout, cancel: cx.cancelled(), output: &|_| {} };
                workspace.run(line, watch).await?.output
            }
            Step::RunGate(line) => workspace.run_gate(line, cx.cancelled(), &|_| {}).await?.output,
            Step::StartJob(line) => workspace.start_job(line).await?.command,
            Step::ListJobs => format!("{:?}", *workspace.jobs()?.borrow()),
            Step::JobOutput => workspace.job_output(&job, 0).await?.text,
            Step::KillJob => format!("{:?}", workspace.kill_job(&job).await?),
            Step::ReadSource(name) => {
                let source = workspace.project_files().read(&path(name), 100).await;
                source.map(text).unwrap_or_default()
            }
            Step::ProposePlan(name) => cx.propose_plan(&path(name), b"tea").await?.text,
        }))
    }
}

fn any_line(path: PathBuf) -> Grep {
    Grep { pattern: ".".to_owned(), path, include: None, ignore_case: false, context: 0 }
}

fn new_file(path: PathBuf) -> FileWrite {
    FileWrite { path, content: Some(b"new".to_vec()), expected: None, moved_from: None }
}

fn project() -> Project {
    let project = Project::new();
    project.write("src/a", "tea");
    project.write("src/b", "milk");
    project
}

impl Project {
    async fn probe(&self, accesses: &[Access], step: Step) -> Result<String> {
        let probe = Probe { root: self.root.clone(), accesses: accesses.to_vec(), step };
        Ok(self.call_tool(&Registered::new(probe), json!({})).await?.text)
    }

    async fn assert_undeclared(&self, accesses: &[Access], step: Step) {
        match self.probe(accesses, step).await {
            Err(ToolError::Refused(why)) => assert_has(&why, "did not declare"),
            other => panic!("{step:?} under {accesses:?} gave {other:?}"),
        }
    }

    fn reading(&self, key: &'static str, name: &str) -> Access {
        Access::Read { key, path: self.root.join(name) }
    }
}

fn command(line: &str, workdir: &Path) -> Access {
    let (command, workdir) = (line.to_owned(), workdir.to_owned());
    Access::Command { command, workdir, network: false, unsandboxed: false }
}

#[tokio::test]
async fn a_plan_with_no_accesses_can_touch_nothing() {
    let project = project();
    for step in [
        Step::Read("src/a"),
        Step::ReadAfter("src/a"),
        Step::Stat("src/a"),
        Step::List("src"),
        Step::Glob("src"),
        Step::Grep("src"),
        Step::GitLog("src"),
        Step::GitFiles("src"),
        Step::Create(&["made"]),
        Step::Run("touch made"),
        Step::RunGate("touch made"),
        Step::StartJob("touch made"),
        Step::ListJobs,
        Step::JobOutput,
        Step::KillJob,
    ] {
        project.assert_undeclared(&[], step).await;
    }
    assert_eq!(project.probe(&[], Step::ReadSource("src/a")).await.unwrap(), "");
    assert!(!project.root.join("made").exists());
}

#[tokio::test]
async fn a_read_covers_its_own_path_and_its_own_kind() {
    let project = project();
    let file = [project.reading("read", "src/a")];
    assert_eq!(project.probe(&file, Step::Read("src/a")).await.unwrap(), "tea");
    project.assert_undeclared(&file, Step::Read("src/b")).await;
    project.assert_undeclared(&file, Step::Create(&["src/a"])).await;

    let names = [project.reading("glob", "src")];
    assert_has(&project.probe(&names, Step::Glob("src")).await.unwrap(), "src/b");
    for step in [Step::Read("src/a"), Step::Grep("src"), Step::Glob("src/..")] {
        project.assert_undeclared(&names, step).await;
    }
}

#[tokio::test]
async fn one_undeclared_write_stops_them_all() {
    let project = project();
    let declared = [Access::Write { path: project.root.join("one") }];
    project.assert_undeclared(&declared, Step::Create(&["one", "two"])).await;
    assert!(!project.root.join("one").exists());
    project.probe(&declared, Step::Create(&["one"])).await.unwrap();
    assert_eq!(project.content("one"), "new");
}

#[tokio::test]
async fn only_the_declared_command_runs_and_in_the_declared_folder() {
    let project = project();
    let declared = [command("cat a", &project.root.join("src"))];
    assert_eq!(project.probe(&declared, Step::Run("cat a")).await.unwrap(), "tea");
    project.assert_undeclared(&declared, Step::Run("cat a b")).await;
    project.assert_undeclared(&declared, Step::KillJob).await;
}

#[tokio::test]
async fn a_search_hides_denied_files_even_if_the_tool_does_not() {
    let project = project();
    project.write("src/private", "old");
    project.shell("git init -q && git add .");
    project.add_rule("read", "src/private", Action::Deny);
    for (key, step) in [
        ("list", Step::List("src")),
        ("glob", Step::Glob("src")),
        ("grep", Step::Grep("src")),
        ("read", Step::GitFiles("src")),
        ("read", Step::GitPatch("src")),
    ] {
        let found = project.probe(&[project.reading(key, "src")], step).await.unwrap();
        assert!(found.contains('b') && !found.contains("private"), "{step:?}: {found}");
    }
}

#[tokio::test]
async fn a_page_is_traced_only_to_files_of_the_project_that_no_rule_denies() {
    let project = project();
    project.write(".env", "KEY=1");
    project.write("../outside", "sugar");
    project.add_rule("read", "src/b", Action::Deny);
    let page = [Access::Origin { origin: "http://localhost:5173".to_owned() }];
    for (name, expected) in [("src/a", "tea"), ("src/b", ""), (".env", ""), ("../outside", "")] {
        assert_eq!(project.probe(&page, Step::ReadSource(name)).await.unwrap(), expected, "{name}");
    }
}

#[tokio::test]
async fn the_users_edit_to_a_plan_is_saved_only_in_the_plans_folder() {
    let project = project();
    project.write(".porthole/plans/a", "tea");
    *project.session.answer.lock() = Some(Answer::Plan { text: "edited".into(), as_cards: false });
    project.probe(&[], Step::ProposePlan(".porthole/plans/../../src/a")).await.unwrap_err();
    assert_eq!(project.content("src/a"), "tea");
    project.probe(&[], Step::ProposePlan(".porthole/plans/a")).await.unwrap();
    assert_eq!(project.content(".porthole/plans/a"), "edited");
}
