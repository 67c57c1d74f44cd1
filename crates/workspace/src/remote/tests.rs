//! A real ssh, a real sshd and the real worker. Docker and kubectl are stand-ins.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_protocol::{JobState, LinkState};
use porthole_testkit::{SshHost, worker_program};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::*;
use crate::local::testing::{Project, TIMEOUT, eventually};
use crate::{Ending, FileError, LocalOptions, ProcessError, SandboxLimits, Watch, Workspace};

/// Where this is set, every test's [`Project`] is reached over ssh.
const OVER_SSH: &str = "PORTHOLE_TEST_OVER_SSH";

const TESTS_OF_THE_TRAIT: [&str; 4] = [
    "local::tests::",
    "local::checkpoints::tests::",
    "local::processes::tests::",
    "local::sandbox::tests::",
];

pub(crate) fn over_ssh_if_asked(
    options: &LocalOptions,
    variables: BTreeMap<String, String>,
) -> Option<Box<dyn Workspace>> {
    static HOST: LazyLock<SshHost> = LazyLock::new(|| SshHost::start("traits"));
    std::env::var_os(OVER_SSH)?;
    let destination =
        Destination { variables, reconnect_timeout: Duration::from_secs(1), ..to(&HOST) };
    Some(open(&Remote::new(destination), options))
}

fn to(host: &SshHost) -> Destination {
    Destination {
        launcher: Launcher::Ssh { host: host.name.clone() },
        program: None,
        options: vec!["-F".into(), host.ssh_config().display().to_string()],
        data: Some(host.data().display().to_string()),
        worker: Some(worker_program()),
        variables: BTreeMap::new(),
        reconnect_timeout: TIMEOUT,
        secret_variables: Vec::new(),
    }
}

fn open(remote: &Remote, options: &LocalOptions) -> Box<dyn Workspace> {
    let options = RemoteOptions { there: options.clone(), own_port: false, kept_here: None };
    Box::new(RemoteWorkspace::new(remote.clone(), options))
}

fn project_on(destination: Destination) -> (Project, Remote) {
    let (mut project, remote) = (Project::new(), Remote::new(destination));
    project.workspace = open(&remote, &project.options);
    (project, remote)
}

async fn refusal(destination: Destination) -> String {
    project_on(destination).0.workspace.machine().await.unwrap_err().to_string()
}

