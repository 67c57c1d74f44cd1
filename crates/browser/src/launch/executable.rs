//! Finds the browser's program.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{BrowserError, Result};

const VARIABLES: [&str; 2] = ["PORTHOLE_CHROME", "TF_CHROME_PATH"];

/// The profile's place in a snap's own folder.
const IN_SNAP: &str = "common/porthole";

const USUAL: [&str; 12] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge-stable",
    "microsoft-edge",
    "/opt/google/chrome/chrome",
    "/usr/bin/chromium",
    "/snap/bin/chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

/// The browser that the environment names, else the configured one, else an installed one.
pub fn find_executable(configured: Option<&Path>) -> Result<PathBuf> {
    let from_environment = VARIABLES.into_iter().find_map(|variable| {
        let path = env::var_os(variable).filter(|path| !path.is_empty())?;
        Some((variable, PathBuf::from(path)))
    });
    let from_config = configured.map(|path| ("The setting browser.executable", path.to_owned()));
    if let Some((named_by, path)) = from_environment.or(from_config) {
        return which::which(&path).map_err(|_| BrowserError::NotAProgram { named_by, path });
    }
    let installed = USUAL.into_iter().filter_map(|name| which::which(name).ok());
    installed.min_by_key(|path| snap_name(path).is_some()).ok_or(BrowserError::NotInstalled)
}

/// A snap cannot open hidden folders in the home, so its profile goes to the snap's own folder.
pub(super) fn profile_for(executable: &Path, usual: &Path, home: Option<&Path>) -> PathBuf {
    match (snap_name(executable), home) {
        (Some(snap), Some(home)) => home.join("snap").join(snap).join(IN_SNAP),
        _ => usual.to_owned(),
    }
}

/// The profiles that lie outside the data folder, whichever browser is in use today.
pub fn snap_profiles(home: &Path) -> Vec<PathBuf> {
    let snaps = fs::read_dir(home.join("snap")).into_iter().flatten().flatten();
    let mut profiles: Vec<PathBuf> = snaps.map(|snap| snap.path().join(IN_SNAP)).collect();
    profiles.retain(|profile| profile.exists());
    // A profile that does not exist yet may be made after the list of hidden paths.
    let usual = home.join("snap/chromium").join(IN_SNAP);
    if Path::new("/snap/bin/chromium").exists() && !profiles.contains(&usual) {
        profiles.push(usual);
    }
    profiles
}

fn snap_name(executable: &Path) -> Option<&Path> {
    // Ubuntu's `chromium-browser` is a script that starts the snap.
    let starts_the_snap =
        executable.ends_with("chromium-browser") && Path::new("/snap/bin/chromium").exists();
    if starts_the_snap {
        return Some(Path::new("chromium"));
    }
    executable.strip_prefix("/snap/bin").ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_gets_a_profile_outside_hidden_folders() {
        let (home, usual) = (Path::new("/home/me"), Path::new("/home/me/.local/share/p/browser"));
        let profile = |executable| profile_for(Path::new(executable), usual, Some(home));
        assert_eq!(profile("/snap/bin/chromium"), home.join("snap/chromium/common/porthole"));
        assert_eq!(profile("/usr/bin/google-chrome"), usual);
    }
}
