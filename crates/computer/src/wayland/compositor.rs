//! What a compositor tells every program: where the monitors are, and the keyboard's layout.

use std::collections::HashSet;
use std::fs::File;
use std::os::unix::fs::FileExt;

use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_keyboard::{self, WlKeyboard};
use wayland_client::protocol::wl_output::{self, Mode, WlOutput};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle, WEnum, delegate_noop};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};
use xkbcommon::xkb::{self, Keysym};

use crate::frame::Area;
use crate::{DesktopError, Result};

/// GNOME reaches a key's plain, Shift and AltGr levels.
const LEVELS: u32 = 3;

#[derive(Default)]
pub struct Output {
    /// In logical pixels.
    pub area: Area,
    /// In the monitor's own pixels. Unlike its width, this holds when it is rotated.
    long_side: f64,
}

impl Output {
    pub fn scale(&self) -> f64 {
        (self.long_side / self.area.width.max(self.area.height)).max(1.0)
    }
}

#[derive(Default)]
struct Answers {
    outputs: Vec<Output>,
    keymap: Option<String>,
}

/// The monitors from left to right. Wayland has no main one. Blocks.
pub fn monitors() -> Result<Vec<Area>> {
    let mut monitors: Vec<Area> = outputs()?.iter().map(|output| output.area).collect();
    monitors.sort_by(|one, other| one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y)));
    // Monitors that mirror each other have one place.
    monitors.dedup();
    Ok(monitors)
}

/// Blocks.
pub fn outputs() -> Result<Vec<Output>> {
    let (globals, mut queue) = connect()?;
    let handle = queue.handle();
    let manager: ZxdgOutputManagerV1 = globals.bind(&handle, 1..=1, ()).map_err(no_answer)?;
    let mut answers = Answers::default();
    for global in globals.contents().clone_list().iter().filter(|it| it.interface == "wl_output") {
        let index = answers.outputs.len();
        let output: WlOutput = globals.registry().bind(global.name, 1, &handle, index);
        manager.get_xdg_output(&output, &handle, index);
        answers.outputs.push(Output::default());
    }
    queue.roundtrip(&mut answers).map_err(no_answer)?;
    answers.outputs.retain(|output| output.area.width > 0.0 && output.area.height > 0.0);
    Ok(answers.outputs)
}

/// What the user's keyboard layouts can type, if there is a keyboard. Blocks.
pub fn keysyms() -> Option<HashSet<Keysym>> {
    let (globals, mut queue) = connect().ok()?;
    let _seat: WlSeat = globals.bind(&queue.handle(), 1..=1, ()).ok()?;
    let mut answers = Answers::default();
    // The first round trip brings the keyboard, and the second its keymap.
    queue.roundtrip(&mut answers).ok()?;
    queue.roundtrip(&mut answers).ok()?;

    let context = xkb::Context::new(xkb::CONTEXT_NO_DEFAULT_INCLUDES);
    let format = xkb::KEYMAP_FORMAT_TEXT_V1;
    let keymap = xkb::Keymap::new_from_string(&context, answers.keymap?, format, 0)?;
    let mut keysyms = HashSet::new();
    keymap.key_for_each(|keymap, key| {
        for layout in 0..keymap.num_layouts_for_key(key) {
            for level in 0..keymap.num_levels_for_key(key, layout).min(LEVELS) {
                keysyms.extend(keymap.key_get_syms_by_level(key, layout, level));
            }
        }
    });
    Some(keysyms)
}

fn connect() -> Result<(GlobalList, EventQueue<Answers>)> {
    registry_queue_init(&Connection::connect_to_env().map_err(no_answer)?).map_err(no_answer)
}

fn no_answer(error: impl ToString) -> DesktopError {
    DesktopError::NoCompositor(error.to_string())
}

/// An output's user data is its index.
impl Dispatch<WlOutput, usize> for Answers {
    fn event(
        answers: &mut Self,
        _: &WlOutput,
        event: wl_output::Event,
        index: &usize,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_output::Event::Mode { flags: WEnum::Value(flags), width, height, .. } = event
            && flags.contains(Mode::Current)
        {
            answers.outputs[*index].long_side = width.max(height).into();
        }
    }
}

impl Dispatch<ZxdgOutputV1, usize> for Answers {
    fn event(
        answers: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        index: &usize,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let area = &mut answers.outputs[*index].area;
        match event {
            zxdg_output_v1::Event::LogicalPosition { x, y } => {
                (area.x, area.y) = (x.into(), y.into());
            }
            zxdg_output_v1::Event::LogicalSize { width, height } => {
                (area.width, area.height) = (width.into(), height.into());
            }
            _ => {}
        }
    }
}

impl Dispatch<WlSeat, ()> for Answers {
    fn event(
        _: &mut Self,
        seat: &WlSeat,
        event: wl_seat::Event,
        _: &(),
        _: &Connection,
        handle: &QueueHandle<Self>,
    ) {
        if let wl_seat::Event::Capabilities { capabilities: WEnum::Value(devices) } = event
            && devices.contains(Capability::Keyboard)
        {
            seat.get_keyboard(handle, ());
        }
    }
}

impl Dispatch<WlKeyboard, ()> for Answers {
    fn event(
        answers: &mut Self,
        _: &WlKeyboard,
        event: wl_keyboard::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
            let mut bytes = vec![0; size as usize];
            // Other programs share the file's offset.
            if File::from(fd).read_exact_at(&mut bytes, 0).is_ok() {
                answers.keymap = Some(String::from_utf8_lossy(&bytes).replace('\0', ""));
            }
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Answers {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Answers: ZxdgOutputManagerV1);
