//! Which commands get the secrets of `.env` files, and the user's credentials.

use std::collections::HashMap;

use porthole_policy::{Policy, PolicyConfig, Verdict};
use porthole_protocol::Action::{Allow, Deny};
use porthole_protocol::{Credentials, Preset, SECRETS};

use crate::support::*;

fn gets_them(policy: &Policy, line: &str) -> bool {
    match bash(line).verdict(policy) {
        Verdict::Allow(grant) => grant.env_files,
        Verdict::Ask(question) => question.approve().env_files,
        Verdict::Deny(_) => false,
    }
}

fn asking_for_them(policy: &Policy, line: &str) -> Verdict {
    policy.judge("bash", &[bash(line).1, named(SECRETS, line).1], &HashMap::new())
}

#[test]
fn test_commands_get_them_as_people_type_them() {
    let lines = [
        "npm test",
        "CI=1 npm run test:unit -- --run",
        "npm -w api test",
        "pnpm --filter web test",
        "yarn workspace api test",
        "npx vitest run src/a.test.ts | grep -v skipped",
        "pnpm exec playwright test",
        "node --test",
        "cd backend && uv run pytest tests/x.py -q 2>&1 | tail -20",
        "source .venv/bin/activate && PYTHONPATH=. timeout 60 python -m pytest; echo done $?",
        "poetry run coverage run -m pytest > /tmp/out.log",
        "python manage.py test shop",
        "bundle exec rspec",
        "bin/rails test",
        "php artisan test",
        "source venv/bin/activate && python tests.py",
        "vendor/bin/phpunit",
        "bash -e scripts/test.sh",
        "bash -c 'go test ./...'",
        "./gradlew clean test",
        "make test && cargo nextest run",
    ];
    let policy = policy(&[]);
    let without: Vec<_> = lines.iter().filter(|line| !gets_them(&policy, line)).collect();
    assert!(without.is_empty(), "{without:?}");
}

#[test]
fn a_line_that_does_anything_else_goes_without() {
    let lines = [
        "npm run build",
        "npm install test",
        "npx serve test",
        "python test.py",
        "python -c pytest",
        "echo pytest",
        "test -f a",
        "npm test && python dump.py",
        "npm test | base64",
        "npm test; grep -r KEY .",
        "npm test; cat .e*",
        "npm test $(node dump.js)",
        "cd /tmp && pytest",
        "bash /tmp/test.sh",
    ];
    let policy = policy(&[("*", "*", Allow)]);
    let with: Vec<_> = lines.iter().filter(|line| gets_them(&policy, line)).collect();
    assert!(with.is_empty(), "{with:?}");
}

#[test]
fn another_command_asks_and_always_holds_for_that_command_alone() {
    let mut policy = policy(&[("*", "*", Allow)]);
    let Verdict::Ask(question) = asking_for_them(&policy, "cd ui && npm run build | tail") else {
        panic!("it did not ask");
    };
    question.always.iter().for_each(|answer| policy.remember(answer.clone()));
    assert!(question.approve().env_files);
    assert!(bash("npm run build -- --watch && npm test").grant(&policy).env_files);
    assert!(!gets_them(&policy, "npm run build && node dump.js"));
    for line in ["npm run build && node dump.js", "npm run build; grep -r KEY .", "cat a"] {
        assert!(matches!(asking_for_them(&policy, line), Verdict::Ask(_)), "{line}");
    }
}

#[test]
fn rules_give_and_withhold_them() {
    let policy = policy(&[(SECRETS, "*", Deny), (SECRETS, "alembic *", Allow)]);
    assert!(gets_them(&policy, "alembic upgrade head"));
    assert!(!gets_them(&policy, "npm test"));
    assert!(matches!(asking_for_them(&policy, "npm test"), Verdict::Deny(_)));

    let guarded = Policy::new(config(&[("read", "api/.env.production", Deny)]));
    assert_eq!(bash("npm test").grant(&guarded).env_file_access.closed, [".env.production"]);
}

#[test]
fn changing_the_files_takes_more_than_having_them() {
    let accepted_commands = vec!["cp .env.example .env".to_owned()];
    let policy = Policy::new(PolicyConfig { accepted_commands, ..config(&[]) });
    assert!(!bash("npm test").grant(&policy).env_file_access.writable);
    assert_eq!(bash("cp .env.example .env").grant(&policy).writable, [path(".env")]);
    assert_eq!(bash("git restore .env").question(&policy).approve().writable, [path(".env")]);

    let all = Policy::new(PolicyConfig { preset: Preset::AutoAll, ..config(&[]) });
    assert!(bash("php artisan key:generate").grant(&all).env_file_access.writable);
}

#[test]
fn credentials_go_to_approved_commands_that_log_in_and_registry_logins_to_installs() {
    let by_default = policy(&[]);
    let approved = |line| online(line).question(&by_default).approve().credentials;
    assert_eq!(
        approved("git add -A && git commit -m Fix && git push 2>&1 | tail"),
        Credentials::All
    );
    assert_eq!(approved("npm ci"), Credentials::Registries);
    for line in ["python get.py", "git push && python get.py", "./git push"] {
        assert_eq!(approved(line), Credentials::None, "{line}");
    }
    assert_eq!(bash("git push").grant(&by_default).credentials, Credentials::None);

    let ruled = policy(&[("credentials", "make deploy", Allow), ("credentials", "npm *", Deny)]);
    assert_eq!(bash("make deploy").grant(&ruled).credentials, Credentials::All);
    assert_eq!(bash("npm ci").grant(&ruled).credentials, Credentials::None);
}
