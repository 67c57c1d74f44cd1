#!/bin/sh
# Gives Porthole's sandbox the user namespaces that Ubuntu's AppArmor takes away. It needs no other
# file, so it can be copied to another machine.
set -eu

# DESTDIR stands for the root of the file system, as in `make install`.
root=${DESTDIR:-}
# crates/workspace knows this path.
LAUNCHER=/usr/libexec/porthole/bwrap
PROFILE=/etc/apparmor.d/porthole
SYSCTL=apparmor_restrict_unprivileged_userns

usage() {
  cat <<TEXT
Usage: sudo sh apparmor.sh install|remove

  install  where AppArmor restricts user namespaces, writes $PROFILE
           and $LAUNCHER, and loads the profile
  remove   unloads and deletes them
TEXT
}

# AppArmor attaches a profile by path. On /usr/bin/bwrap it would change Flatpak's sandbox and clash
# with the profile of later Ubuntus. On Porthole, all that the user starts from it would inherit it.
print_launcher() {
  cat <<'TEXT'
#!/bin/sh
exec /usr/bin/bwrap "$@"
TEXT
}

print_profile() {
  everyday='  file rwlkm /{**,},
  dbus,
  io_uring,
  mount,
  mqueue,
  network,
  pivot_root,
  ptrace,
  signal,
  umount,
  unix,
  userns,'
  cat <<TEXT
# Written by Porthole's apparmor.sh. Bubblewrap gets capabilities in the user namespace that it
# makes. The command that it starts gets none, in any namespace.
abi <abi/4.0>,
include <tunables/global>

profile porthole-bwrap $LAUNCHER flags=(attach_disconnected,mediate_deleted) {
$everyday
  capability,

  /usr/bin/bwrap ix,
  # After no_new_privs a process can only gain a profile, so the two are stacked.
  /** px -> porthole-bwrap//&porthole-command,

  include if exists <local/porthole>
}

profile porthole-command flags=(attach_disconnected,mediate_deleted) {
$everyday
  audit deny capability,

  /** ix,
}
TEXT
}

# An image that is being built runs on another kernel, so the settings for the next boot count too.
is_restricted() {
  grep -qsx 1 "$root/proc/sys/kernel/$SYSCTL" ||
    grep -qsE "^kernel\.$SYSCTL *= *1" "$root"/usr/lib/sysctl.d/*.conf "$root"/etc/sysctl.d/*.conf
}

is_running() { [ -z "$root" ] && aa-enabled --quiet 2>/dev/null && ! ischroot 2>/dev/null; }

# write MODE PATH, from standard input
write() {
  mkdir -p "$root${2%/*}"
  cat >"$root$2"
  chmod "$1" "$root$2"
}

install_profile() {
  if ! is_restricted; then
    echo "AppArmor does not restrict user namespaces here, so Porthole needs no profile."
    return
  fi
  # A profile that the parser rejects would fail AppArmor's service at every boot.
  print_profile | apparmor_parser --skip-kernel-load --skip-cache --quiet
  print_launcher | write 755 "$LAUNCHER"
  print_profile | write 644 "$PROFILE"
  if is_running; then apparmor_parser --replace --skip-read-cache --write-cache "$PROFILE"; fi
  echo "Installed Porthole's AppArmor profile, $PROFILE."
}

remove_profile() {
  [ -e "$root$PROFILE" ] || return 0
  # The profile may not be loaded.
  if is_running; then apparmor_parser --remove "$PROFILE" || true; fi
  rm -f "$root$PROFILE" "$root$LAUNCHER"
  rmdir "$root${LAUNCHER%/*}" 2>/dev/null || true
}

umask 022
case ${1:-} in
  install) install_profile ;;
  remove) remove_profile ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
