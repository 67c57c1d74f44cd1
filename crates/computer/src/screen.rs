//! Pictures of a monitor, a window or a part of one.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage, imageops};
use porthole_protocol::{ScreenSource, ScreenSources};
use xcap::{Monitor, Window};

use crate::frame::{Area, Frame};
use crate::{DesktopError, Result, catch_blocking, wayland};

pub enum Subject {
    Source(ScreenSource),
    /// The monitor that shows the middle of this area. Without one, the main monitor.
    Around(Option<Area>),
}

pub struct Screenshot {
    pub png: Vec<u8>,
    pub frame: Frame,
    /// Such as "monitor 1 of 2".
    pub name: String,
}

struct Capture {
    image: RgbaImage,
    area: Area,
    name: String,
}

/// Where pictures come from.
enum Screen {
    /// X11 or macOS.
    Native,
    /// Wayland gives one picture, of all monitors.
    Wayland { whole: Capture, monitors: Vec<Area> },
}

pub async fn sources() -> Result<ScreenSources> {
    catch_blocking(|| {
        if is_wayland() {
            return Ok(ScreenSources { monitors: wayland::monitors()?.len(), windows: Vec::new() });
        }
        let monitors = monitors()?.len();
        Ok(ScreenSources { monitors, windows: titles(&windows()) })
    })
    .await
}

/// Captures a full-size PNG.
pub async fn capture_png(source: ScreenSource) -> Result<Vec<u8>> {
    let subject = Subject::Source(source);
    let screen = Screen::open(&subject).await?;
    catch_blocking(move || png(&screen.capture(&subject)?.image)).await
}

/// `region` is in the pixels of `last`, or without one in those of the subject's own picture.
pub async fn take_screenshot(
    subject: Subject,
    region: Option<Area>,
    last: Option<Frame>,
) -> Result<Screenshot> {
    let screen = Screen::open(&subject).await?;
    catch_blocking(move || {
        let capture = match (region, last) {
            (Some(region), Some(last)) => {
                let part = last.part(region)?;
                screen.capture(&Subject::Around(Some(part)))?.cropped(part)
            }
            (Some(region), None) => {
                let whole = screen.capture(&subject)?;
                let part = whole.frame().part(region)?;
                whole.cropped(part)
            }
            (None, _) => screen.capture(&subject)?,
        };
        let frame = capture.frame();
        let Capture { mut image, name, .. } = capture;
        if image.dimensions() != (frame.width, frame.height) {
            image = imageops::thumbnail(&image, frame.width, frame.height);
        }
        Ok(Screenshot { png: png(&image)?, frame, name })
    })
    .await
}

impl Capture {
    fn frame(&self) -> Frame {
        Frame::fitted(self.area, self.image.dimensions())
    }

    fn cropped(self, part: Area) -> Self {
        let density = f64::from(self.image.width()) / self.area.width;
        let pixels = |units: f64| (units * density).round().max(0.0) as u32;
        let left = pixels(part.x - self.area.x).min(self.image.width() - 1);
        let top = pixels(part.y - self.area.y).min(self.image.height() - 1);
        let (width, height) = (pixels(part.width).max(1), pixels(part.height).max(1));
        let image = imageops::crop_imm(&self.image, left, top, width, height).to_image();
        let area = Area {
            x: self.area.x + f64::from(left) / density,
            y: self.area.y + f64::from(top) / density,
            width: f64::from(image.width()) / density,
            height: f64::from(image.height()) / density,
        };
        Self { image, area, name: format!("a region of {}", self.name) }
    }
}

impl Screen {
    async fn open(subject: &Subject) -> Result<Self> {
        if !is_wayland() {
            return Ok(Self::Native);
        } else if matches!(subject, Subject::Source(ScreenSource::Window { .. })) {
            return Err(DesktopError::WaylandWindow);
        }
        let monitors = catch_blocking(wayland::monitors).await?;
        let area = monitors.iter().copied().reduce(Area::union).ok_or(DesktopError::NoDisplay)?;
        let image = wayland::screenshot().await?;
        Ok(Self::Wayland { whole: Capture { image, area, name: String::new() }, monitors })
    }

