//! Our scripts in the page. They run in an isolated world, which shares the page's DOM and none of
//! its variables, so that neither side can disturb the other.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use crate::cdp::Session;

pub(crate) const WORLD: &str = "porthole";
/// The function through which `watch.js` reports.
pub(crate) const BINDING: &str = "portholeReport";

/// Each comes after those whose constants it reads while it loads.
const MODULES: [&str; 15] = [
    include_str!("scripts/shadows.js"),
    include_str!("scripts/dom.js"),
    include_str!("scripts/passwords.js"),
    include_str!("scripts/roles.js"),
    include_str!("scripts/cover.js"),
    include_str!("scripts/refs.js"),
    include_str!("scripts/snapshot.js"),
    include_str!("scripts/aim.js"),
    include_str!("scripts/forms.js"),
    include_str!("scripts/motion.js"),
    include_str!("scripts/audit.js"),
    include_str!("scripts/selectors.js"),
    include_str!("scripts/expect.js"),
    include_str!("scripts/record.js"),
    include_str!("scripts/watch.js"),
];

/// The modules as one script, whose exported functions become members of `porthole`.
static BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let modules = MODULES.concat();
    let function = Regex::new(r"(?m)^export (?:async )?function\*? (\w+)").expect("valid");
    let names: Vec<&str> =
        function.captures_iter(&modules).map(|found| found.extract::<1>().1[0]).collect();
    let module_syntax = Regex::new(r"(?m)^import [^;]*;|^export ").expect("valid");
    let body = module_syntax.replace_all(&modules, "");
    format!("globalThis.porthole ??= (() => {{ {body}\nreturn {{ {} }}; }})();", names.join(", "))
});

/// Makes the scripts run in every document of a session, before the page's own.
pub(crate) fn install(session: &Session, in_panel: bool) {
    session.send("Runtime.addBinding", json!({ "name": BINDING, "executionContextName": WORLD }));
    let source = format!("{} porthole.watch({in_panel}); porthole.record();", *BUNDLE);
    let script = json!({ "source": source, "worldName": WORLD, "runImmediately": true });
    session.send("Page.addScriptToEvaluateOnNewDocument", script);
}

/// The function of `serialize.js`, as an expression.
pub(super) fn serializer() -> &'static str {
    let module = include_str!("scripts/serialize.js");
    module.split_once("export ").map_or(module, |(_, function)| function)
}
