//! Real commands, each in the sandbox and outside it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_protocol::{Job, JobId, JobState};
use tokio_util::sync::CancellationToken;

use crate::local::testing::{Project, TIMEOUT, eventually};
use crate::{Command, Ending, Finished, ProcessError, SandboxLimits, Watch};

/// Leaves a process behind that has left its session and parent, has no environment or output,
/// and ignores a polite request to end.
const DAEMONISE: &str = "(setsid env -i /bin/sh -c 'trap \"\" TERM; : >ready; exec sleep 600' \
    >/dev/null 2>&1 &); until [ -e ready ]; do sleep 0.02; done";

fn both_ways() -> [(Project, Option<SandboxLimits>); 2] {
    [(Project::new(), Some(SandboxLimits::default())), (Project::new(), None)]
}

fn processes_in(folder: &Path) -> usize {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes.filter(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder)).count()
}

async fn job_when(project: &Project, id: &JobId, holds: impl Fn(&Job) -> bool) -> Job {
    let find = |jobs: &Vec<Job>| jobs.iter().find(|job| job.id == *id && holds(job)).cloned();
    let mut jobs = project.workspace.jobs();
    let found = tokio::time::timeout(TIMEOUT, jobs.wait_for(|jobs| find(jobs).is_some())).await;
    find(&found.unwrap().unwrap()).unwrap()
}

#[tokio::test]
async fn gives_output_in_order_and_the_exit_code_with_no_input() {
    // As Porthole does. Started in a script's background, a process would hand down an ignored one.
    let _handled = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
    for (project, limits) in both_ways() {
        let line = "echo a; echo b >&2; read x; printf '\\e[31mc\\e[0m'; exit 37";
        let finished = project.run(project.command(line, limits.clone())).await;
        assert_eq!(finished, Finished { output: "a\nb\nc".into(), ending: Ending::Exited(37) });

        // Signals act as they do at a terminal, and one sent to the group spares the supervisor.
        let finished = project.run(project.command("kill -INT 0; echo alive", limits)).await;
        assert_eq!(finished, Finished { output: String::new(), ending: Ending::Exited(130) });
    }
}

#[tokio::test]
async fn ends_what_a_command_leaves_running() {
    for (project, limits) in both_ways() {
        let finished =
            project.run(project.command(&format!("sleep 600 & {DAEMONISE}"), limits)).await;
        assert_eq!(finished.ending, Ending::Exited(0));
        assert!(finished.output.contains("left processes running"), "{}", finished.output);
        assert_eq!(processes_in(&project.root), 0);
    }
}

#[tokio::test]
async fn output_is_live_and_a_cancelled_command_gets_to_clean_up() {
    for (project, limits) in both_ways() {
        let line = format!(
            "{DAEMONISE}; sh -c 'trap \"echo tidy; exit\" TERM; sleep 600 & echo early; wait'; echo on"
        );
        let (cancel, live) = (CancellationToken::new(), Mutex::new(String::new()));
        let output = |text: &str| {
            live.lock().push_str(text);
            cancel.cancel();
        };
        let watch = Watch { timeout: TIMEOUT, cancel: &cancel, output: &output };
        let finished = project.workspace.run(project.command(&line, limits), watch).await.unwrap();
        assert_eq!(
            finished,
            Finished { output: "early\ntidy\n".into(), ending: Ending::Cancelled }
        );
        assert_eq!(*live.lock(), finished.output);
        assert_eq!(processes_in(&project.root), 0);
    }
}

#[tokio::test]
async fn a_timeout_ends_the_whole_pipeline_however_soon_it_comes() {
    for (project, limits) in both_ways() {
        for timeout in [0, 300].map(Duration::from_millis) {
            let watch = Watch { timeout, cancel: &CancellationToken::new(), output: &|_| {} };
            let command = project.command("sleep 600 | cat", limits.clone());
            let finished = project.workspace.run(command, watch).await.unwrap();
            assert_eq!((finished.ending, processes_in(&project.root)), (Ending::TimedOut, 0));
        }
    }
}

#[tokio::test]
async fn a_flood_is_stopped_and_gives_its_start_and_end() {
    let project = Project::new();
    let flood = project.command("echo start; yes \"$(printf %01000d 0)\"", None);
    let Finished { output, ending } = project.run(flood).await;
    assert_eq!(ending, Ending::Flooded);
    assert!(output.starts_with("start\n") && output.contains("bytes of output were not kept"));
    assert!(output.len() < 19_000_000, "{}", output.len());
}

#[tokio::test]
async fn dropping_the_call_or_the_workspace_ends_the_command() {
    for (project, limits) in both_ways() {
        let command = project.command(&format!("{DAEMONISE}; sleep 600"), limits);
        let ready = project.root.join("ready");
        tokio::select! {
            finished = project.run(command.clone()) => panic!("{finished:?}"),
            () = eventually("it started", || ready.exists()) => {}
        }
        eventually("all ended", || processes_in(&project.root) == 0).await;

        std::fs::remove_file(&ready).unwrap();
        project.workspace.start_job(command).await.unwrap();
        eventually("it started", || ready.exists()).await;
        let project = project.reopen();
        eventually("all ended", || processes_in(&project.root) == 0).await;
    }
}

