use super::*;

#[tokio::test]
async fn bash_completes_commands_and_their_flags() {
    let (_model, fixture) = set_up(Vec::new()).await;
    let script = porthole(&fixture, &["completions", "bash"]).await.out;
    let press_tab = "COMP_WORDS=(porthole session undo --conv); COMP_CWORD=3
        _porthole porthole --conv undo; echo ${COMPREPLY[@]}";
    fixture.write("complete.bash", script + press_tab);
    let bash = Command::new("bash").arg(fixture.project().join("complete.bash")).output();
    assert_eq!(bash.await.unwrap().stdout, b"--conversation\n");
    assert!(!fixture.home().join("data").exists());
}

#[tokio::test]
async fn each_command_has_a_man_page() {
    let (_model, fixture) = set_up(Vec::new()).await;
    assert_eq!(porthole(&fixture, &["man-pages", "man/man1"]).await.code, Some(0));
    assert!(fixture.read("man/man1/porthole.1").contains("porthole\\-board(1)"));
    assert!(fixture.read("man/man1/porthole-session-undo.1").contains("Only the files"));
}
