//! What commands get of `.env` files, and what comes out of them.

use porthole_protocol::{EnvFileAccess, JobState};

use super::REPOSITORY;
use crate::SandboxLimits;
use crate::local::testing::{Project, eventually};

const ENV_FILE: &str = "printf 'PORT=80\\nTOKEN=private-words\\n' >.env";
/// Succeeds only with the real value, and prints nothing.
const HAS_SECRET: &str = "grep -q private-words .env";

impl Project {
    fn with_secrets(&self) -> SandboxLimits {
        SandboxLimits { env_files: true, ..self.limits() }
    }

    fn with_terms(&self, env_file_access: EnvFileAccess) -> SandboxLimits {
        SandboxLimits { env_file_access, ..self.limits() }
    }
}

#[tokio::test]
async fn a_command_gets_the_settings_and_what_it_was_granted() {
    let project = Project::new();
    project.shell(ENV_FILE);
    let file = vec![project.root.join(".env")];
    let attempts = ["grep -q PORT=80 .env", HAS_SECRET, "echo >>.env"];
    let closed = EnvFileAccess { closed: vec!["*.env".to_owned()], ..EnvFileAccess::default() };
    let writable = EnvFileAccess { writable: true, ..EnvFileAccess::default() };
    let grants = [
        (SandboxLimits { env_files: true, ..project.with_terms(closed) }, 0),
        (project.limits(), 1),
        (project.with_secrets(), 2),
        (SandboxLimits { readable: file.clone(), ..project.limits() }, 2),
        (SandboxLimits { writable: file, ..project.limits() }, 3),
        (SandboxLimits { env_files: true, ..project.with_terms(writable) }, 3),
    ];
    for (limits, count) in grants {
        assert_eq!(project.possible(limits, &attempts).await, attempts[..count]);
    }
    assert!(project.possible(project.with_secrets(), &["rm .env", "mv .env a"]).await.is_empty());
}

#[tokio::test]
async fn new_files_and_links_are_covered_and_porthole_s_own_data_stays_hidden() {
    let project = Project::new();
    project.shell(
        "mkdir -p api ../data/browser; ln -s ../home/linked .env.local
         echo TOKEN=private-words | tee .env.example ../data/keys ../data/browser/Cookies ~/linked",
    );
    let search = "grep -Rls private-words . ../data | sort";
    assert_eq!(project.confined(search).await, "./.env.example\n");
    project.shell("cp .env.example api/prod.ENV");
    assert_eq!(project.confined(search).await, "./.env.example\n");
}

#[tokio::test]
async fn the_file_at_the_top_of_the_repository_is_covered_from_a_subfolder() {
    let mut project = Project::new();
    project.shell(&format!("{REPOSITORY}; {ENV_FILE}; mkdir api"));
    project.options.root = project.root.join("api");
    let project = project.reopen();
    // A remote workspace knows no secrets until it is connected.
    project.workspace.machine().await.unwrap();
    assert_eq!(project.workspace.mask().await.apply("private-words"), "[secret:TOKEN]");
    assert_eq!(project.confined("cut -d= -f2 ../.env").await, "80\nwithheldxxxxx\n");
}

#[tokio::test]
async fn only_a_command_that_loaded_a_stand_in_is_told_of_it() {
    let project = Project::new();
    project.shell(&format!("{ENV_FILE}; echo PORT=81 >.env.test"));
    let program =
        || project.with_terms(EnvFileAccess { may_load: true, ..EnvFileAccess::default() });
    let told = project.confined_to(program(), ". ./.env; echo $PORT").await;
    assert!(told.starts_with("80\n") && told.contains("TOKEN in .env."), "{told}");
    assert_eq!(project.confined_to(program(), ". ./.env.test; echo $PORT").await, "81\n");

    assert_eq!(project.confined("grep -h PORT .env").await, "PORT=80\n");
    assert!(project.confined("grep TOKEN .env").await.contains("secrets: true"));
}

