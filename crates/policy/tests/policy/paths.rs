use std::collections::HashMap;
use std::path::{Path, PathBuf};

use porthole_policy::{Policy, PolicyConfig};
use porthole_protocol::Action::{Allow, Ask, Deny};
use porthole_protocol::Preset;

use crate::support::*;

#[test]
fn a_path_pattern_may_be_written_in_the_usual_ways() {
    for pattern in [
        "keys/*",
        "./keys/*",
        "keys/",
        "**/keys/**",
        "~/shop/keys/*",
        "/home/ada/shop/keys/*",
        "../shop/keys/*",
    ] {
        let policy = policy(&[("read", pattern, Deny)]);
        let actions = ["keys/deep/a.pem", "keys", "monkey/a"].map(|file| read(file).under(&policy));
        assert_eq!(actions, [Deny, Deny, Allow], "{pattern}");
    }
}

#[test]
fn a_relative_pattern_does_not_see_the_folders_above_the_project() {
    assert_eq!(read("a.txt").under(&policy(&[("read", "*ada*", Deny)])), Allow);
}

#[test]
fn external_directory_rules_open_and_shut_folders() {
    let policy =
        policy(&[("external_directory", "*", Deny), ("external_directory", "~/lib/*", Allow)]);
    let files =
        ["/home/ada/lib/a.ts", "/home/ada/library/a.ts", "/home/ada/shop2/a", "../lib/../.ssh/id"];
    assert_eq!(files.map(|file| read(file).under(&policy)), [Allow, Deny, Deny, Deny]);
}

#[test]
fn env_files_open_only_for_auto_all_the_person_or_a_rule_that_names_them() {
    let opens = |policy: &Policy| (read(".env").under(policy), policy.may_show(&path(".env")));
    assert_eq!(opens(&policy(&[("*", "*", Allow), ("read", "*", Allow)])), (Ask, false));
    assert_eq!(opens(&policy(&[("read", "*.env", Allow)])), (Allow, true));
    assert_eq!(
        opens(&Policy::new(PolicyConfig { preset: Preset::AutoAll, ..config(&[]) })),
        (Allow, true)
    );

    let mut policy = policy(&[]);
    read(".env").always(&mut policy);
    assert_eq!(opens(&policy), (Allow, true));
    let others =
        [".env.local", "api/.ENV", "prod.env", ".env.example", "environment.ts", ".env/bin/pip"];
    assert_eq!(others.map(|file| read(file).under(&policy)), [Ask, Ask, Ask, Allow, Allow, Allow]);
}

#[test]
fn searches_skip_what_may_not_be_read() {
    let policy = policy(&[("read", "*", Ask), ("read", "keys/*", Deny), ("read", "*.pem", Ask)]);
    let files =
        ["src/a.ts", "/srv/a.ts", "keys/a", "b.pem", "/home/ada/.local/share/porthole/keys.json"];
    assert_eq!(files.map(|file| policy.may_show(&path(file))), [true, true, false, false, false]);
}

#[test]
fn changes_to_what_decides_the_agents_rights_always_ask() {
    let policy =
        Policy::new(PolicyConfig { preset: Preset::AutoAll, ..config(&[("*", "*", Allow)]) });
    for file in [
        "porthole.json",
        "Porthole.JSON",
        "tfcode.json",
        "opencode.jsonc",
        ".mcp.json",
        ".claude/agents/a.md",
        ".porthole/agent/a.md",
        ".opencode/plugin/a.js",
        ".git/hooks/pre-commit",
        ".git/config",
        "vendor/lib/.git/config",
        ".git/modules/lib/hooks/post-merge",
        "/home/ada/.config/porthole/porthole.json",
        ".claude/settings.local.json",
    ] {
        assert_eq!([write(file).under(&policy), read(file).under(&policy)], [Ask, Allow], "{file}");
    }
    for file in ["AGENTS.md", ".porthole/skill/a/SKILL.md", ".gitignore", "src/hooks/config"] {
        assert_eq!(write(file).under(&policy), Allow, "{file}");
    }
    let changes = [
        "echo {} > porthole.json",
        "cp /tmp/porthole.json .",
        "mv .git .old",
        "sed -i s/deny/allow/ tfcode.json",
        "cd .git && tee hooks/pre-push",
        "git config core.hooksPath x",
        "git remote add origin x",
    ];
    assert_commands(&policy, Ask, &changes);
    assert_commands(
        &policy,
        Allow,
        &["cp /tmp/a .", "git config user.name", "mkdir -p .porthole/plans"],
    );
}

