//! Names what forbids user namespaces on this system, and the fix.

use std::path::Path;

const APPARMOR: &str = "AppArmor forbids user namespaces to programs that have no profile, as \
    Ubuntu does by default. Install Porthole's profile with `sudo sh apparmor.sh install`, then \
    start Porthole again. That script is in /usr/share/porthole, in the tarball's share/porthole \
    and in a clone's packaging folder";

/// The sysctls that switch user namespaces off when they are 0.
const SWITCHES: [&str; 2] = ["user.max_user_namespaces", "kernel.unprivileged_userns_clone"];

/// `sysctls` is the folder of the kernel's settings.
pub(super) fn advice(sysctls: &Path) -> String {
    let is = |name: &str, value: &str| {
        let file = sysctls.join(name.replace('.', "/"));
        std::fs::read_to_string(file).is_ok_and(|text| text.trim() == value)
    };
    if let Some(switch) = SWITCHES.into_iter().find(|name| is(name, "0")) {
        format!("User namespaces are switched off. Set the sysctl {switch} above 0")
    } else if is("kernel.apparmor_restrict_unprivileged_userns", "1") {
        APPARMOR.to_owned()
    } else {
        "It needs user namespaces, which a container may forbid. See docs/sandbox.md".to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_gets_its_own_fix() {
        for (file, value, fix) in [
            ("kernel/apparmor_restrict_unprivileged_userns", "1\n", "apparmor.sh install"),
            ("kernel/apparmor_restrict_unprivileged_userns", "0\n", "a container"),
            ("kernel/unprivileged_userns_clone", "0\n", "kernel.unprivileged_userns_clone"),
            ("user/max_user_namespaces", "0\n", "user.max_user_namespaces"),
            ("user/max_user_namespaces", "6000\n", "a container"),
        ] {
            let sysctls = tempfile::tempdir().unwrap();
            let file = sysctls.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, value).unwrap();
            let advice = advice(sysctls.path());
            assert!(advice.contains(fix), "{advice}");
        }
    }
}
