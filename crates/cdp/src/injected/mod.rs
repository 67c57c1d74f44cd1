//! The scripts that are injected into each document. They run in an isolated world, which shares
//! the page's DOM and none of its variables, so that neither side can disturb the other.

use regex::Regex;

use crate::Session;
use crate::domains::page::AddScriptToEvaluateOnNewDocumentParams;
use crate::domains::runtime::AddBindingParams;

pub const WORLD: &str = "porthole";
/// The function through which `report.js` sends its messages.
pub const BINDING: &str = "portholeReport";

/// Each module comes after those whose constants it reads while it loads.
const BASE_MODULES: [&str; 6] = [
    include_str!("report.js"),
    include_str!("shadows.js"),
    include_str!("dom.js"),
    include_str!("passwords.js"),
    include_str!("roles.js"),
    include_str!("selectors.js"),
];

/// The modules of this folder and `more` as one script. Their exported functions become members of
/// the global `porthole`.
pub fn bundle(more: &[&str]) -> String {
    let modules = BASE_MODULES.concat() + &more.concat();
    let function = Regex::new(r"(?m)^export (?:async )?function\*? (\w+)").expect("valid");
    let names: Vec<&str> =
        function.captures_iter(&modules).map(|found| found.extract::<1>().1[0]).collect();
    let module_syntax = Regex::new(r"(?m)^import [^;]*;|^export ").expect("valid");
    let body = module_syntax.replace_all(&modules, "");
    format!("globalThis.porthole ??= (() => {{ {body}\nreturn {{ {} }}; }})();", names.join(", "))
}

/// Makes a script run in every document of a session, before the page's own.
pub fn install(session: &Session, source: String) {
    session.send(AddBindingParams {
        execution_context_name: Some(WORLD.to_owned()),
        ..AddBindingParams::new(BINDING)
    });
    session.send(AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(WORLD.to_owned()),
        run_immediately: Some(true),
        ..AddScriptToEvaluateOnNewDocumentParams::new(source)
    });
}