#[tokio::test]
async fn output_is_masked_across_reads_and_changes_with_or_without_a_sandbox() {
    let project = Project::new();
    project.shell(ENV_FILE);
    let halves = "printf private-; sleep 0.05; echo words";
    for limits in [Some(project.with_secrets()), None] {
        assert_eq!(project.run(project.command(halves, limits)).await.output, "[secret:TOKEN]\n");
    }

    let line = "until [ -e go ]; do sleep 0.02; done; cat .env; echo private-words";
    let job = project.workspace.start_job(project.command(line, Some(project.with_secrets())));
    let id = job.await.unwrap().id;
    project.shell("echo TOKEN=other-words >.env; touch go");
    let mut jobs = project.workspace.jobs();
    jobs.wait_for(|jobs| jobs[0].state != JobState::Running).await.unwrap();
    let log = project.workspace.job_output(&id, 0).await.unwrap().text;
    assert_eq!(log, "TOKEN=[secret:TOKEN#2]\n[secret:TOKEN]\n");
    assert_eq!(project.workspace.mask().await.apply("other-words"), "[secret:TOKEN#2]");
}

#[tokio::test]
async fn git_neither_trips_over_them_nor_commits_them() {
    let project = Project::new();
    project.shell(&format!("mkdir 'my app'; {ENV_FILE}; cp .env 'my app/.env'; {REPOSITORY}"));
    // The user has put a key of their own into a committed file.
    project.shell("echo KEY=their-own-words | tee -a .env .env.local");
    let script = "echo 2 >a; git status -s; git stash -q; git switch -qc other; git stash pop -q
        git mv 'my app' app; git add -A; git commit -qm two; git add -f .env.local 2>&- || true";
    assert_eq!(project.confined(script).await, " M a\n");
    assert_eq!(project.shell("git status -s"), " M .env\n?? .env.local\n");
    assert_eq!(project.shell("git show HEAD:app/.env"), "PORT=80\nTOKEN=private-words\n");

    project
        .confined("git mv app api; git commit -qm three; git worktree add -q $TMPDIR/tree")
        .await;
    project.confined_to(project.with_secrets(), "git status").await;
    assert_eq!(project.shell("git status -s"), " M .env\n?? .env.local\n");
}

#[tokio::test]
async fn a_job_gets_no_more_of_a_file_that_the_person_replaces_or_makes_meanwhile() {
    let project = Project::new();
    project.shell(&format!("{REPOSITORY}; {ENV_FILE}; echo '{{}}' >porthole.json"));
    let attempts = [
        "grep -q PORT=81 .env.test",
        "echo A_TOKEN=its-own-words >.env.own && grep -q words .env.own && rm .env.own",
        HAS_SECRET,
        "grep -q private-words .env.local",
        "echo >>.env",
        "rm .env.local",
        "echo >>porthole.json",
        "echo >x && mv x .git/config",
    ];
    let script: String =
        attempts.iter().map(|it| format!("({it}) &>/dev/null && echo y || echo n\n")).collect();
    let line = format!(
        "touch $TMPDIR/began; until [ -e $TMPDIR/go ]; do sleep 0.02; done
         {{ {script} }} >$TMPDIR/draft; mv $TMPDIR/draft $TMPDIR/answers; sleep 100"
    );
    project.workspace.start_job(project.command(&line, Some(project.limits()))).await.unwrap();
    eventually("the job began", || project.root.join("../tmp/began").exists()).await;
    project.shell(
        "sed -i s/80/82/ .env porthole.json; git config user.name Ann
         cp .env .env.local; echo PORT=81 >.env.test; touch $TMPDIR/go",
    );
    eventually("the job tried all", || project.root.join("../tmp/answers").exists()).await;
    assert_eq!(project.shell("tr -d '\\n' <$TMPDIR/answers"), "yynnnnnn");
}
