//! With `tray` in the config, closing the window leaves an icon, and routines and cards go on.

use porthole_engine::Engine;
use porthole_protocol::request::GetAppInfo;
use tauri::async_runtime::spawn;
use tauri::{Manager, WebviewWindow, WindowEvent};

use crate::quit;

pub fn close_into_tray(window: &WebviewWindow, engine: Engine) {
    let closed = window.clone();
    window.on_window_event(move |event| {
        let WindowEvent::CloseRequested { api, .. } = event else { return };
        api.prevent_close();
        let (window, engine) = (closed.clone(), engine.clone());
        spawn(async move {
            let is_wanted = engine.call(GetAppInfo {}).await.is_ok_and(|info| info.tray);
            // Some desktops have no tray, and a hidden window could never be got back there.
            if !is_wanted || !icon::hide_behind(&window).await {
                quit::with_consent(window.app_handle().clone()).await;
            }
        });
    });
}

#[cfg(not(target_os = "linux"))]
mod icon {
    pub async fn hide_behind(_: &tauri::WebviewWindow) -> bool {
        false
    }
}

#[cfg(target_os = "linux")]
mod icon {
    use ksni::menu::StandardItem;
    use ksni::{Icon, MenuItem, OfflineReason, Tray, TrayMethods};
    use tauri::{Manager, WebviewWindow};

    use crate::quit;
    use crate::window::{Recall, bring_back};

    struct Porthole {
        window: WebviewWindow,
    }

    impl Porthole {
        fn reopen(&self) {
            bring_back(self.window.app_handle());
        }

        fn quit(&self) {
            tauri::async_runtime::spawn(quit::with_consent(self.window.app_handle().clone()));
        }
    }

    /// Returns true when the window is back, and false at once where there is no tray.
    pub async fn hide_behind(window: &WebviewWindow) -> bool {
        let recall = window.state::<Recall>();
        let reopened = recall.0.notified();
        let tray = Porthole { window: window.clone() };
        let Ok(icon) = tray.spawn().await else { return false };
        _ = window.hide();
        reopened.await;
        icon.shutdown().await;
        true
    }

    impl Tray for Porthole {
        fn id(&self) -> String {
            "porthole".to_owned()
        }

        fn title(&self) -> String {
            "Porthole".to_owned()
        }

        fn icon_pixmap(&self) -> Vec<Icon> {
            let Some(image) = self.window.app_handle().default_window_icon() else {
                return Vec::new();
            };
            let mut data = image.rgba().to_vec();
            // The tray wants alpha first.
            data.chunks_exact_mut(4).for_each(|pixel| pixel.rotate_right(1));
            vec![Icon { width: image.width() as i32, height: image.height() as i32, data }]
        }

        fn activate(&mut self, _x: i32, _y: i32) {
            self.reopen();
        }

        fn watcher_offline(&self, _: OfflineReason) -> bool {
            self.reopen();
            false
        }

        fn menu(&self) -> Vec<MenuItem<Self>> {
            let item = |label: &str, act: fn(&mut Self)| {
                let (label, activate) = (label.to_owned(), Box::new(act));
                StandardItem { label, activate, ..StandardItem::default() }.into()
            };
            vec![item("Open Porthole", |tray| tray.reopen()), item("Quit", |tray| tray.quit())]
        }
    }
}
