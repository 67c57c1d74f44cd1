//! Enters values in fields of every kind, and reads back whether each took.

use std::time::Duration;

use porthole_cdp::Element;
use porthole_protocol::KeyInput;
use porthole_text::clip;
use serde::Deserialize;
use serde_json::json;

use super::call::Call;
use super::locate::{FOR_INPUT, Located};
use crate::page::{Click, FieldKind, Page, Target, field_of, kind_of};
use crate::{BrowserError, Result};

/// How long a form waits for a search field to offer the very text that was typed.
const SUGGESTION_WAIT: Duration = Duration::from_secs(1);
const MAX_HELD: usize = 200;

/// How a value is to be entered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Fill,
    /// Key by key.
    Type,
    Select,
    /// As one field of several. A search field forgets its text when it is left, so it is chosen in.
    InForm,
}

/// What was done to a field.
struct Entered {
    said: String,
    check: Option<Check>,
}

/// What a field should now hold.
struct Check {
    page: Page,
    field: Element,
    name: String,
    wanted: Wanted,
}

enum Wanted {
    Text(String),
    Checked(bool),
}

/// What `readBack` in `forms.js` gives.
#[derive(Deserialize)]
struct Held {
    likeness: Likeness,
    /// A password is not given.
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Likeness {
    Same,
    /// The same letters and digits, as after a mask.
    Formatted,
    Other,
    Nothing,
}

impl Call<'_> {
    /// Stops at the first field that cannot be filled, and tells what was done up to there.
    pub async fn fill(&self, fields: &[(Target, String)], entry: Entry) -> Result<String> {
        self.context.store.update(|state| state.agent.typing = true);
        let mut entered = Vec::new();
        let mut stop = None;
        for (target, value) in fields {
            match Box::pin(self.enter(target, value, entry)).await {
                Ok(done) => entered.push(done),
                Err(error) if entered.is_empty() && fields.len() == 1 => return Err(error),
                Err(error @ (BrowserError::Invalid(_) | BrowserError::Ineffective(_))) => {
                    stop = Some(format!("Stopped at {target}, and left the rest: {error}"));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        if fields.len() > 1 {
            self.label.lock().subject = format!("{} of {} fields", entered.len(), fields.len());
        }
        // One field can undo another, so all are read at the end.
        let mut lines = Vec::new();
        let mut all_took = stop.is_none();
        for Entered { said, check } in entered {
            let outcome = match check {
                Some(check) => check.outcome(said).await,
                None => Ok(said),
            };
            all_took &= outcome.is_ok();
            lines.push(outcome.unwrap_or_else(|shortfall| shortfall));
        }
        lines.extend(stop);
        let said = lines.join("\n");
        if all_took { Ok(said) } else { Err(BrowserError::Ineffective(said)) }
    }

    async fn enter(&self, target: &Target, value: &str, entry: Entry) -> Result<Entered> {
        let Located { page, element, point } =
            self.wait_until_actionable(target, FOR_INPUT).await?;
        let name = self.label.lock().subject.clone();
        let field = field_of(&element).await?;
        let mut wanted = Wanted::Text(value.to_owned());
        let said = match (kind_of(&field).await?, entry) {
            (FieldKind::Select, _) => {
                page.move_to(point).await?;
                page.select(&field, value).await?;
                format!("Chose in {name}.")
            }
            (FieldKind::Toggle, _) => {
                let checked = parse_checked(&name, value)?;
                if field.run::<bool>("isChecked", &[]).await? != checked {
                    page.move_and_click(point, Click::default()).await?;
                }
                wanted = Wanted::Checked(checked);
                format!("{name} is {}.", state_word(checked))
            }
            (FieldKind::Text | FieldKind::Other, Entry::Select)
                if element.run("selectWords", &[json!(value)]).await? =>
            {
                return Ok(Entered::unchecked(format!("Selected the text {value:?} in {name}.")));
            }
            (FieldKind::List, _) | (_, Entry::Select) => {
                let option = self.choose_from_list(&page, &element, point, value).await?;
                return Ok(Entered::unchecked(format!("Clicked {option} of {name}.")));
            }
            (_, Entry::Type) => {
                page.fill_by_keys(&field, value).await?;
                format!("Typed into {name}.")
            }
            (kind, _) => {
                let suggests = kind == FieldKind::Search && entry == Entry::InForm;
                if suggests {
                    element.run::<bool>("readyToOpen", &[]).await?;
                }
                // Waiting for the move would cost a frame.
                tokio::try_join!(biased; page.move_to(point), page.fill(&field, value))?;
                if suggests
                    && let Some(option) =
                        self.click_option(&page, &element, value, SUGGESTION_WAIT).await?
                {
                    return Ok(Entered::unchecked(format!("Clicked {option} of {name}.")));
                }
                format!("Filled {name}.")
            }
        };
        Ok(Entered { said, check: Some(Check { page, field, name, wanted }) })
    }

    /// Types at the caret, and replaces nothing but a selection.
    pub async fn type_at_focus(&self, text: &str) -> Result<String> {
        let page = self.page().await?;
        let name = self.focused_name(&page).await?;
        self.context.store.update(|state| state.agent.typing = true);
        page.type_keys(text).await?;
        self.label.lock().subject = name.unwrap_or("the page, where nothing has the focus".into());
        Ok(self.what_was_done())
    }

    /// Names the element that has the focus, if the agent may send keys to its frame.
    async fn focused_name(&self, page: &Page) -> Result<Option<String>> {
        let mut frame = page.main();
        while let Some(focused) = frame.find("porthole.focusedElement()").await? {
            let Some(inner) = focused.content_frame().await? else {
                let naming = "function () { return this.matches('body:read-only') ? null : \
                              porthole.describe(this) }";
                return Ok(focused.call(naming, &[]).await?);
            };
            self.guard.permit(&inner.url()).await?;
            frame = inner;
        }
        Ok(None)
    }

    pub async fn press(&self, target: Option<Target>, key: KeyInput, times: u8) -> Result<String> {
        let label = self.label.lock().clone();
        let mut aside = String::new();
        let page = match target {
            Some(target) => {
                let (page, element) = self.find(&target).await?;
                if !element.run::<bool>("takeFocus", &[]).await? {
                    let name = &self.label.lock().subject;
                    aside =
                        format!(" {name} takes no focus, so the key went to what is around it.");
                }
                page
            }
            None => self.page().await?,
        };
        *self.label.lock() = label;
        self.context.store.update(|state| state.agent.typing = true);
        for _ in 0..times {
            page.press(key.clone()).await?;
        }
        if times > 1 {
            self.label.lock().subject += &format!(" {times} times");
        }
        Ok(self.what_was_done() + &aside)
    }
}

impl Entered {
    fn unchecked(said: String) -> Self {
        Self { said, check: None }
    }
}

impl Check {
    /// What to tell of the field: `said` if that holds, and an error if the value did not take.
    async fn outcome(self, said: String) -> Result<String, String> {
        let Self { page, field, name, wanted } = self;
        let value = match wanted {
            Wanted::Text(value) => value,
            Wanted::Checked(wanted) => {
                page.wait_until_stable(&field.frame).await;
                return match page.unless_leaving(field.run::<bool>("isChecked", &[])).await {
                    Some(checked) if checked != wanted => {
                        Err(format!("{name} is still {} after a click.", state_word(checked)))
                    }
                    _ => Ok(said),
                };
            }
        };
        let arguments = [json!(value)];
        let reading = field.run::<Option<Held>>("readBack", &arguments);
        let Some(Held { likeness, text }) = page.unless_leaving(reading).await.flatten() else {
            return Ok(said);
        };
        let quote = |text: String| format!("{:?}", clip(&page.secrets().hide(&text), MAX_HELD));
        let held = text.map_or("another password".to_owned(), quote);
        match likeness {
            Likeness::Same => Ok(said),
            Likeness::Formatted => Ok(format!("{said} The page changed the text to {held}.")),
            Likeness::Other => Err(format!("{name} did not keep the value. It holds {held}.")),
            Likeness::Nothing => Err(format!(
                "{name} is empty after the input: the page refused the value, or moved it elsewhere."
            )),
        }
    }
}

fn parse_checked(name: &str, value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "checked" => Ok(true),
        "false" | "off" | "no" | "unchecked" => Ok(false),
        _ => Err(BrowserError::invalid(format!("{name} takes no text. Give true or false."))),
    }
}

fn state_word(checked: bool) -> &'static str {
    if checked { "checked" } else { "unchecked" }
}
