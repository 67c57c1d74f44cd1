//! `lsp`, on the real typescript-language-server and clangd.

use porthole_protocol::request::Undo;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

const PRICE: &str = "\u{feff}// The price of 🍵\r\nexport function price(cups: number) {\r\n  return cups * 7;\r\n}\r\n";
const CART: &str = "import { tax } from \"./tax\";\nimport { price } from \"./price\";\nexport const total = [\"🍵\", price(2), tax];\n";

fn lsp(action: &str, file: &str, mut more: Value) -> Step {
    (more["action"], more["filePath"]) = (action.into(), file.into());
    Step::call("lsp", more)
}

async fn typescript_project(steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::new(steps).await;
    desk.fixture.write("tsconfig.json", r#"{"compilerOptions": {"types": [], "lib": ["es5"]}}"#);
    desk.fixture.write("price.ts", PRICE);
    desk.fixture.write("tax.ts", "export const tax = 1;\n");
    desk.fixture.write("cart.ts", CART);
    let programs = desk.fixture.project().join("node_modules/.bin");
    std::fs::create_dir_all(&programs).unwrap();
    let name = "typescript-language-server";
    std::os::unix::fs::symlink(node_program(name), programs.join(name)).unwrap();
    desk
}

#[tokio::test]
async fn typescript_is_explored_renamed_across_files_and_moved_and_all_is_undone() {
    let steps = [
        lsp("context", "cart.ts", json!({ "symbol": "price" })),
        Step::call(
            "rename_symbol",
            json!({ "file": "price.ts", "symbol": "price", "new_name": "cost" }),
        ),
        lsp("move_file", "price.ts", json!({ "newName": "money/cost.ts" })),
        lsp("organize_imports", "cart.ts", json!({})),
    ];
    let mut desk = typescript_project(steps).await;
    desk.run("Go").await;
    assert_eq!(
        desk.statuses().await,
        [CallStatus::Done; 4],
        "{:#?}",
        desk.model.requests()[4].results()
    );

    let context = desk.model.requests()[1].last_result();
    assert_has(&context, "price.ts:2: export function price");
    assert_has(&context, "cart.ts:2, 3");
    assert_eq!(desk.fixture.read("money/cost.ts"), PRICE.replace("price(", "cost("));
    let cart = "import { cost } from \"./money/cost\";\nimport { tax } from \"./tax\";\nexport const total = [\"🍵\", cost(2), tax];\n";
    assert_eq!(desk.fixture.read("cart.ts"), cart);

    desk.engine
        .call(Undo { session: desk.session(), turn: None, scope: UndoScope::Both })
        .await
        .unwrap();
    assert_eq!([desk.fixture.read("price.ts"), desk.fixture.read("cart.ts")], [PRICE, CART]);
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn c_is_explored_an_edit_brings_back_only_its_own_errors_and_the_rules_hold() {
    let source = "/* area is rough */\nint area(int r) { return 3 * r * r; }\nint main(void) { return area(2); }\nint old(void) { return lost; }\n";
    let steps = [
        lsp("references", "m.c", json!({ "symbol": "area" })),
        lsp("diagnostics", "m.c", json!({})),
        read("m.c"),
        edit("m.c", "3 * r", "pi * r"),
        lsp("rename", "other.c", json!({ "line": 1, "column": 5, "newName": "b" })),
        lsp("symbols", "notes.txt", json!({})),
    ];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("m.c", source);
    desk.fixture.write("other.c", "int a;\n");
    desk.fixture.write("notes.txt", "");
    desk.fixture.config(json!({ "permission": { "edit": { "other.c": "deny" } } }));
    desk.run("Go").await;

    let told = desk.model.requests()[6].results();
    assert!(told[0].starts_with("m.c:2: int area") && told[0].contains("m.c:3"), "{}", told[0]);
    assert_has(&told[1], "m.c:4: error");
    assert!(told[3].contains("m.c:2: error") && !told[3].contains("lost"), "{}", told[3]);
    assert_has(&told[4], "Denied");
    assert_has(&told[5], "No language server");
    assert_eq!(desk.fixture.read("other.c"), "int a;\n");
    desk.engine.shutdown().await;
}

/// `programs` are the links in the project's `node_modules/.bin`. The files lie in a package below it.
async fn an_edit_brings_its_type_errors_with(programs: &[(&str, &str)]) {
    let steps = [
        read("web/a.ts"),
        edit("web/a.ts", "= 1", "= \"one\""),
        write("web/b.ts", "export const fine = 2;\n"),
        write("web/c.ts", "import { fine } from \"./b\";\nfine.trim();\n"),
    ];
    let mut desk = Desk::new(steps).await;
    let options = r#"{"compilerOptions": {"types": [], "lib": ["es5"]}}"#;
    desk.fixture.write("web/tsconfig.json", options);
    desk.fixture
        .write("web/a.ts", "export const old = lost;\r\nexport const cups: number = 1;\r\n");
    let folder = desk.fixture.project().join("node_modules/.bin");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, script) in programs {
        let script = format!("{}/{script}", env!("CARGO_MANIFEST_DIR"));
        let script = std::fs::canonicalize(script).expect("it is missing: run scripts/test");
        std::os::unix::fs::symlink(script, folder.join(name)).unwrap();
    }
    desk.run("Go").await;

    let told = desk.model.requests()[4].results();
    assert!(told[1].contains("web/a.ts:2: error") && !told[1].contains("lost"), "{}", told[1]);
    assert!(!told[2].contains("error"), "{}", told[2]);
    assert_has(&told[3], "web/c.ts:2: error");
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn an_edit_brings_its_type_errors_with_typescript_alone() {
    let programs = [
        ("tsc", "../node_modules/typescript/bin/tsc"),
        ("tsserver", "../node_modules/typescript/bin/tsserver"),
    ];
    an_edit_brings_its_type_errors_with(&programs).await;
}

#[tokio::test]
async fn an_edit_brings_its_type_errors_with_typescript_7() {
    an_edit_brings_its_type_errors_with(&[("tsc", "typescript-7/node_modules/typescript/bin/tsc")])
        .await;
}