/// Runs itself as a second process, which plays Porthole.
#[tokio::test]
async fn everything_ends_when_the_owner_is_killed() {
    if let Some(root) = std::env::var_os("OWNED_ROOT") {
        let mut project = Project::new();
        std::fs::remove_dir_all(project.root.parent().unwrap()).unwrap();
        project.options.root = root.into();
        project.options.checkpoint_folder = project.options.root.join("shadow");
        project.options.sandbox = std::env::var("OWNED_SANDBOX").unwrap() == "true";
        let project = project.reopen();
        let line = format!("{DAEMONISE}; sleep 600");
        project.run(project.command(&line, Some(SandboxLimits::default()))).await;
        return;
    }
    for (project, limits) in both_ways() {
        let mut owner = tokio::process::Command::new(std::env::current_exe().unwrap())
            .arg("everything_ends_when_the_owner_is_killed")
            .env("OWNED_ROOT", &project.root)
            .env("OWNED_SANDBOX", limits.is_some().to_string())
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        eventually("it started", || project.root.join("ready").exists()).await;
        assert!(processes_in(&project.root) > 0);
        owner.kill().await.unwrap();
        eventually("all ended", || processes_in(&project.root) == 0).await;
    }
}

#[test]
fn a_job_outlives_the_thread_that_started_it() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let retired = CancellationToken::new();
    let on_stop = retired.clone();
    builder.enable_all().thread_keep_alive(Duration::from_millis(1));
    builder.on_thread_stop(move || on_stop.cancel()).build().unwrap().block_on(async {
        let project = Project::new();
        let line = ": >ready; until [ -e go ]; do sleep 0.02; done; exit 7";
        let command = project.command(line, Some(SandboxLimits::default()));
        let job = project.workspace.start_job(command).await.unwrap();
        retired.cancelled().await;
        eventually("it started", || project.root.join("ready").exists()).await;
        project.shell(": >go");
        let job = job_when(&project, &job.id, |job| job.state != JobState::Running).await;
        assert_eq!(job.state, JobState::Exited { code: 7 });
    });
}

#[tokio::test]
async fn a_job_tells_its_url_and_lasts_as_long_as_its_children() {
    for (project, limits) in both_ways() {
        let line = "(sleep 0.3; echo up at http://localhost:5173/; sleep 600) &";
        let job = project.workspace.start_job(project.command(line, limits)).await.unwrap();
        let job = job_when(&project, &job.id, |job| job.url.is_some()).await;
        assert_eq!((job.url.as_deref(), job.network), (Some("http://localhost:5173/"), true));
        assert_eq!(
            project.workspace.job_output(&job.id, 3).await.unwrap().text,
            "at http://localhost:5173/\n"
        );

        project.workspace.kill_all().await;
        assert_eq!(project.workspace.jobs().borrow()[0].state, JobState::Killed);
        assert_eq!(processes_in(&project.root), 0);
    }
}

#[tokio::test]
async fn a_job_keeps_only_the_end_of_its_output() {
    let project = Project::new();
    let job = project.workspace.start_job(project.command("seq 500000", None)).await.unwrap();
    job_when(&project, &job.id, |job| job.state == JobState::Exited { code: 0 }).await;
    let output = project.workspace.job_output(&job.id, 0).await.unwrap();
    assert!(output.text.ends_with("\n500000\n") && output.text.len() <= 1_000_000);
    assert_eq!(output.dropped + output.text.len() as u64, 3_388_895);
}

#[tokio::test]
async fn keys_reach_no_command_under_any_name() {
    let project = Project::new()
        .with_variable("KEY", "sk-0123456789abcdef")
        .with_variable("HEADER", "Bearer sk-0123456789abcdef")
        .with_variable("LOCAL_KEY", "bin");
    let secret_variables = vec!["KEY".to_owned(), "LOCAL_KEY".to_owned()];
    let line = "env; cat /proc/[0-9]*/environ";
    let command = project.command(line, Some(SandboxLimits::default()));
    let output = project.run(Command { secret_variables, ..command }).await.output;
    assert!(
        output.contains("\nPATH=") && !output.contains("sk-0") && !output.contains("LOCAL_KEY")
    );
}

#[tokio::test]
async fn refuses_what_cannot_run() {
    let project = Project::new();
    let refusal = async |command| project.workspace.start_job(command).await.unwrap_err();
    let lost = Command { workdir: project.root.join("gone"), ..project.command("true", None) };
    assert!(matches!(refusal(lost).await, ProcessError::NoWorkdir(_)));
    assert!(matches!(refusal(project.command("a\0", None)).await, ProcessError::Nul));

    let longest = format!("#{}", "x".repeat(crate::MAX_COMMAND_BYTES - 1));
    assert_eq!(project.run(project.command(&longest, None)).await.ending, Ending::Exited(0));
    let too_long = project.command(&(longest + "x"), None);
    assert!(matches!(refusal(too_long).await, ProcessError::TooLong(_)));
}
