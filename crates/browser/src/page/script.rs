//! The browser's own injected scripts, which build on those of `porthole_cdp`.

use std::sync::LazyLock;

use porthole_cdp::{Session, injected};

/// Each module comes after those whose constants it reads while it loads.
const MODULES: &[&str] = &[
    include_str!("scripts/redact.js"),
    include_str!("scripts/refs.js"),
    include_str!("scripts/snapshot.js"),
    include_str!("scripts/hit-test.js"),
    include_str!("scripts/forms.js"),
    include_str!("scripts/motion.js"),
    include_str!("scripts/audit.js"),
    include_str!("scripts/expect.js"),
    include_str!("scripts/targets.js"),
    include_str!("scripts/reveals.js"),
    include_str!("scripts/record.js"),
    include_str!("scripts/record-pointer.js"),
    include_str!("scripts/record-keyboard.js"),
    include_str!("scripts/watch.js"),
];

static BUNDLE: LazyLock<String> = LazyLock::new(|| injected::bundle(MODULES));

pub(crate) fn install(session: &Session, in_panel: bool) {
    let source = format!("{} porthole.watch({in_panel}); porthole.record();", *BUNDLE);
    injected::install(session, source);
}

/// The function of `serialize.js`, as an expression.
pub(super) fn serializer() -> &'static str {
    let module = include_str!("scripts/serialize.js");
    module.split_once("export ").map_or(module, |(_, function)| function)
}
