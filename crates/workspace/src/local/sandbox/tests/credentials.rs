//! What commands see of the home folder and of the environment.

use std::path::Path;

use porthole_protocol::Credentials;

use crate::SandboxLimits;
use crate::local::sandbox::data_folders::DataFolders;
use crate::local::testing::Project;

impl Project {
    fn with_credentials(&self, credentials: Credentials) -> SandboxLimits {
        SandboxLimits { credentials, ..self.limits() }
    }
}

#[tokio::test]
async fn the_home_is_hidden_but_for_toolchains_and_what_was_opened() {
    let project = Project::new();
    project.shell(
        "cd ~; mkdir -p .ssh .config/{cloud,git} .brew/{bin,lib} .docker/bin .local/{bin,share/kit}
         mkdir -p src/{tool/bin,other} Downloads; echo heron | tee Downloads/keys.csv src/other/.env
         echo heron | tee .ssh/id .config/cloud/token .docker/config.json .zsh_history .git-credentials
         echo tea | tee .brew/lib/data .docker/bin/data .local/share/kit/data src/tool/data .config/git/ignore
         ln -s ../share/kit/data .local/bin/kit; ln -s .zsh_history .old",
    );
    let folders = [".brew/bin", ".docker/bin", ".local/bin", "src/tool/bin"]
        .map(|name| project.home.join(name));
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(std::env::split_paths(&path).chain(folders)).unwrap();
    let project = project.with_variable("PATH", path);

    let search = "cd ~; grep -rl heron | sort";
    assert_eq!(project.confined(search).await, "");
    let needed =
        "cd ~; cat .brew/lib/data .docker/bin/data .local/bin/kit src/tool/data .config/git/ignore";
    assert_eq!(project.confined(needed).await, "tea\n".repeat(5));
    assert!(project.possible(project.limits(), &["touch ~/.ssh/new"]).await.is_empty());

    let readable = vec![project.home.join(".config/cloud/token")];
    let one = SandboxLimits { readable, ..project.limits() };
    assert_eq!(project.confined_to(one, search).await, ".config/cloud/token\n");
    let beside =
        SandboxLimits { writable: vec![project.home.join(".ssh/config")], ..project.limits() };
    assert_eq!(project.confined_to(beside, &format!("touch ~/.ssh/config; {search}")).await, "");
    let all = project.with_credentials(Credentials::All);
    assert_eq!(project.confined_to(all, search).await.lines().count(), 7);
    let documents = SandboxLimits { readable: vec![project.home.clone()], ..project.limits() };
    assert_eq!(
        project.confined_to(documents, search).await,
        "Downloads/keys.csv\nsrc/other/.env\n"
    );
}

#[tokio::test]
async fn a_project_in_the_home_has_its_linked_packages_and_the_person_s_git_config() {
    let mut project = Project::new();
    project.shell(
        r#"cd ~; mkdir -p src/{shop,kit,notes} dotfiles/config/git; ln -s dotfiles/config .config
           echo heron | tee src/notes/keys.txt dotfiles/aws; echo API_KEY=heron-words >src/kit/.env
           echo tea >src/kit/package.json; echo tea >src/.tool-versions
           echo '{ "kit": "file:../kit", "notes": "file:../notes" }' >src/shop/package.json
           git config --file .config/git/config include.path '~/dotfiles/work'
           git config --file dotfiles/work user.name tea"#,
    );
    project.options.root = project.home.join("src/shop");
    let project = project.reopen();
    let needed = "cat ../kit/package.json ../.tool-versions; git config user.name; touch made";
    assert_eq!(project.confined(needed).await, "tea\n".repeat(3));
    assert_eq!(project.confined("grep -rl heron ~ || true").await, "");
    let missed =
        project.run(project.command("cat ../notes/keys.txt", Some(project.limits()))).await;
    assert!(missed.output.contains("hid ~/src/notes/keys.txt from"), "{}", missed.output);
}

#[tokio::test]
async fn commits_and_tags_are_signed_though_the_key_is_hidden() {
    let with_ssh = "mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id
        echo \"* $(cat ~/.ssh/id.pub)\" >~/.ssh/signers
        git config --global gpg.format ssh; git config --global user.signingkey '~/.ssh/id.pub'
        git config --global gpg.ssh.allowedSignersFile ~/.ssh/signers";
    let with_gpg = "gpg --batch --passphrase '' --quick-generate-key a@example.com ed25519
        key=$(gpg --list-keys --with-colons | grep ^fpr | cut -d: -f10)
        git config --global user.signingKey $key";
    for set_up in [with_ssh, with_gpg] {
        let project = Project::new();
        project.shell("git init -q");
        project.confined("git commit -q --allow-empty -m unsigned").await;
        project.shell(&format!("{set_up}; git config --global commit.gpgsign true"));

        let sign = "git commit -q --allow-empty -m signed && git tag -s -m signed v1";
        assert_eq!(project.confined(sign).await, "");
        let misuses = [
            "cat ~/.ssh/id",
            "ls ~/.gnupg/*",
            "echo text | /dev/porthole-sign -bsau a@example.com",
        ];
        assert!(project.possible(project.limits(), &misuses).await.is_empty());
        project.shell("git verify-commit HEAD; git verify-tag v1; gpgconf --kill all");
    }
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

#[tokio::test]
async fn a_project_in_another_home_or_data_folder_is_hidden_until_it_is_opened() {
    // The scratch project has a home of its own, so this checkout stands for another project.
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).canonicalize().unwrap().join("Cargo.toml");
    if !DataFolders::below(Path::new("/")).folders.iter().any(|it| manifest.starts_with(it)) {
        return eprintln!("Skipped: the checkout lies in one of the system's folders");
    }
    let project = Project::new();
    let read = format!("grep -c porthole-workspace '{}' || true", manifest.display());
    let output = project.confined(&read).await;
    assert!(output.contains(&format!("The sandbox hid {}", manifest.display())), "{output}");
    for opened in [manifest.parent().unwrap(), Path::new("/")] {
        let limits = SandboxLimits { readable: vec![opened.into()], ..project.limits() };
        assert_eq!(project.confined_to(limits, &read).await, "1\n");
    }
}

#[tokio::test]
async fn the_packages_of_a_project_in_a_hidden_folder_stay_writable() {
    let mut project = Project::new();
    project.shell("mkdir -p ~/shop/{node_modules,venv/bin}; touch ~/shop/venv/pyvenv.cfg");
    project.options.root = project.home.join("shop");
    let environment = project.home.join("shop/venv");
    let project = project.with_variable("VIRTUAL_ENV", environment);
    let attempts = ["touch node_modules/x", "touch venv/bin/x"];
    assert_eq!(project.possible(project.limits(), &attempts).await, attempts);
}
