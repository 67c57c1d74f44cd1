//! The instructions for the system prompt, as people keep them for other agents.

use porthole_config::Settings;

use crate::support::{World, saved_forms};

fn texts(settings: &Settings) -> Vec<&str> {
    settings.instructions.iter().map(|file| file.text.lines().last().unwrap().trim()).collect()
}

#[test]
fn imports_are_followed_once_and_not_in_code_however_the_file_was_saved() {
    let text =
        "See @docs/style.md, and mail ann@tea.md.\n`@docs/no.md`\n```\n@docs/no.md\n```\nroot\n";
    for form in saved_forms(text) {
        let world = World::with(&[
            ("shop/docs/style.md", "@../CLAUDE.md @deep/er.MD\nstyle"),
            ("shop/docs/deep/er.MD", "deeper"),
            ("shop/docs/no.md", "no"),
            ("shop/tea.md", "no"),
            ("shop/.claude/CLAUDE.md", "team"),
            ("shop/CLAUDE.local.md", "mine"),
        ]);
        world.write("shop/CLAUDE.md", form);
        assert_eq!(texts(&world.load()), ["mine", "root", "style", "deeper", "team"]);
    }
}

#[test]
fn only_the_users_own_files_bring_in_one_from_outside_the_project() {
    let world = World::with(&[
        ("notes/mine.md", "mine"),
        ("notes/diary.md", "diary"),
        ("home/AGENTS.md", "@../notes/mine.md\nuser"),
        ("home/porthole.json", r#"{"instructions": ["linked.md"]}"#),
        ("shop/.env", "KEY=secret"),
        ("shop/AGENTS.md", "@../notes/diary.md @key.md\nproject"),
        ("shop/opencode.json", r#"{"instructions": ["../notes/diary.md", ".env", "gone.md"]}"#),
    ]);
    std::os::unix::fs::symlink(".env", world.base.join("shop/key.md")).unwrap();
    std::os::unix::fs::symlink("../notes/diary.md", world.base.join("shop/linked.md")).unwrap();
    let settings = world.load();
    assert_eq!(texts(&settings), ["user", "mine", "project"]);
    assert_eq!(settings.warnings.len(), 6, "{:?}", settings.warnings);
}

#[test]
fn a_rule_for_some_files_is_pointed_to_and_a_named_file_is_given_whole() {
    let world = World::with(&[
        ("shop/.claude/rules/all.md", "all"),
        ("shop/.claude/rules/api.md", "---\npaths:\n  - \"api/**\"\n---\nlong"),
        ("shop/.cursor/rules/always.mdc", "---\nglobs:\nalwaysApply: true\n---\nalways"),
        ("shop/.cursor/rules/look.mdc", "---\nglobs: *.css,*.tsx\nalwaysApply: false\n---\nlong"),
        ("shop/.cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nlong"),
        ("shop/.cursor/rules/named.mdc", "---\nglobs: a.ts\n---\nnamed"),
        ("shop/apps/web/GUIDE.md", "guide"),
        ("shop/node_modules/kit/GUIDE.md", "no"),
        ("shop/opencode.json", r#"{"instructions": ["./**/GUIDE.md", ".cursor/rules/n*.mdc"]}"#),
    ]);
    let expected = [
        "all",
        "Read api.md before you work on these files: api/**",
        "always",
        "Read look.mdc before you work on these files: *.css,*.tsx",
        "guide",
        "named",
    ];
    assert_eq!(texts(&world.load()), expected);
}
