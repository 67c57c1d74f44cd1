//! The commands that fetch packages from a registry.

use super::word::listed;

/// Programs, and those of their subcommands that fetch. Some do so for whatever they build or run.
const INSTALLERS: [(&str, &str); 13] = [
    ("npm", "install i ci add update up upgrade dedupe audit outdated view info exec create init"),
    ("pnpm", "install i add update up upgrade dedupe audit outdated view info dlx create fetch"),
    ("yarn", "install add up upgrade dedupe audit outdated info dlx create"),
    ("bun", "install i ci add update audit outdated info x create"),
    ("deno", "install add cache"),
    ("corepack", "install prepare use"),
    ("pip pip3 pipx", "install download wheel index"),
    ("uv", "sync add remove lock run pip tool venv build"),
    ("poetry pipenv pdm", "install sync add lock update"),
    ("cargo", "build b check c test t run r clippy doc bench fetch add update install nextest"),
    ("go", "build test run vet get mod install generate"),
    ("bundle gem composer", "install update add require lock"),
    ("dotnet", "restore add build test run"),
];

const ALWAYS_FETCH: &str = "npx pnpx bunx uvx mvn mvnw gradle gradlew";
const INSTALL_BY_DEFAULT: &str = "yarn bundle";

/// Whether one simple command fetches packages.
pub(super) fn is_install(command: &str) -> bool {
    let mut words = command.split(' ').skip_while(|word| word.contains('='));
    let path = words.next().unwrap_or_default();
    let program = path.rsplit('/').next().unwrap_or(path);
    let arguments: Vec<&str> = words.collect();
    if let ["-m", module, rest @ ..] = arguments.as_slice()
        && program.starts_with("python")
    {
        return fetches(module, rest);
    }
    fetches(program, &arguments)
}

fn fetches(program: &str, arguments: &[&str]) -> bool {
    let is_flag = |word: &&str| word.starts_with(['-', '+']);
    if listed(ALWAYS_FETCH, program)
        || (listed(INSTALL_BY_DEFAULT, program) && arguments.iter().all(is_flag))
    {
        return true;
    }
    let Some((_, subcommands)) = INSTALLERS.iter().find(|(names, _)| listed(names, program)) else {
        return false;
    };
    // What follows a flag may be its value, as in `npm --prefix web install`.
    let mut follows_a_flag = false;
    for word in arguments {
        if listed(subcommands, word) {
            return true;
        }
        if !is_flag(word) && !follows_a_flag {
            return false;
        }
        follows_a_flag = is_flag(word);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_an_install_from_a_script() {
        let installs = [
            "npm ci",
            "CI=1 npm --prefix web install",
            "yarn --frozen-lockfile",
            ".venv/bin/pip install -r requirements.txt",
            "python3 -m pip install flask",
            "uv run pytest",
            "./gradlew test",
        ];
        let others =
            ["npm run install", "npm test", "npm publish", "yarn dev", "python3 install.py"];
        assert_eq!(installs.into_iter().find(|command| !is_install(command)), None);
        assert_eq!(others.into_iter().find(|command| is_install(command)), None);
    }
}
