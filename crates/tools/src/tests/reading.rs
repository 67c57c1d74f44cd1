use std::fs::OpenOptions;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use pdf_extract::{Document, Stream, dictionary};
use porthole_tool::Limits;
use serde_json::json;

use crate::testing::{Project, assert_has};

fn after_hash(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

#[tokio::test]
async fn every_saved_form_of_a_text_reads_alike() {
    let project = Project::new();
    let utf16: Vec<u8> = "\u{feff}é\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = ["é\nb\n", "é\r\nb", "é\rb\r", "\u{feff}é\nb\n"].map(|text| text.as_bytes());
    for content in forms.into_iter().chain([&utf16[..]]) {
        assert_eq!(after_hash(&project.write_and_read("f", content).await), "1\té\n2\tb");
    }
    assert_has(&project.write_and_read("f", b"caf\xe9").await, "not UTF-8");
    assert_eq!(after_hash(&project.write_and_read("f", "").await), "(empty)");
}

#[tokio::test]
async fn source_with_a_stray_nul_is_text() {
    let project = Project::new();
    let source = "const separator = '\0';\nexport const key = parts.join(separator);\n";
    assert_has(&project.write_and_read("f", source).await, "2\texport");
    assert_has(&project.text("grep", json!({ "pattern": "export" })).await, "f:2:export");
}

#[tokio::test]
async fn pages_fit_the_limits_and_miss_no_line() {
    let mut project = Project::new();
    project.turn_context.limits = Limits { lines: 50, bytes: 2000 };
    let lines: Vec<String> = (0..300).map(|n| "é".repeat(n % 100)).collect();
    project.write("f", lines.join("\n"));
    let (mut read, mut offset) = (Vec::new(), Some(1));
    while let Some(first) = offset {
        let page = project.text("read", json!({ "filePath": "f", "offset": first })).await;
        assert!(page.len() <= 2000 && page.lines().count() <= 50, "{page}");
        read.extend(page.lines().filter_map(|line| Some(line.split_once('\t')?.1.to_owned())));
        offset = page.split("offset ").nth(1).map(|n| n.trim_end_matches(".)").parse().unwrap());
    }
    assert_eq!(read, lines);
    let past = project.error("read", json!({ "filePath": "f", "offset": u64::MAX })).await;
    assert_has(&past, "There are 300 lines");
}

#[tokio::test]
async fn an_endless_line_is_cut() {
    let project = Project::new();
    let page = project.write_and_read("f", "é".repeat(500_000)).await;
    assert!(page.len() < 2200, "{}", page.len());
    let alone = project.text("read", json!({ "filePath": "f", "limit": 1 })).await;
    assert!((40_000..=50_000).contains(&alone.len()), "{}", alone.len());
}

#[tokio::test]
async fn a_huge_log_is_read_in_pages_and_not_edited() {
    let project = Project::new();
    project.write("log", (1..=600_000).map(|n| format!("entry {n}\n")).collect::<String>());
    let log = OpenOptions::new().write(true).open(project.root.join("log")).unwrap();
    log.set_len(2_000_000_000).unwrap();
    let page =
        project.text("read", json!({ "filePath": "log", "offset": 90_000, "limit": 2 })).await;
    assert_has(&page, "2.0 GB");
    assert_has(&page, "\n90000\tentry 90000\n90001\tentry 90001\n(");
    let edit = json!({ "filePath": "log", "oldString": "a", "newString": "b" });
    assert_has(&project.error("edit", edit).await, "over the limit");
}

#[tokio::test]
async fn what_is_not_text_gets_a_clear_error() {
    let project = Project::new();
    project.write("program", b"\x7fELF\0\0");
    project.write("cut.png", b"\x89PNG\r\n\x1a\n\0\0");
    project.write("cut.pdf", b"%PDF-1.4\n1 0 obj");
    project.write("src/Cart.tsx", "");
    project.shell("mkfifo pipe && ln -s circle circle");
    for (name, cause) in [
        ("program", "binary file of 6 B"),
        ("cut.png", "cannot be read as an image"),
        ("cut.pdf", "cannot be read as a PDF"),
        ("pipe", "not a regular file"),
        ("circle", "loop of links"),
        ("cart.ts", "Did you mean src/Cart.tsx?"),
    ] {
        assert_has(&project.error("read", json!({ "filePath": name })).await, cause);
    }
    let into_pipe = project.error("write", json!({ "filePath": "pipe", "content": "x" })).await;
    assert_has(&into_pipe, "not a regular file");
}

#[tokio::test]
async fn an_image_is_passed_on_or_scaled_down() {
    let project = Project::new();
    for (width, shown_width) in [(40, 40), (4000, 2000)] {
        let mut png = Cursor::new(Vec::new());
        DynamicImage::new_rgb8(width, 10).write_to(&mut png, ImageFormat::Png).unwrap();
        project.write("shot", png.get_ref());
        let output = project.call("read", json!({ "filePath": "shot" })).await.unwrap();
        assert_has(&output.text, &format!("{width}×10"));
        assert_eq!(output.images[0].media_type, "image/png");
        let kept = project.session.pictures.lock().pop().unwrap();
        assert_eq!(image::load_from_memory(&kept).unwrap().width(), shown_width);
    }
}

#[tokio::test]
async fn a_pdf_is_read_page_by_page() {
    let project = Project::new();
    let mut pdf = Document::with_version("1.5");
    let tree = pdf.new_object_id();
    let pages = ["Green tea", ""].map(|words| {
        let drawing = format!("BT /F1 12 Tf 50 50 Td ({words}) Tj ET").into_bytes();
        let contents = pdf.add_object(Stream::new(dictionary! {}, drawing));
        pdf.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents })
    });
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" };
    let all_pages = dictionary! {
        "Type" => "Pages",
        "Kids" => pages.map(Into::into).to_vec(),
        "Count" => 2,
        "MediaBox" => [0, 0, 200, 200].map(Into::into).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F1" => font } },
    };
    pdf.set_object(tree, all_pages);
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", catalog);
    pdf.save(project.root.join("menu.pdf")).unwrap();
    assert_eq!(
        project.read("menu.pdf").await,
        "The text of a PDF of 2 pages.\n[page 1]\nGreen tea\n[page 2: no text, perhaps a scan]"
    );
}

#[tokio::test]
async fn a_folder_is_listed_with_its_folders_first() {
    let project = Project::new();
    project.shell("mkdir src && printf 12345 > a && touch .hidden && ln -s a link");
    assert_eq!(project.read(".").await, "src/\n.hidden\na\nlink -> a");
    let listed = project.text("list", json!({ "details": true })).await;
    assert_has(&listed, "\na\t5 B\t2");
    assert_has(&listed, "(1 hidden.");
}