    fn capture(self, subject: &Subject) -> Result<Capture> {
        let (number, around) = match subject {
            Subject::Source(ScreenSource::Window { title }) => return capture_window(title),
            Subject::Source(ScreenSource::Monitor { number }) => (Some(*number), None),
            Subject::Around(area) => (None, area.map(|area| area.centre())),
        };
        let choose = |areas: &[Area]| {
            let showing = around.and_then(|point| areas.iter().position(|it| it.contains(point)));
            let (wanted, count) = (number.unwrap_or(showing.unwrap_or_default() + 1), areas.len());
            if !(1..=count).contains(&wanted) {
                return Err(DesktopError::NoSuchMonitor { wanted, count });
            }
            Ok((wanted - 1, format!("monitor {wanted} of {count}")))
        };
        match self {
            Self::Native => {
                let monitors = monitors()?;
                let areas: Vec<Area> = monitors.iter().map(area_of).collect();
                let (index, name) = choose(&areas)?;
                let image = monitors[index].capture_image().map_err(not_captured)?;
                Ok(Capture { image, area: areas[index], name })
            }
            Self::Wayland { whole, monitors } => {
                let (index, name) = choose(&monitors)?;
                Ok(Capture { name, ..whole.cropped(monitors[index]) })
            }
        }
    }
}

fn capture_window(wanted: &str) -> Result<Capture> {
    let windows = windows();
    let lowercase = wanted.to_lowercase();
    let holds = |text: &str| text.to_lowercase().contains(&lowercase);
    let exact = windows.iter().find(|window| title_of(window) == wanted);
    let near = || windows.iter().find(|window| holds(window.title()) || holds(window.app_name()));
    let window = exact.or_else(near).ok_or_else(|| DesktopError::NoSuchWindow {
        wanted: wanted.to_owned(),
        open: format!("{:?}", titles(&windows)),
    })?;
    let area = Area {
        x: window.x().into(),
        y: window.y().into(),
        width: window.width().into(),
        height: window.height().into(),
    };
    let image = window.capture_image().map_err(not_captured)?;
    Ok(Capture { image, area, name: format!("the window {:?}", title_of(window)) })
}

/// The monitors, the main one first.
fn monitors() -> Result<Vec<Monitor>> {
    check_display()?;
    let mut monitors = Monitor::all().map_err(not_captured)?;
    monitors.sort_by_key(|monitor| (!monitor.is_primary(), monitor.x(), monitor.y()));
    Ok(monitors)
}

/// The open windows. Without a window manager the list is empty.
fn windows() -> Vec<Window> {
    let mut windows = Window::all().unwrap_or_default();
    windows.retain(|window| !window.is_minimized() && !title_of(window).is_empty());
    windows
}

fn titles(windows: &[Window]) -> Vec<String> {
    windows.iter().map(|window| title_of(window).to_owned()).collect()
}

/// On X11, xcap gives no title that needs more than ASCII.
fn title_of(window: &Window) -> &str {
    if window.title().is_empty() { window.app_name() } else { window.title() }
}

fn area_of(monitor: &Monitor) -> Area {
    // xcap divides an X11 monitor's place and size by its scale, but the mouse counts pixels.
    let scale = if cfg!(target_os = "linux") { monitor.scale_factor().into() } else { 1.0 };
    let scaled = |units: f64| (units * scale).trunc();
    Area {
        x: scaled(monitor.x().into()),
        y: scaled(monitor.y().into()),
        width: scaled(monitor.width().into()),
        height: scaled(monitor.height().into()),
    }
}

fn png(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).map_err(not_captured)?;
    Ok(bytes.into_inner())
}

fn not_captured(error: impl ToString) -> DesktopError {
    DesktopError::Capture(error.to_string())
}

pub fn check_display() -> Result<()> {
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_wayland() {
        return Err(DesktopError::NoDisplay);
    }
    Ok(())
}

pub fn is_wayland() -> bool {
    cfg!(target_os = "linux") && is_set("WAYLAND_DISPLAY")
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
