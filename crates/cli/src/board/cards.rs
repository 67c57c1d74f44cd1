//! Listing, writing and moving cards.

use std::io::{self, Read};
use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_engine::board::{BoardPosition, CardEdit};
use porthole_protocol::request::{PutImage, UpdateCard};
use porthole_protocol::{Attachment, Card, CardFields, ColumnRole};
use serde_json::{Value, json};

use super::Boards;
use super::arguments::{FieldFlags, Listed};
use crate::arguments::Format;
use crate::error::{CliError, Result};
use crate::output::{say, say_json};

/// More than the engine takes, so that it is the one to refuse.
const MAX_BODY_BYTES: u64 = 1_000_000;
const MAX_IMAGE_BYTES: u64 = 20_000_000;

impl Boards<'_> {
    pub(super) async fn list(
        mut self,
        words: &[String],
        at: BoardPosition,
        format: Format,
    ) -> Result<()> {
        self.engine.boards.narrow(&mut self.overview, &at, &words.join(" ")).await?;
        if !format.json {
            return say(self.overview.listing());
        }
        let cards = self.overview.cards.iter().map(|card| self.as_json(card));
        say_json(&cards.collect::<Result<Vec<_>>>()?)
    }

    pub(super) fn show(&self, listed: &Listed) -> Result<()> {
        let card = self.card(&listed.id)?;
        if listed.format.json {
            say_json(&self.as_json(card)?)
        } else {
            say(self.overview.details(card))
        }
    }

    pub(super) async fn add(
        &self,
        title: String,
        flags: FieldFlags,
        place: BoardPosition,
    ) -> Result<()> {
        let edit = CardEdit { title: Some(title), ..CardEdit::default() };
        let fields = self.fields(edit, flags, None).await?;
        let (request, role) = self.overview.adding(&place, fields)?;
        let stop = crate::signals::on_stop()?;
        let card = self.engine.call(request).await?;
        say(card.number)?;
        if role == ColumnRole::Running { self.follow(vec![card], &stop).await } else { Ok(()) }
    }

    pub(super) async fn update(
        &self,
        id: &str,
        edit: CardEdit,
        flags: FieldFlags,
        detach: bool,
    ) -> Result<()> {
        let card = self.card(id)?;
        let mut fields = self.fields(edit, flags, Some(card)).await?;
        if detach {
            fields.attachments.get_or_insert_default();
        } else if let Some(added) = &mut fields.attachments {
            added.splice(..0, card.attachments.iter().cloned());
        }
        self.ask(UpdateCard { card: card.id.clone(), fields }).await
    }

    pub(super) async fn move_card(&self, id: &str, place: BoardPosition) -> Result<()> {
        let card = self.card(id)?;
        let (request, role) = self.overview.moving(card, &place)?;
        let starts = role == ColumnRole::Running && card.role != role;
        if starts { self.see_through([request]).await } else { self.ask(request).await }
    }

    /// `own` holds what only one of the commands has a flag for.
    async fn fields(
        &self,
        own: CardEdit,
        mut flags: FieldFlags,
        card: Option<&Card>,
    ) -> Result<CardFields> {
        if flags.body.as_deref() == Some("-") {
            let mut bytes = Vec::new();
            io::stdin().take(MAX_BODY_BYTES).read_to_end(&mut bytes)?;
            flags.body = Some(porthole_text::decode(&bytes).text.into_owned());
        }
        let mut images = Vec::new();
        for path in &flags.images {
            let image = self.engine.call(PutImage { base64: read_image(path)? }).await?;
            images.push(Attachment::Image { image });
        }
        let workspace = flags.workspace.take();
        let edit = CardEdit { title: own.title, project_gate: own.project_gate, ..flags.into() };
        Ok(CardFields {
            attachments: (!images.is_empty()).then_some(images),
            workspace,
            ..edit.fields(card)?
        })
    }

    /// The card as the window gets it, with names and numbers in place of inner ids.
    pub(super) fn as_json(&self, card: &Card) -> Result<Value> {
        let overview = &self.overview;
        let mut listed = serde_json::to_value(card)?;
        listed["id"] = json!(card.reference());
        listed["board"] = json!(overview.board_of(card).map(|board| &board.name));
        listed["column"] = json!(overview.column_name(card));
        listed["lane"] = json!(overview.lane_of(card).map(|lane| &lane.name));
        listed["worktree"] = listed["run"]["worktree"].clone();
        listed["status"] = listed["run"]["status"]["type"].clone();
        Ok(listed)
    }
}

fn read_image(path: &Path) -> Result<String> {
    let cannot =
        |why: String| CliError::Usage(format!("{} cannot be attached: {why}", path.display()));
    let size = std::fs::metadata(path).map_err(|error| cannot(error.to_string()))?.len();
    if size > MAX_IMAGE_BYTES {
        return Err(cannot("it is over 20 MB. Scale it down".to_owned()));
    }
    Ok(BASE64_STANDARD.encode(std::fs::read(path).map_err(|error| cannot(error.to_string()))?))
}
