//! The stop key, through the GlobalShortcuts portal. Porthole proposes a key, and the user may
//! choose another.

use ashpd::Error;
use ashpd::desktop::global_shortcuts::{GlobalShortcuts, NewShortcut};
use ashpd::desktop::{ResponseError, Session};
use ashpd::zbus::Connection;
use futures::StreamExt;
use futures::stream::BoxStream;
use global_hotkey::hotkey::{HotKey, Modifiers};
use xkbcommon::xkb::{self, Keysym};

const ID: &str = "stop";

pub struct StopKey {
    shortcuts: GlobalShortcuts,
    pub session: Session<GlobalShortcuts>,
}

impl StopKey {
    pub async fn create(connection: &Connection) -> ashpd::Result<Self> {
        let shortcuts = GlobalShortcuts::with_connection(connection.clone()).await?;
        let session = shortcuts.create_session(Default::default()).await?;
        Ok(Self { shortcuts, session })
    }

    /// Gives the name of the key that was bound, if one was, and its presses.
    pub async fn bind(
        &self,
        key: HotKey,
    ) -> ashpd::Result<Option<(String, BoxStream<'static, ()>)>> {
        let presses = self.shortcuts.receive_activated().await?.map(drop).boxed();
        let trigger = trigger(key);
        let wanted = [NewShortcut::new(ID, "Stop the agent").preferred_trigger(trigger.as_deref())];
        let request =
            self.shortcuts.bind_shortcuts(&self.session, &wanted, None, Default::default());
        let bound = match request.await?.response() {
            // GNOME 48 answers so when it has bound the key, too.
            Err(Error::Response(ResponseError::Other)) => {
                let listed = self.shortcuts.list_shortcuts(&self.session, Default::default());
                listed.await?.response()?.shortcuts().to_vec()
            }
            answer => answer?.shortcuts().to_vec(),
        };
        let shortcut = bound.iter().find(|shortcut| shortcut.id() == ID);
        let name = shortcut.map(|shortcut| readable(shortcut.trigger_description()));
        Ok(name.filter(|name| !name.is_empty()).map(|name| (name, presses)))
    }
}

/// The key as the XDG shortcuts specification writes it. Without one, the desktop asks for a key.
fn trigger(key: HotKey) -> Option<String> {
    let code = key.key.to_string();
    let name = ["Key", "Digit", "Arrow"].iter().find_map(|start| code.strip_prefix(start));
    let keysym = xkb::keysym_from_name(name.unwrap_or(&code), xkb::KEYSYM_CASE_INSENSITIVE);
    if keysym == Keysym::NoSymbol {
        return None;
    }
    let modifiers = [
        (Modifiers::CONTROL, "CTRL+"),
        (Modifiers::ALT, "ALT+"),
        (Modifiers::SHIFT, "SHIFT+"),
        (Modifiers::META, "LOGO+"),
    ];
    let held = modifiers.iter().filter(|(modifier, _)| key.mods.contains(*modifier));
    Some(held.map(|(_, name)| *name).collect::<String>() + &xkb::keysym_get_name(keysym))
}

/// GNOME describes a key as "Press <Control><Alt>s".
fn readable(description: &str) -> String {
    let Some((modifiers, key)) = description.rsplit_once('>') else {
        return description.trim_start_matches("Press ").to_owned();
    };
    let modifiers = modifiers.split('<').skip(1).map(|name| match name.trim_end_matches('>') {
        "Control" | "Primary" => "Ctrl+".to_owned(),
        other => format!("{other}+"),
    });
    let key = if key.chars().count() == 1 { key.to_uppercase() } else { key.to_owned() };
    modifiers.chain([key]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_proposed_in_the_portals_spelling() {
        for (written, expected) in [
            ("Ctrl+Alt+S", Some("CTRL+ALT+s")),
            ("Super+Shift+F9", Some("SHIFT+LOGO+F9")),
            ("Ctrl+Space", Some("CTRL+space")),
            ("Alt+1", Some("ALT+1")),
            ("Ctrl+NumpadAdd", None),
        ] {
            assert_eq!(trigger(written.parse().unwrap()).as_deref(), expected);
        }
    }

    #[test]
    fn the_bound_key_is_named_as_on_other_desktops() {
        for (description, name) in [
            ("Press <Control><Alt>s", "Ctrl+Alt+S"),
            ("Press F9", "F9"),
            ("Ctrl+Alt+S", "Ctrl+Alt+S"),
            ("", ""),
        ] {
            assert_eq!(readable(description), name);
        }
    }
}
