# shellcheck shell=bash
# What the scripts share. Each step does only what is missing. It must run on
# macOS's bash 3.2.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CARGO=${CARGO:-cargo}
missing_packages=()

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }
is_macos() { [[ $OSTYPE == darwin* ]]; }
has_display() { is_macos || [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

check_toolchains() {
  have "$CARGO" || fail "Rust was not found. Install it from https://rustup.rs and open a new terminal."
  have npm || fail "Node.js and npm were not found. Install them from https://nodejs.org."
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19) ? 0 : 1)' ||
    fail "Node.js $(node --version) is too old. Porthole needs 20.19, or 22.12 and later."
}

# need PACKAGE TEST...: notes the package as missing unless the test succeeds.
need() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing_packages+=("$package")
}

has_browser() {
  local program
  for program in "${PORTHOLE_CHROME:-}" "${TF_CHROME_PATH:-}" \
    chromium chromium-browser google-chrome google-chrome-stable \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    /Applications/Chromium.app/Contents/MacOS/Chromium; do
    have "$program" && return
  done
  return 1
}

need_engine_packages() {
  need git have git
  need cmake have cmake
  need espeak-ng have espeak-ng
  if is_macos; then
    xcode-select --print-path >/dev/null 2>&1 || fail "There is no C compiler. Run: xcode-select --install"
    need google-chrome has_browser
  else
    need build-essential have c++
    need make have make
    need mold have mold
    need libasound2-dev pkg-config --exists alsa
    need libdbus-1-dev pkg-config --exists dbus-1
    need libxcb-randr0-dev pkg-config --exists xcb-randr
    need libxkbcommon-dev pkg-config --exists xkbcommon
    need pkg-config have pkg-config
    need bubblewrap have bwrap
    need chromium has_browser
  fi
}

need_window_packages() {
  is_macos && return
  need libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1
}

need_window_test_packages() {
  is_macos && return
  need xvfb have Xvfb
  need xauth have xauth
  need webkit2gtk-driver have WebKitWebDriver
  need xdotool have xdotool
  need vim have vim
  need x11-utils have xev
  need x11-xserver-utils have xrandr
  need openbox have openbox
  need dbus have dbus-daemon
  need sway have sway
  need swaybg have swaybg
  need grim have grim
  need pipewire have pipewire
  need xdg-desktop-portal test -x /usr/libexec/xdg-desktop-portal
  need xdg-desktop-portal-gtk test -x /usr/libexec/xdg-desktop-portal-gtk
  need xdg-desktop-portal-wlr test -x /usr/libexec/xdg-desktop-portal-wlr
  need libglib2.0-bin have gdbus
}

need_virtual_sound_packages() {
  is_macos && return
  need pulseaudio have pulseaudio
  need pulseaudio-utils have parec
  need libasound2-plugins compgen -G '/usr/lib*/*/alsa-lib/libasound_module_pcm_pulse.so'
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    fail "There is no sudo. As root, run: apt-get install ${missing_packages[*]}"
  fi
}

apt_offers() { LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null; }

# Ubuntu, and newer Debians, know two of the packages by other names.
apt_name() {
  case $1 in
    chromium) apt_offers "$1" && echo "$1" || echo chromium-browser ;;
    webkit2gtk-driver) apt_offers "$1" && echo "$1" || echo webkitgtk-webdriver ;;
    *) echo "$1" ;;
  esac
}

install_with_apt() {
  local package names=()
  # One dead third-party source fails the update, though the lists that matter are fresh.
  as_root apt-get update -qq || true
  for package; do names+=("$(apt_name "$package")"); done
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${names[@]}"
}

install_missing_packages() {
  ((${#missing_packages[@]} > 0)) || return 0
  say "Installing ${missing_packages[*]}"
  if is_macos; then
    have brew || fail "Install Homebrew from https://brew.sh, or by hand: ${missing_packages[*]}"
    brew install "${missing_packages[@]}" >&2
  elif have apt-get; then
    install_with_apt "${missing_packages[@]}" >&2
  else
    fail "This system has no apt. Install what Debian calls: ${missing_packages[*]}"
  fi
}

# can_sandbox PROGRAM
can_sandbox() { "$1" --unshare-net --ro-bind / / true >/dev/null 2>&1; }

# It changes the system's security settings, so the user is asked, and before the long build.
offer_apparmor_profile() {
  local answer script=$ROOT/packaging/apparmor.sh
  [[ $(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2>/dev/null) == 1 ]] || return 0
  if can_sandbox bwrap || can_sandbox /usr/libexec/porthole/bwrap; then return; fi
  say "AppArmor keeps Porthole from making its sandbox, so the agent's commands would all ask first."
  if [[ -t 0 ]] && read -r -p "Install an AppArmor profile for the sandbox, with sudo? [Y/n] " answer &&
    [[ ${answer:-y} == [Yy]* ]] && sudo sh "$script" install >&2; then
    return
  fi
  say "To install the profile later: sudo sh $(printf %q "$script") install"
}

# install_node_packages FOLDER
install_node_packages() {
  local installed=$1/node_modules/.package-lock.json
  [[ -f $installed && ! $1/package-lock.json -nt $installed ]] && return
  say "Installing the Node packages of $1"
  (cd "$1" && npm ci --include=dev --loglevel=error >&2)
}

build_ui() {
  local built=$ROOT/ui/dist/index.html
  install_node_packages "$ROOT"
  if [[ -f $built ]]; then
    [[ -n $(find "$ROOT/ui" "$ROOT/package-lock.json" \( -name dist -o -name node_modules \) -prune \
      -o -type f -newer "$built" -print) ]] || return 0
  fi
  say "Building the interface"
  (cd "$ROOT" && npm run --silent build -- --logLevel warn >&2)
}

# Always the whole workspace: another set of packages would pick other features of the
# dependencies, and build them again.
build_rust() {
  local command=("$CARGO" build --workspace --locked "$@")
  if ! is_macos && have mold; then command=(mold -run "${command[@]}"); fi
  say "Building Porthole (the first time takes some minutes)"
  (cd "$ROOT" && nice -n "${NICENESS:-0}" "${command[@]}")
}

# Cargo's settings can move this folder.
target_folder() {
  (cd "$ROOT" && "$CARGO" metadata --no-deps --format-version 1) |
    node -p 'JSON.parse(fs.readFileSync(0)).target_directory'
}

# drive_window PLAYWRIGHT_OPTION...: runs tests/window on a display of its own.
drive_window() {
  xvfb-run --auto-servernum --server-args='-noreset -screen 0 1600x1000x24' \
    npx playwright test --config "$ROOT/tests/window" "$@"
}
