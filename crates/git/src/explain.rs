//! What to do about the failures that git and `gh` have often.

/// A part of what the program printed, and the advice. The first that matches counts.
const ADVICE: [(&[&str], &str); 12] = [
    (
        &["Please tell me who you are", "empty ident name", "auto-detection is disabled"],
        "Git does not know who you are. In the terminal, run `git config --global user.name \
         \"Your Name\"` and `git config --global user.email you@example.com`",
    ),
    (
        &["failed to sign", "failed to write commit object"],
        "The commit could not be signed, and your git config asks for that. Check that `git commit \
         -S` works in the terminal",
    ),
    (
        &["untracked working tree files would be"],
        "Files that are untracked or ignored here are in the way, and were left as they are. Move \
         them first",
    ),
    (
        &[
            "would be overwritten",
            "You have unstaged changes",
            "index contains uncommitted changes",
        ],
        "Uncommitted changes are in the way, and were left as they are. Commit or revert them first",
    ),
    (
        &["clean filter", "smudge filter"],
        "The file needs a filter that the repository's own config names, which Porthole does not \
         run. Move that filter to your global git config, or do this in the terminal",
    ),
    (
        &["already used by worktree", "already checked out at"],
        "That branch is checked out in another worktree, such as a card's. Choose another",
    ),
    (
        &["Host key verification failed"],
        "ssh does not know the remote's host yet. Run `git fetch` once in the terminal to accept it",
    ),
    (
        &["terminal prompts disabled", "Authentication failed", "Permission denied (publickey"],
        "The remote wants you to sign in, and Porthole cannot answer a prompt. Set up a credential \
         helper (`gh auth setup-git`) or add your key to ssh-agent, and try again",
    ),
    (
        &["point to a known GitHub host"],
        "No remote of this repository is on a GitHub host that gh knows. Push, and open the pull \
         request on the remote's own site",
    ),
    (&["gh auth login", "HTTP 401"], "gh is not signed in. Run `gh auth login` in the terminal"),
    (
        &["[remote rejected]"],
        "The remote refuses the push. If the branch is protected, make a new one and push that",
    ),
    (
        &["Could not resolve host", "unable to access", "error connecting to"],
        "The remote could not be reached. Check the network and the remote's URL",
    ),
];

pub(crate) fn explain(said: &str) -> Option<String> {
    if let Some(lock) =
        said.split('\'').find(|part| part.ends_with(".lock") && said.contains("File exists"))
    {
        return Some(format!(
            "Another git is at work in this repository. Wait for it, or if none is running, delete {lock}"
        ));
    }
    let known = ADVICE.iter().find(|(signs, _)| signs.iter().any(|sign| said.contains(sign)));
    known.map(|(_, advice)| (*advice).to_owned())
}
