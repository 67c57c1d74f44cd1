//! The browser's own injected scripts, which build on those of `porthole_cdp`.

use std::sync::LazyLock;

use porthole_cdp::domains::page::AddScriptToEvaluateOnNewDocumentParams;
use porthole_cdp::domains::runtime::AddBindingParams;
use porthole_cdp::{Session, injected};
use serde_json::Value;
use uuid::Uuid;

/// The function through which `connections.js` asks.
pub(crate) const CONNECTION_BINDING: &str = "portholeAsk";
/// A page's scripts can call `portholeAnswer` too, but do not know this.
static ANSWER_KEY: LazyLock<Uuid> = LazyLock::new(Uuid::new_v4);

/// Each module comes after those whose constants it reads while it loads.
const MODULES: &[&str] = &[
    include_str!("scripts/redact.js"),
    include_str!("scripts/refs.js"),
    include_str!("scripts/snapshot.js"),
    include_str!("scripts/hit-test.js"),
    include_str!("scripts/presses.js"),
    include_str!("scripts/forms.js"),
    include_str!("scripts/options.js"),
    include_str!("scripts/editors.js"),
    include_str!("scripts/selection.js"),
    include_str!("scripts/hints.js"),
    include_str!("scripts/listeners.js"),
    include_str!("scripts/modals.js"),
    include_str!("scripts/motion.js"),
    include_str!("scripts/audit.js"),
    include_str!("scripts/css-values.js"),
    include_str!("scripts/expect.js"),
    include_str!("scripts/targets.js"),
    include_str!("scripts/reveals.js"),
    include_str!("scripts/record.js"),
    include_str!("scripts/record-pointer.js"),
    include_str!("scripts/record-keyboard.js"),
    include_str!("scripts/look.js"),
    include_str!("scripts/design-tokens.js"),
    include_str!("scripts/design-preview.js"),
    include_str!("scripts/design-inspect.js"),
    include_str!("scripts/suggestions.js"),
    include_str!("scripts/watch.js"),
];

static BUNDLE: LazyLock<String> = LazyLock::new(|| injected::bundle(MODULES));

pub(crate) fn install(session: &Session, in_panel: bool) {
    let source = format!("{} porthole.watch({in_panel}); porthole.record();", *BUNDLE);
    injected::install(session, source);
    session.send(AddBindingParams::new(CONNECTION_BINDING));
    session.send(AddScriptToEvaluateOnNewDocumentParams {
        run_immediately: Some(true),
        ..AddScriptToEvaluateOnNewDocumentParams::new(hold_connections())
    });
}

pub(crate) fn hold_connections() -> String {
    format!("({})('{}')", only_function(include_str!("scripts/connections.js")), *ANSWER_KEY)
}

pub(crate) fn answer_connection(id: u64, allowed: &Value) -> String {
    format!("portholeAnswer('{}', {id}, {allowed})", *ANSWER_KEY)
}

pub(crate) fn revalidate_caches() -> String {
    format!("({})()", only_function(include_str!("scripts/revalidate.js")))
}

pub(crate) fn steady(start: &Value) -> String {
    format!("({})({start})", only_function(include_str!("scripts/steady.js")))
}

pub(super) fn serializer() -> &'static str {
    only_function(include_str!("scripts/serialize.js"))
}

/// The function of `listener-search.js`, as an expression.
pub(super) fn listener_search() -> &'static str {
    only_function(include_str!("scripts/listener-search.js"))
}

/// The function that a module exports, as an expression.
fn only_function(module: &str) -> &str {
    module.split_once("export ").map_or(module, |(_, function)| function)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The modules share one scope, in which a second function silently replaces the first.
    #[test]
    fn no_two_modules_declare_the_same_name() {
        let keywords = ["async function ", "function* ", "function ", "const ", "let ", "class "];
        let declared = BUNDLE.lines().filter_map(|line| {
            let rest = keywords.iter().find_map(|keyword| line.strip_prefix(keyword))?;
            rest.split([' ', '(', ';']).next()
        });
        let mut seen = HashSet::new();
        assert_eq!(declared.filter(|name| !seen.insert(*name)).collect::<Vec<_>>(), [""; 0]);
        assert!(seen.contains("hitTest"));
    }
}