fn script(path: &Path, text: &str) -> String {
    std::fs::write(path, format!("#!/bin/sh\n{text}")).unwrap();
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

#[test]
fn the_tests_of_the_trait_pass_over_ssh() {
    let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
    let output = tests.args(TESTS_OF_THE_TRAIT).env(OVER_SSH, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}");
    for module in TESTS_OF_THE_TRAIT {
        assert!(printed.contains(&format!("test {module}")), "none of {module} ran");
    }
}

#[tokio::test]
async fn a_command_runs_once_and_loses_no_output_when_the_connection_is_cut() {
    let host = SshHost::start("cut");
    let (project, remote) = project_on(to(&host));
    let line = "echo ran >>runs; echo before; until [ -e go ]; do sleep 0.02; done
        echo meanwhile; : >done";
    let live = Mutex::new(String::new());
    let output = |text: &str| live.lock().push_str(text);
    let watch = Watch { timeout: TIMEOUT, cancel: &CancellationToken::new(), output: &output };
    let running = project.workspace.run(project.command(line, None), watch);
    let cutting = async {
        eventually("it printed", || !live.lock().is_empty()).await;
        host.go_down();
        eventually("the break was seen", || remote.state() == LinkState::Reconnecting).await;
        project.shell(": >go");
        eventually("it ended there", || project.root.join("done").exists()).await;
        host.come_up();
    };
    let (finished, ()) = tokio::join!(running, cutting);

    let finished = finished.unwrap();
    assert_eq!((&*finished.output, finished.ending), ("before\nmeanwhile\n", Ending::Exited(0)));
    assert_eq!((&*live.lock(), project.shell("cat runs")), (&finished.output, "ran\n".into()));
    remote.close().await;
    assert_eq!(host.workers(), [0; 0]);
}

#[tokio::test]
async fn a_connection_that_stays_away_ends_all_there_and_the_next_call_starts_afresh() {
    let host = SshHost::start("away");
    let (project, _) =
        project_on(Destination { reconnect_timeout: Duration::from_secs(1), ..to(&host) });
    let workspace = &project.workspace;
    workspace.start_job(project.command("sleep 600", None)).await.unwrap();
    let watch = Watch { timeout: TIMEOUT, cancel: &CancellationToken::new(), output: &|_| {} };
    let running = workspace.run(project.command("echo $$ >>runs; exec sleep 600", None), watch);
    let cutting = async {
        eventually("it began", || !project.shell("cat runs || true").is_empty()).await;
        host.go_down();
    };
    let (lost, ()) = tokio::join!(running, cutting);
    assert!(matches!(lost, Err(ProcessError::Remote(RemoteError::Lost { .. }))), "{lost:?}");
    let command = format!("/proc/{}", project.shell("cat runs").trim());
    eventually("all ended", || host.workers().is_empty() && !Path::new(&command).exists()).await;
    assert_eq!(workspace.jobs().borrow()[0].state, JobState::Killed);

    host.come_up();
    assert_eq!(project.run(project.command("wc -l <runs", None)).await.output, "1\n");
}

#[tokio::test]
async fn the_worker_is_copied_when_it_is_missing_or_another() {
    let host = SshHost::start("copy");
    let copy_after_use = async |worker: &Path| {
        let (project, remote) =
            project_on(Destination { worker: Some(worker.into()), ..to(&host) });
        project.workspace.machine().await.unwrap();
        remote.close().await;
        project.shell(&format!("ls -Ai {}/programs", host.data().display()))
    };
    let first = copy_after_use(&worker_program()).await;
    assert_eq!(copy_after_use(&worker_program()).await, first);

    let other = host.data().with_file_name("other");
    std::fs::write(&other, [std::fs::read(worker_program()).unwrap(), vec![0]].concat()).unwrap();
    let second = copy_after_use(&other).await;
    assert!(second != first && second.lines().count() == 1, "{second}");
}

#[tokio::test]
async fn a_server_there_answers_here_and_a_program_there_is_spoken_to() {
    let host = SshHost::start("serve");
    let (project, _remote) = project_on(to(&host));
    project.shell("head -c 3000000 /dev/urandom >large");
    let serve = project.command("python3 -m http.server --bind 127.0.0.1 0", None);
    let job = project.workspace.start_job(serve).await.unwrap();
    let mut jobs = project.workspace.jobs();
    let url = jobs.wait_for(|jobs| jobs[0].url.is_some()).await.unwrap()[0].url.clone().unwrap();
    // The server has its own port on this loopback, so the forward has another.
    assert!(!project.workspace.job_output(&job.id, 0).await.unwrap().text.contains(&url));
    let port = url::Url::parse(&url).unwrap().port().unwrap();
    let mut visit = tokio::net::TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    visit.write_all(b"GET /large HTTP/1.0\r\n\r\n").await.unwrap();
    let mut page = Vec::new();
    visit.read_to_end(&mut page).await.unwrap();
    assert!(page.ends_with(&std::fs::read(project.root.join("large")).unwrap()));

    let echo = project.command("sh -c 'read x; echo $x $WHO; echo bye >&2'", None);
    let variables = vec![("WHO".to_owned(), "there".to_owned())];
    let mut server = project.workspace.start_server(echo, variables).await.unwrap();
    server.input.write_all(b"hello\n").await.unwrap();
    let (mut output, mut errors) = (String::new(), String::new());
    server.output.read_to_string(&mut output).await.unwrap();
    server.errors.read_to_string(&mut errors).await.unwrap();
    assert_eq!((&*output, &*errors), ("hello there\n", "bye\n"));
}

#[tokio::test]
async fn the_workers_own_files_are_closed_to_tools_and_commands() {
    let host = SshHost::start("private");
    let (project, _remote) = project_on(to(&host));
    let listing = project.workspace.list(&host.data().join("sockets")).await;
    assert!(matches!(listing, Err(FileError::Hidden(_))), "{listing:?}");
    let look = format!("cd {} && find programs sockets -mindepth 1 | wc -l", host.data().display());
    assert_eq!(project.run(project.command(&look, None)).await.output, "2\n");
    let look = look.replace("| wc", "2>/dev/null | wc");
    // They stay closed to a command that sees the whole home.
    let credentials = porthole_protocol::Credentials::All;
    let confined =
        project.command(&look, Some(SandboxLimits { credentials, ..Default::default() }));
    assert_eq!(project.run(confined).await.output, "0\n");
}

#[tokio::test]
async fn each_fault_is_named() {
    let (host, scratch) = (SshHost::start("faults"), tempfile::tempdir().unwrap());
    let worker = |path: String| Destination { worker: Some(path.into()), ..to(&host) };
    let broken = script(&scratch.path().join("broken"), "echo GLIBC_2.99 not found >&2; exit 1");
    let no_ssh = Destination { program: Some("no-such-ssh".into()), ..to(&host) };
    let no_room = Destination { data: Some("/proc/nowhere".into()), ..to(&host) };
    for (destination, cause) in [
        (no_ssh, "`no-such-ssh` is needed to reach ssh faults"),
        (worker("/no/worker".into()), "The worker /no/worker cannot be read"),
        (worker(broken), "does not start on ssh faults. It printed: GLIBC_2.99 not found."),
        (no_room, "could not be copied to ssh faults. It printed: mkdir"),
    ] {
        let said = refusal(destination).await;
        assert!(said.contains(cause), "{said}");
    }
    let (project, _) = project_on(to(&host));
    project.shell("rmdir ../project");
    let said = project.workspace.machine().await.unwrap_err().to_string();
    assert!(said.contains("project does not exist. Set \"path\""), "{said}");

    host.go_down();
    let said = refusal(to(&host)).await;
    assert!(said.starts_with("Cannot reach ssh faults. It printed: "), "{said}");
}

#[test]
fn only_a_machine_like_this_one_gets_its_worker() {
    let uname = std::process::Command::new("uname").arg("-sm").output().unwrap().stdout;
    assert!(launch::check_architecture("here", String::from_utf8_lossy(&uname).trim()).is_ok());
    let said = launch::check_architecture("ssh old", "SunOS sun4u").unwrap_err().to_string();
    assert!(said.starts_with("ssh old runs sunos sun4u, and Porthole's worker is built for linux"));
}

/// The stand-in notes its arguments up to the script, and runs that on this machine.
#[tokio::test]
async fn docker_and_kubectl_get_the_arguments_that_their_docs_name() {
    let scratch = tempfile::tempdir().unwrap();
    let at = scratch.path().display();
    let stand_in = format!(
        "noted=; while [ \"$1\" != -c ]; do noted=\"$noted $1\"; shift; done; echo $noted >{at}/noted
         script=$2; shift 4; exec sh -c \"$script\" sh {at}/data \"$@\""
    );
    let program = script(&scratch.path().join("launcher"), &stand_in);
    let user = (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw());
    let project = Some(Mount { here: "/here".into(), there: "/there".into() });
    let [container, namespace, context] = ["app", "team", "dev"].map(|it| Some(it.to_owned()));
    for (launcher, arguments) in [
        (
            Launcher::Container { name: "box".into() },
            "exec --interactive --detach-keys= --more -- box sh".to_owned(),
        ),
        (
            Launcher::Image { image: "node:22".into(), data_here: scratch.path().into(), project },
            format!(
                "run --rm --interactive --detach-keys= --pull=never --log-driver=none \
                 --entrypoint=sh --user={}:{} --env=HOME=/porthole/home --volume={at}:/porthole \
                 --volume=/here:/there --more -- node:22",
                user.0, user.1
            ),
        ),
        (
            Launcher::Pod { pod: "web-0".into(), container, namespace, context },
            "exec --stdin --context=dev --namespace=team --container=app --more web-0 -- sh".into(),
        ),
    ] {
        let (project, remote) = project_on(Destination {
            launcher,
            program: Some(program.clone()),
            options: vec!["--more".into()],
            data: None,
            worker: Some(worker_program()),
            variables: BTreeMap::new(),
            reconnect_timeout: TIMEOUT,
            secret_variables: Vec::new(),
        });
        assert_eq!(project.run(project.command("echo hello", None)).await.output, "hello\n");
        assert_eq!(project.shell(&format!("cat {at}/noted")).trim(), arguments);
        remote.close().await;
    }
}
