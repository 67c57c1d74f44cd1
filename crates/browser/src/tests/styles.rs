//! The rules and the variables of a pick.

use std::fs;

use axum::Router;
use axum::routing::get;
use serde_json::json;
use tokio::net::TcpListener;

use super::rig::Rig;
use super::{assert_has, assert_lacks};

const ENTRY: &str = r#"@import "tailwindcss";
@import "./theme";

@layer base {
  body {
    @apply text-ink;
  }
}
.wide {
  @media (width >= 1px) {
    width: 20rem;
  }
}
"#;

const THEME: &str = "\u{feff}:root {\r
  --green: #2f4a38;\r
  --primary: black;\r
  --ink: var(--green);\r
}\r
.dark {\r
  --primary: var(--green);\r
}\r
@theme {\r
  --radius-md: 0.50rem;\r
}\r
";

/// What Tailwind 4 and webpack make of the two files above.
const BUILT: &str = r"/*!****!*\
  !*** css ./node_modules/css-loader/dist/cjs.js??ruleSet[1]!./src/app.css ***!
  \****/
@property --tw-leading { syntax: '*'; inherits: false }
@layer theme { :root, :host { --spacing: .25rem; --radius-md: .5rem; --leading-sm: 1.25 } }
@layer base {
  *, ::after { box-sizing: border-box; margin: 0; padding: 0 }
  body { tab-size: 4 }
  button { font: inherit; color: inherit; opacity: 0.9 !important }
  body { color: var(--ink) }
}
@layer utilities {
  .h-9 { height: calc(var(--spacing) * 9) }
  .bg-primary { background-color: var(--primary) }
  .rounded-md { border-radius: var(--radius-md) }
  .p-1 { padding-left: 1px; padding-right: 1px }
  .px-4 { padding-inline: calc(var(--spacing) * 4) }
  .text-sm { line-height: var(--tw-leading, var(--leading-sm)) }
  .leading-9 { --tw-leading: var(--leading-9) }
  .border-typo { border-color: var(--tpyo) }
  .sm\:gap-px { @media (width >= 1px) { &:not(.off) { gap: 1px } } }
  .opacity-50 { opacity: 0.5 !important }
  .inline-flex { display: inline-flex }
  .outline-none { outline-style: none }
}
:root { --green: #2f4a38; --primary: black; --ink: var(--green) }
.dark { --primary: var(--green) }
.wide { @media (width >= 1px) { width: 20rem } }
.loop { --a: var(--b); --b: var(--a); margin-top: var(--a) }
";

#[tokio::test]
async fn a_pick_leads_with_size_colour_and_spacing_and_follows_variables() {
    let rig = Rig::new();
    fs::create_dir(rig.folder.join("src")).unwrap();
    fs::write(rig.folder.join("src/app.css"), ENTRY).unwrap();
    fs::write(rig.folder.join("src/theme.css"), THEME).unwrap();
    let classes = "h-9 bg-primary rounded-md p-1 px-4 text-sm border-typo sm:gap-px opacity-50 \
        loop wide inline-flex outline-none"
        .to_owned()
        + &" disabled:pointer-events-none".repeat(80);
    let page = format!(
        "<!doctype html><link rel=stylesheet href=/static/layout.css>\
         <main class='dark leading-9' style='--green: lime'><button class='{classes}'>Pay</button>"
    );
    let site = Router::new()
        .route("/", get(([("content-type", "text/html")], page)))
        .route("/static/layout.css", get(([("content-type", "text/css")], BUILT)));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(async move { axum::serve(listener, site).await });

    rig.open(&url).await;
    let told = rig.tell(json!({ "action": "pick", "selector": "button" })).await;
    let in_order = [
        ".wide { width: 20rem } at src/app.css:10\n",
        ".sm\\:gap-px:not(.off) { gap: 1px }\n",
        ".px-4 { padding-inline: calc(var(--spacing) * 4) }\n",
        ".h-9 { height: calc(var(--spacing) * 9) }\n",
        "(inherited) body { color: var(--ink) } at src/app.css:5\n",
        ".inline-flex { display: inline-flex }\n",
        "button { opacity: 0.9 !important }\n",
        "--tpyo is not set\n",
        "--radius-md: .5rem in :root, :host at src/theme.css:10\n",
        "--primary: var(--green) in .dark at src/theme.css:7\n",
        // The body's colour takes the variable from above the body, and the button's from `main`.
        "--ink: var(--green) in :root at src/theme.css:4\n",
        "--green: #2f4a38 in :root at src/theme.css:2\n",
        "--leading-sm: 1.25 in :root, :host\n",
        "--green: lime in [style]\n",
    ];
    assert_has(&told, &in_order);
    assert!(in_order.map(|line| told.find(line)).is_sorted(), "{told}");
    assert_has(&told, &[&format!("class=\"{classes}\">Pay</button>")]);
    for noise in [".outline-none {", ".p-1 {", ".opacity-50 {", "--leading-9", "box-sizing"] {
        assert_lacks(&told, noise);
    }
}
