//! The arguments that say where and how the mouse and the keys act.

use porthole_protocol::Modifiers;
use schemars::JsonSchema;
use serde::Deserialize;

use super::args::{given, missing};
use super::pointer::{Place, Route};
use crate::page::{Button, Click, Point, Target, parse_modifiers};
use crate::{BrowserError, Result};

const MAX_CLICKS: u8 = 3;
const MAX_PRESSES: u8 = 200;
const MAX_POINTS: usize = 100;
const MAX_FIELDS: usize = 100;
/// Each key takes a frame.
const MAX_TYPED: usize = 2000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct InputArgs {
    x: Option<f64>,
    y: Option<f64>,
    button: Option<String>,
    count: Option<u32>,
    #[serde(default)]
    modifiers: Vec<String>,
    #[serde(default)]
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    #[serde(rename = "ref")]
    reference: Option<String>,
    selector: Option<String>,
    value: String,
}

impl InputArgs {
    pub fn place(&self, target: Option<Target>) -> Result<Place> {
        let point = match (self.x, self.y) {
            (Some(x), Some(y)) => Some(Point { x, y }),
            (None, None) => None,
            _ => return Err(missing("both x and y")),
        };
        // Some models fill every argument, the unused numbers with 0.
        match (target, point.filter(|point| point.x != 0.0 || point.y != 0.0)) {
            (Some(target), offset) => Ok(Place::In(target, offset)),
            (None, Some(point)) => Ok(Place::Viewport(point)),
            (None, None) => Err(missing("a ref or a selector, or x and y")),
        }
    }

    pub fn click(&self) -> Result<Click> {
        let button = match given(&self.button).map(str::to_lowercase).as_deref() {
            None | Some("left") => Button::Left,
            Some("middle") => Button::Middle,
            Some("right") => Button::Right,
            Some(other) => {
                let message = format!("{other:?} is no button. Give left, middle or right.");
                return Err(BrowserError::Invalid(message));
            }
        };
        Ok(Click { button, count: self.count(MAX_CLICKS)?, modifiers: self.modifiers()? })
    }

    pub fn presses(&self) -> Result<u8> {
        self.count(MAX_PRESSES)
    }

    fn count(&self, most: u8) -> Result<u8> {
        let count = u8::try_from(self.count.unwrap_or(1).max(1)).ok();
        count.filter(|count| *count <= most).ok_or_else(|| {
            BrowserError::invalid(format!("This action takes a count of at most {most}."))
        })
    }

    pub fn modifiers(&self) -> Result<Modifiers> {
        parse_modifiers(&self.modifiers.join("+"))
    }

    /// A key with the modifiers before it, as in `Shift+Tab`.
    pub fn chord(&self, key: &str) -> String {
        let held = self.modifiers.iter().map(String::as_str).filter(|it| !it.trim().is_empty());
        held.chain([key]).collect::<Vec<_>>().join("+")
    }

    pub fn has_fields(&self) -> bool {
        self.fields.iter().any(|field| !field.is_blank())
    }

    pub fn fields(&self) -> Result<Vec<(Target, String)>> {
        if self.fields.len() > MAX_FIELDS {
            return Err(BrowserError::invalid(format!("Give at most {MAX_FIELDS} fields a call.")));
        }
        let read = |field: &Field| {
            let target = field.target().ok_or_else(|| missing("a ref or a selector in each field"));
            Ok((Target::parse(target?), field.value.clone()))
        };
        self.fields.iter().filter(|field| !field.is_blank()).map(read).collect()
    }

    /// The verb for a click that is not a plain one, as it is going on and once it is done.
    pub fn click_verbs(&self) -> (&'static str, &'static str) {
        match self.click().map(|click| (click.button, click.count)) {
            Ok((Button::Right, _)) => ("Right-clicking", "Right-clicked"),
            Ok((Button::Middle, _)) => ("Middle-clicking", "Middle-clicked"),
            Ok((_, 2)) => ("Double-clicking", "Double-clicked"),
            Ok((_, 3)) => ("Triple-clicking", "Triple-clicked"),
            _ => ("Clicking", "Clicked"),
        }
    }
}

impl Field {
    fn target(&self) -> Option<&str> {
        given(&self.reference).or(given(&self.selector))
    }

    fn is_blank(&self) -> bool {
        self.target().is_none() && self.value.is_empty()
    }
}

/// Reads a target, points such as `10,20 30,40`, or a target and then points.
pub(super) fn parse_route(text: &str) -> Result<Route> {
    let mut rest = text.trim();
    let mut points = Vec::new();
    while let Some((before, point)) = split_last_point(rest) {
        if points.len() == MAX_POINTS {
            return Err(BrowserError::invalid(format!("Give a drag at most {MAX_POINTS} points.")));
        }
        points.push(point);
        rest = before;
    }
    points.reverse();
    Ok(Route { target: (!rest.is_empty()).then(|| Target::parse(rest)), points })
}

fn split_last_point(text: &str) -> Option<(&str, Point)> {
    let (start, y) = text.rsplit_once(',')?;
    let (before, x) = start.rsplit_once(' ').unwrap_or(("", start));
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let point = Point { x: number(x)?, y: number(y)? };
    // The words of `text=Total 1,200` are no point.
    (!before.starts_with("text=")).then_some((before.trim_end(), point))
}

pub(super) fn typed_text(text: String) -> Result<String> {
    if text.chars().count() > MAX_TYPED {
        return Err(BrowserError::invalid(format!(
            "type takes at most {MAX_TYPED} characters. Use fill for a longer text."
        )));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_where_a_drag_goes() {
        type Points = &'static [(f64, f64)];
        let routes: [(&str, Option<&str>, Points); 5] = [
            ("e7", Some("e7"), &[]),
            ("10,20 30.5, -4", None, &[(10.0, 20.0), (30.5, -4.0)]),
            ("#lane > canvas 5,6", Some("#lane > canvas"), &[(5.0, 6.0)]),
            ("h1, h2", Some("h1, h2"), &[]),
            ("text=Total 1,200", Some("text=Total 1,200"), &[]),
        ];
        for (text, target, points) in routes {
            let route = parse_route(text).unwrap();
            assert_eq!(route.target.map(|it| it.to_string()).as_deref(), target);
            assert_eq!(route.points.iter().map(|it| (it.x, it.y)).collect::<Vec<_>>(), points);
        }
        assert!(parse_route(&"1,2 ".repeat(MAX_POINTS + 1)).is_err());
    }
}
