use std::borrow::Cow;
use std::path::Path;

use tauri::plugin::TauriPlugin;
use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::webview::{Color, PageLoadEvent};
use tauri::{AppHandle, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry};
use tauri_plugin_window_state::StateFlags;
use tokio::sync::Notify;

use crate::ipc::Streams;

/// Shown until the page has painted, so that a dark desktop gets no white flash.
const DARK_BACKGROUND: Color = Color(0x11, 0x13, 0x17, 0xff);

const LABEL: &str = "main";

/// Fires when the window is back on the screen.
#[derive(Default)]
pub struct Recall(pub Notify);

/// Keeps the window's size and place from one start to the next.
pub fn memory(data_folder: &Path) -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new()
        .with_filename(data_folder.join("window.json").to_string_lossy())
        .with_state_flags(StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED)
        .build()
}

/// Puts the window in front, from the tray or from behind others.
pub fn bring_back(app: &AppHandle) -> Option<WebviewWindow> {
    let window = app.get_webview_window(LABEL)?;
    _ = window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus());
    app.state::<Recall>().0.notify_waiters();
    Some(window)
}

pub fn open(app: &AppHandle, data_folder: &Path) -> tauri::Result<WebviewWindow> {
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Porthole")
        .inner_size(1440.0, 900.0)
        .min_inner_size(900.0, 560.0)
        .prevent_overflow()
        .center()
        .data_directory(data_folder.join("window"))
        // Dropped files reach the page as they do in a web browser.
        .disable_drag_drop_handler()
        .on_navigation(is_own_page)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                window.state::<Streams>().cancel_all();
            }
        })
        .build()?;
    if window.theme()? == Theme::Dark {
        window.set_background_color(Some(DARK_BACKGROUND))?;
    }
    Ok(window)
}

/// No link, and no dropped file, may put another page in the window.
fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri"
}

/// Gives Tauri the same files that `porthole serve` sends.
pub struct Ui;

impl tauri::Assets<Wry> for Ui {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        porthole_assets::get(key.as_ref().trim_start_matches('/')).map(|asset| asset.bytes)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(porthole_assets::paths().filter_map(|path| {
            let asset = porthole_assets::get(&path)?;
            Some((path, asset.bytes))
        }))
    }

    /// The UI has no inline scripts to allow.
    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
