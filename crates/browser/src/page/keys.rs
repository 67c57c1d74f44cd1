//! Keys by their DOM names, and the legacy key codes that Chromium needs for them.

use porthole_protocol::{KeyInput, Modifiers};

use crate::{BrowserError, Result};

const NAMED: [(&str, u32); 20] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Shift", 16),
    ("Control", 17),
    ("Alt", 18),
    ("CapsLock", 20),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
    ("Meta", 91),
    ("ContextMenu", 93),
];

/// The characters of a key on a US keyboard, its DOM code and its key code.
const PUNCTUATION: [(&str, &str, u32); 12] = [
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

/// Reads a key as a model writes it: `Enter`, `a`, `ctrl+shift+Tab`.
pub(crate) fn parse_chord(chord: &str) -> Result<KeyInput> {
    let unknown = || {
        BrowserError::invalid(format!(
            "{chord:?} is not a key. Give one such as Enter, Tab, ArrowDown, a or Control+a, and \
             use fill for text."
        ))
    };
    let mut modifiers = Modifiers::default();
    let mut rest = chord;
    while let Some((held, after)) = rest.split_once('+').filter(|(held, _)| !held.is_empty()) {
        hold(&mut modifiers, held).ok_or_else(unknown)?;
        rest = after.trim();
    }
    let mut key = key_named(rest).ok_or_else(unknown)?;
    if character(&key).is_some() && modifiers.shift {
        key = key.to_uppercase();
    } else if character(&key).is_some() && (modifiers.ctrl || modifiers.meta) {
        key = key.to_lowercase();
    }
    Ok(KeyInput { modifiers, ..plain(&key) })
}

/// Reads the keys to hold, as in `Control+Shift`.
pub(crate) fn parse_modifiers(keys: &str) -> Result<Modifiers> {
    let mut modifiers = Modifiers::default();
    for key in keys.split('+').filter(|key| !key.trim().is_empty()) {
        hold(&mut modifiers, key).ok_or_else(|| {
            BrowserError::invalid(format!(
                "{key:?} is no modifier. Give Shift, Control, Alt or Meta."
            ))
        })?;
    }
    Ok(modifiers)
}

fn hold(modifiers: &mut Modifiers, key: &str) -> Option<()> {
    match key_named(key.trim())?.as_str() {
        "Control" => modifiers.ctrl = true,
        "Shift" => modifiers.shift = true,
        "Alt" => modifiers.alt = true,
        "Meta" => modifiers.meta = true,
        _ => return None,
    }
    Some(())
}

pub(super) fn plain(key: &str) -> KeyInput {
    let (code, _) = codes(key);
    KeyInput { down: true, key: key.into(), code, repeat: false, modifiers: Modifiers::default() }
}

/// The key that types a character, if a US keyboard has one. A tab would move the focus.
pub(super) fn for_character(character: char) -> Option<KeyInput> {
    if character == '\n' {
        return Some(plain("Enter"));
    }
    let shift = character.is_ascii_uppercase() || SHIFTED.contains(character);
    let modifiers = Modifiers { shift, ..Modifiers::default() };
    let has_key = character.is_ascii_graphic() || character == ' ';
    has_key.then(|| KeyInput { modifiers, ..plain(&character.to_string()) })
}

/// The keys that have to be held for these modifiers.
pub(super) fn held_for(modifiers: Modifiers) -> Vec<KeyInput> {
    let Modifiers { alt, ctrl, meta, shift } = modifiers;
    let keys = [("Control", ctrl), ("Alt", alt), ("Meta", meta), ("Shift", shift)];
    let held = keys.into_iter().filter(|(_, is_held)| *is_held);
    held.map(|(key, _)| KeyInput { code: format!("{key}Left"), modifiers, ..plain(key) }).collect()
}

fn key_named(name: &str) -> Option<String> {
    if character(name).is_some() {
        return Some(name.to_owned());
    }
    let name = match name.to_lowercase().as_str() {
        "space" => return Some(" ".to_owned()),
        "ctrl" => "Control".to_owned(),
        "cmd" | "command" => "Meta".to_owned(),
        "option" => "Alt".to_owned(),
        "esc" => "Escape".to_owned(),
        "return" => "Enter".to_owned(),
        "del" => "Delete".to_owned(),
        "up" | "down" | "left" | "right" => format!("Arrow{name}"),
        _ => name.to_uppercase(),
    };
    let known = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
    known.map(|(known, _)| (*known).to_owned()).or(function_key(&name).map(|_| name))
}

fn function_key(name: &str) -> Option<u32> {
    name.strip_prefix('F')?.parse().ok().filter(|number| (1..=24).contains(number))
}

fn character(key: &str) -> Option<char> {
    key.parse().ok()
}

/// The DOM code and the key code, as on a US keyboard.
pub(super) fn codes(key: &str) -> (String, u32) {
    let Some(character) = character(key).map(|it| it.to_ascii_uppercase()) else {
        let named = NAMED.iter().find(|(name, _)| *name == key).map(|(_, code)| *code);
        let code = named.or(function_key(key).map(|number| 111 + number));
        return (key.to_owned(), code.unwrap_or_default());
    };
    match PUNCTUATION.iter().find(|(characters, ..)| characters.contains(character)) {
        Some((_, code, key_code)) => ((*code).to_owned(), *key_code),
        None if character.is_ascii_digit() => (format!("Digit{character}"), character.into()),
        None if character.is_ascii_alphabetic() => (format!("Key{character}"), character.into()),
        None => (String::new(), 0),
    }
}

/// The text that pressing the key types.
pub(super) fn text(input: &KeyInput) -> Option<&str> {
    let Modifiers { ctrl, alt, meta, .. } = input.modifiers;
    // Control with Alt is AltGr, which types characters.
    if meta || (ctrl && !alt) {
        return None;
    }
    match input.key.as_str() {
        "Enter" => Some("\r"),
        key => character(key).map(|_| key),
    }
}

/// On macOS these shortcuts belong to the menu bar, so Chromium has to be told their meaning.
pub(super) fn editing_command(input: &KeyInput) -> Option<&'static str> {
    let Modifiers { meta, shift, .. } = input.modifiers;
    match input.key.to_lowercase().as_str() {
        "a" if meta => Some("selectAll"),
        "z" if meta && shift => Some("redo"),
        "z" if meta => Some("undo"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_keys_as_models_write_them() {
        let read = |chord| {
            let KeyInput { key, code, modifiers, .. } = parse_chord(chord).unwrap();
            (key, code, modifiers.ctrl, modifiers.shift)
        };
        assert_eq!(read("enter"), ("Enter".into(), "Enter".into(), false, false));
        assert_eq!(read("Ctrl+A"), ("a".into(), "KeyA".into(), true, false));
        assert_eq!(read("shift + down"), ("ArrowDown".into(), "ArrowDown".into(), false, true));
        assert_eq!(read("Control++"), ("+".into(), "Equal".into(), true, false));
        assert_eq!(read("f5"), ("F5".into(), "F5".into(), false, false));
        for chord in ["", "hello", "a+b", "Control+"] {
            assert!(parse_chord(chord).is_err(), "{chord}");
        }
    }
}