#[test]
fn portholes_data_is_shut_apart_from_saved_outputs_and_projects_within_it() {
    let data = "/home/ada/.local/share/porthole";
    let free = Policy::new(PolicyConfig { preset: Preset::AutoAll, ..config(&[]) });
    assert_eq!(read(&format!("{data}/keys.json")).under(&free), Deny);
    assert_eq!(bash("cat ~/.local/share/porthole/keys.json").under(&free), Deny);
    assert_eq!(write(&format!("{data}/outputs/1.txt")).under(&free), Deny);

    let strict = Policy::new(PolicyConfig { preset: Preset::Ask, ..config(&[]) });
    assert_eq!(read(&format!("{data}/outputs/1.txt")).under(&strict), Allow);

    let inside =
        Policy::new(PolicyConfig { root: format!("{data}/examples/tea").into(), ..config(&[]) });
    assert_eq!(write(&format!("{data}/examples/tea/a.ts")).under(&inside), Allow);
}

#[test]
fn a_redirect_is_an_edit() {
    let policy = policy(&[("edit", "*", Deny), ("edit", "out/*", Allow), ("bash", "*", Allow)]);
    let edits = [
        "echo a > b",
        "echo a >> b",
        "make 2> b",
        "make &> b",
        "make >& b",
        "echo a >| b",
        "> b",
        "echo a | tee b",
        "{ echo a; } > b",
        "cat > b <<E\na\nE",
        "cat <<E > b\na\nE",
        "cd out && echo a > ../b",
        "echo a > \"$F\"",
        "sh -c 'echo a > b'",
    ];
    assert_commands(&policy, Deny, &edits);
    let others = [
        "make > /dev/null 2>&1",
        "echo a >&2",
        "make 2>&-",
        "echo '>' b",
        "cd out && echo a > b",
        "[[ a > b ]]",
        "make > >(wc)",
    ];
    assert_commands(&policy, Allow, &others);
}

#[test]
fn a_read_only_commands_paths_are_reads() {
    let policy = policy(&[("bash", "*", Allow), ("read", "keys/*", Deny)]);
    let reads = [
        "cat keys/a",
        "head -n 1 keys/a",
        "wc < keys/a",
        "cd keys && cat a",
        "cat keys/*",
        "grep -f keys/a b",
        "F=keys/a; cat $F",
        "git show HEAD:keys/a",
        "git diff -b keys/a",
        "cp keys/a b",
        "sed -n 1p src/../keys/a",
        "ls keys",
    ];
    assert_commands(&policy, Deny, &reads);
    let unsure_or_outside = [
        "cat k*/a",
        "grep -r x .",
        "rg x",
        "cat \"$F\"",
        "cat ../diary",
        "cat ~/.ssh/*",
        "cat $HOME/a",
        "ls /",
        "cd .. && ls",
        "cd nowhere; cat ../diary",
        "cat .env",
        "source .env",
        "git -C /srv log",
        "find /srv -name a",
    ];
    assert_commands(&policy, Ask, &unsure_or_outside);
    let others = [
        "grep keys/a b",
        "grep --exclude=.env -r a src",
        "git grep -n keys/a src",
        "grep -r process.env src",
        "cat *.md",
        "cd src && cat ../a",
        "(cd src) && cat a",
        "ls -a .env",
        "echo /etc/passwd",
    ];
    assert_commands(&policy, Allow, &others);
}

#[test]
fn a_rule_against_env_files_does_not_stop_searches_that_cannot_see_them() {
    assert_commands(&policy(&[("read", "*.env", Deny)]), Allow, &["grep -r TOKEN .", "cat *"]);
}

#[test]
fn a_sandboxed_command_may_keep_scratch_files_unless_the_project_lies_among_them() {
    assert_commands(&policy(&[]), Allow, &["make > /tmp/log; tail /tmp/log"]);
    assert_eq!(write("/tmp/log").under(&policy(&[])), Ask);
    let in_temp = Policy::new(PolicyConfig { temp_folders: vec!["/home".into()], ..config(&[]) });
    assert_commands(&in_temp, Ask, &["cat ../diary"]);
}

#[test]
fn links_in_a_commands_paths_are_followed() {
    let policy = policy(&[]);
    for command in
        ["cat vendor/diary.txt", "cat vendor/*.txt", "cd vendor && make", "echo a > vendor/new"]
    {
        let accesses = [bash(command).1];
        let follow = |written: PathBuf| {
            let inside = written.strip_prefix(path("vendor")).ok();
            Some((written.clone(), Path::new("/srv/private").join(inside?)))
        };
        let resolved: HashMap<_, _> =
            policy.paths_to_resolve(&accesses).into_iter().filter_map(follow).collect();
        assert_eq!(policy.explain("bash", &accesses, &resolved).action, Ask, "{command}");
        assert_eq!(policy.explain("bash", &accesses, &HashMap::new()).action, Allow, "{command}");
    }
}
