//! A Tauri window of Porthole's size, with one line of text and nothing else.
//!
//! Its one argument is the folder for the web view's data.

use std::borrow::Cow;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{WebviewUrl, WebviewWindowBuilder, Wry};

const PAGE: &[u8] = b"<!doctype html><h1 style='margin: 200px'>An empty Tauri window</h1>";

struct Page;

impl tauri::Assets<Wry> for Page {
    fn get(&self, _: &AssetKey) -> Option<Cow<'_, [u8]>> {
        Some(PAGE.into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .setup(|app| {
            let folder = std::env::args_os().nth(1).ok_or("Give a folder for its data")?;
            WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
                .inner_size(1440.0, 900.0)
                .center()
                .data_directory(folder.into())
                .build()?;
            Ok(())
        })
        .run(tauri::generate_context!(assets = Page))
}
