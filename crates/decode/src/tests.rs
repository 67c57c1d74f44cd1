use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use pdf_extract::{Document, Object, Stream, dictionary};

use crate::decoder::Decoder;
use crate::message::Job;
use crate::{DecodeError, fit_picture, pdf_text, to_png};

const WORDS: &str = "BT /F1 12 Tf 50 50 Td (Green tea) Tj ET\n";

/// Its form `/X` draws itself.
fn pdf(contents: &[&str]) -> Vec<u8> {
    let mut pdf = Document::with_version("1.5");
    let tree = pdf.new_object_id();
    let mut pages = Vec::<Object>::new();
    for content in contents {
        let content = pdf.add_object(Stream::new(dictionary! {}, content.as_bytes().to_vec()));
        let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content };
        pages.push(pdf.add_object(page).into());
    }
    let form = pdf.add_object(Stream::new(dictionary! { "Subtype" => "Form" }, b"/X Do".to_vec()));
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" };
    let all_pages = dictionary! {
        "Type" => "Pages",
        "Kids" => pages,
        "MediaBox" => [0, 0, 200, 200].map(Into::into).to_vec(),
        "Resources" => dictionary! {
            "Font" => dictionary! { "F1" => font },
            "XObject" => dictionary! { "X" => form },
        },
    };
    pdf.set_object(tree, all_pages);
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", catalog);
    let mut file = Vec::new();
    pdf.save_to(&mut file).unwrap();
    file
}

fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[tokio::test]
async fn a_page_that_panics_or_overflows_the_stack_costs_only_that_page() {
    let file = pdf(&[WORDS, "/X Do", "BT /F9 12 Tf (x) Tj ET", WORDS]);
    let read = pdf_text(&file, 100).await.unwrap();
    let expected = [
        "[page 1]",
        "Green tea",
        "[page 2 cannot be read: it is damaged, or needs more than 512 MB of memory]",
        "[page 3 cannot be read: it is damaged]",
        "[page 4]",
        "Green tea",
    ];
    assert_eq!(read.text, expected.join("\n"));
    assert!(read.is_complete());
}

#[tokio::test]
async fn reading_stops_at_the_page_with_the_last_line() {
    let read = pdf_text(&pdf(&[WORDS; 5]), 3).await.unwrap();
    assert_eq!((read.text.lines().count(), read.pages, read.is_complete()), (4, 5, false));
}

#[tokio::test]
async fn a_large_plot_is_read_within_the_memory_limit() {
    let plot = "1 2 m 3 4 l 5 6 l\n".repeat(400_000) + WORDS;
    assert_eq!(pdf_text(&pdf(&[&plot]), 100).await.unwrap().text, "[page 1]\nGreen tea");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_decoder_ends_at_its_memory_limit() {
    let mut gif = encoded(&DynamicImage::new_rgba8(1, 1), ImageFormat::Gif);
    gif[6..10].copy_from_slice(&[8000u16.to_le_bytes(); 2].concat());
    let mut decoder = Decoder::start(Job::ToPng(gif.into()), 128).await.unwrap();
    assert!(matches!(decoder.next().await, Err(DecodeError::Crashed(128))));
}

#[tokio::test]
async fn a_huge_picture_is_refused_by_its_header() {
    let mut gif = encoded(&DynamicImage::new_rgba8(1, 1), ImageFormat::Gif);
    assert!(to_png(gif.clone()).await.unwrap().starts_with(b"\x89PNG"));
    gif[6..10].copy_from_slice(&[12_000u16.to_le_bytes(); 2].concat());
    let error = fit_picture(gif).await.err().unwrap().to_string();
    assert!(error.starts_with("it has 12000×12000 pixels, and the limit is 70"), "{error}");
}
