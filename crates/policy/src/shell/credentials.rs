//! The commands that act in the user's name, with their keys or their accounts.

use super::git;
use super::word::{Word, listed};

const WITH_ACCOUNTS: &str = "ssh scp sftp rsync ssh-add gpg gh glab aws gcloud gsutil az kubectl \
    helm terraform tofu pulumi docker podman fly flyctl heroku netlify vercel wrangler twine";
/// These git subcommands reach a remote, or sign.
const OF_GIT: &str = "push pull fetch clone ls-remote remote submodule lfs commit tag merge rebase \
    cherry-pick revert";
const PUBLISHERS: &str = "npm pnpm yarn bun uv poetry cargo";

pub(super) fn uses_credentials(words: &[Word]) -> bool {
    let is_first = |words: &[Word], list| words.first().is_some_and(|it| listed(list, &it.text));
    // The program is matched as written, since `./git` may be anything.
    match words[0].text.as_str() {
        "git" => is_first(git::from_subcommand(&words[1..]), OF_GIT),
        program if listed(PUBLISHERS, program) => is_first(&words[1..], "publish"),
        program => listed(WITH_ACCOUNTS, program),
    }
}
