//! A Tauri window of Porthole's size, with no engine behind it.
//!
//! Its arguments are the folder for the web view's data, and the folder of the page to show.

use std::borrow::Cow;
use std::error::Error;
use std::path::PathBuf;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{WebviewUrl, WebviewWindowBuilder, Wry};

struct Page(PathBuf);

impl tauri::Assets<Wry> for Page {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let file = self.0.join(key.as_ref().trim_start_matches('/'));
        std::fs::read(file).ok().map(Cow::from)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut folders = std::env::args_os().skip(1).map(PathBuf::from);
    let (Some(data), Some(page)) = (folders.next(), folders.next()) else {
        return Err("Give a folder for its data, and one with an index.html".into());
    };
    tauri::Builder::default()
        .setup(|app| {
            WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
                .inner_size(1440.0, 900.0)
                .center()
                .data_directory(data)
                .build()?;
            Ok(())
        })
        .run(tauri::generate_context!(assets = Page(page)))?;
    Ok(())
}
