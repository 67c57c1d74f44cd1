//! What commands see of the home folder and of the environment.

use porthole_protocol::Credentials;

use crate::SandboxLimits;
use crate::local::testing::Project;

impl Project {
    fn with_credentials(&self, credentials: Credentials) -> SandboxLimits {
        SandboxLimits { credentials, ..self.limits() }
    }
}

#[tokio::test]
async fn dot_files_are_hidden_but_for_toolchains_and_what_was_opened() {
    let project = Project::new();
    project.shell(
        "cd ~; mkdir -p .ssh .config/{cloud,git} .brew/{bin,lib} .docker/bin .local/{bin,share/kit} src
         echo heron | tee .ssh/id .config/cloud/token .docker/config.json .zsh_history .git-credentials
         echo tea | tee .brew/lib/data .docker/bin/data .local/share/kit/data src/data .config/git/ignore
         ln -s ../share/kit/data .local/bin/kit; ln -s .zsh_history .old",
    );
    let folders = [".brew/bin", ".docker/bin", ".local/bin"].map(|name| project.home.join(name));
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(std::env::split_paths(&path).chain(folders)).unwrap();
    let project = project.with_variable("PATH", path);

    let search = "cd ~; grep -rl heron | sort";
    assert_eq!(project.confined(search).await, "");
    let needed =
        "cd ~; cat .brew/lib/data .docker/bin/data .local/bin/kit src/data .config/git/ignore";
    assert_eq!(project.confined(needed).await, "tea\n".repeat(5));
    assert!(project.possible(project.limits(), &["touch ~/.ssh/new"]).await.is_empty());

    let readable = vec![project.home.join(".config/cloud/token")];
    let one = SandboxLimits { readable, ..project.limits() };
    assert_eq!(project.confined_to(one, search).await, ".config/cloud/token\n");
    let beside =
        SandboxLimits { writable: vec![project.home.join(".ssh/config")], ..project.limits() };
    assert_eq!(project.confined_to(beside, &format!("touch ~/.ssh/config; {search}")).await, "");
    let all = project.with_credentials(Credentials::All);
    assert_eq!(project.confined_to(all, search).await.lines().count(), 5);
}

#[tokio::test]
async fn only_an_install_gets_a_registry_s_login_and_only_masked() {
    let project = Project::new();
    project.shell(
        "printf 'registry=https://a.test/\\n//a.test/:_authToken=heron-words\\n' >~/.npmrc
         echo '//b.test/:_authToken=${SHOP_TOKEN}' >.npmrc",
    );
    let project = project.with_variable("SHOP_TOKEN", "egret-words");
    let show = "cat ~/.npmrc; echo $(printenv SHOP_TOKEN)";
    let settings = "registry=https://a.test/\n//a.test/:_authToken=";
    assert_eq!(project.confined(show).await, format!("{settings}withheldxxx\nwithheld\n"));
    let install = project.with_credentials(Credentials::Registries);
    let masked = format!("{settings}[secret:.npmrc]\n[secret:SHOP_TOKEN]\n");
    assert_eq!(project.confined_to(install, show).await, masked);
}

#[tokio::test]
async fn secrets_in_the_environment_go_to_those_that_they_are_for() {
    let project = Project::new()
        .with_variable("GITHUB_TOKEN", "heron-words")
        .with_variable("DATABASE_URL", "pg://app:egret-words@db")
        .with_variable("TOKEN_TTL", "3600");
    let attempts = ["printenv TOKEN_TTL", "printenv DATABASE_URL", "printenv GITHUB_TOKEN"];
    let grants = [
        project.limits(),
        SandboxLimits { env_files: true, ..project.limits() },
        project.with_credentials(Credentials::All),
    ];
    for (last, limits) in grants.into_iter().enumerate() {
        assert_eq!(project.possible(limits, &attempts).await, attempts[..=last]);
    }
    let unconfined = project.run(project.command("echo $GITHUB_TOKEN", None)).await;
    assert_eq!(unconfined.output, "[secret:GITHUB_TOKEN]\n");
}

#[tokio::test]
async fn a_command_that_missed_one_is_told_which_and_how_to_ask() {
    let project = Project::new().with_variable("GITHUB_TOKEN", "heron-words");
    project.shell("mkdir ~/.aws; touch ~/.aws/config; echo 'cat ~/.aws/config' >look.sh");
    for (line, hidden) in [("sh look.sh", "~/.aws/config"), ("echo $GITHUB_TOKEN", "$GITHUB_TOKEN")]
    {
        let told = project.run(project.command(line, Some(project.limits()))).await.output;
        assert!(
            told.contains(&format!("hid {hidden} from")) && told.contains("unsandboxed"),
            "{told}"
        );
    }
    let other = project.run(project.command("cat ~/.none", Some(project.limits()))).await;
    assert!(!other.output.contains("sandbox"), "{}", other.output);
}
