//! The commands under `porthole board`. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use porthole_engine::board::{BoardPosition, CardEdit};
use porthole_protocol::{DiffPlace, LineComment};

use crate::arguments::Format;

#[derive(Args)]
pub struct BoardArguments {
    #[command(subcommand)]
    pub command: Board,
    /// Trust the settings in this project's files, for this command alone
    #[arg(long, global = true)]
    pub trust: bool,
}

#[derive(Subcommand)]
pub enum Board {
    /// List the cards, or those that hold all these words
    #[command(visible_alias = "search")]
    List {
        words: Vec<String>,
        #[command(flatten)]
        place: PositionFlags,
        #[command(flatten)]
        format: Format,
    },
    /// Print a card with its evidence and comments
    Show(Listed),
    /// Add a card, and print its id
    Add {
        title: String,
        #[command(flatten)]
        fields: Box<FieldFlags>,
        #[command(flatten)]
        place: PositionFlags,
    },
    /// Change a card. A list replaces the card's; an empty value, or a budget of 0, clears
    Update {
        id: String,
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        fields: Box<FieldFlags>,
        /// Go back to the project's gate
        #[arg(long, conflicts_with = "gate")]
        project_gate: bool,
        /// Remove its attachments
        #[arg(long)]
        detach: bool,
    },
    /// Move a card. Into a running column, it runs
    Move {
        id: String,
        /// The column, by its name or its role
        #[arg(value_name = "COLUMN", conflicts_with = "column")]
        to: Option<String>,
        #[command(flatten)]
        place: PositionFlags,
        /// Put it above this card
        #[arg(long, value_name = "ID")]
        before: Option<String>,
    },
    /// Comment on a card
    Comment { id: String, text: String },
    /// Delete a card that has no unmerged work
    Delete { id: String },
    /// Run cards side by side, and return when they have stopped
    Run {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Stop a card, and keep its work
    Stop { id: String },
    /// Ask for changes, and run the card again
    SendBack {
        id: String,
        #[arg(required_unless_present = "lines")]
        text: Option<String>,
        /// A remark on one line; may be repeated
        #[arg(long = "line", value_name = "PATH:LINE:TEXT", value_parser = line_comment)]
        lines: Vec<LineComment>,
    },
    /// Print what a card has changed
    Diff(Listed),
    /// Run a card's own dev server until Ctrl-C, and print its URL
    Preview { id: String },
    /// Merge a card into its target branch, after running its gate again
    Merge {
        id: String,
        /// Merge it even though its gate fails
        #[arg(long = "override")]
        override_gate: bool,
    },
    /// Hand a card's conflict to its agent
    Resolve { id: String },
    /// Push a card's branch, and open a pull request with gh
    #[command(visible_alias = "pr")]
    PullRequest { id: String },
    /// Throw a card's worktree and branch away
    Discard { id: String },
    /// Run a card several times with different models or agents, and keep the best
    #[command(subcommand)]
    Attempts(Attempts),
    /// Merge all cards in review in a scratch worktree and run their gates. Your branch stays as it is
    Rehearse {
        /// Only this board's cards
        #[arg(long, value_name = "NAME")]
        board: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List, add, rename and delete boards
    #[command(subcommand)]
    Boards(Boards),
    /// Add, rename, move and delete a board's columns
    Columns(Layout),
    /// Add, rename, move and delete a board's lanes
    Lanes(Layout),
}

#[derive(Subcommand)]
pub enum Attempts {
    /// Start two to four attempts, and return when they have stopped. Other commands take an
    /// attempt in place of a card, as in `porthole board diff 12b`
    Start {
        id: String,
        /// PROVIDER/MODEL, AGENT, AGENT@PROVIDER/MODEL, or default for the card's own
        #[arg(value_name = "WORKER", required = true)]
        workers: Vec<String>,
    },
    /// List a card's attempts with their changes, checks, cost and time
    List(Listed),
    /// Make one attempt the card's work, and remove the others
    Keep {
        /// Such as 12b
        attempt: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Listed {
    pub id: String,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct PositionFlags {
    /// The board, where the project has several
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// The column
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The lane
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
}

#[derive(Args)]
pub struct FieldFlags {
    /// What its agent needs to know, in Markdown. With -, it is read from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// A command that has to pass, in place of the project's gate
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
    /// A card that has to be done first; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    after: Option<Vec<String>>,
    /// A label; may be repeated
    #[arg(long = "label", value_name = "NAME")]
    labels: Option<Vec<String>>,
    /// Attach an image; may be repeated
    #[arg(long = "image", value_name = "PATH")]
    pub images: Vec<PathBuf>,
    /// The agent, in place of the default one
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The model, in place of the configured one
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// The loop that works it
    #[arg(long, value_name = "NAME")]
    r#loop: Option<String>,
    /// Where it runs: a name from "workspaces" in the config, local or default
    #[arg(long, value_name = "NAME")]
    pub workspace: Option<String>,
    /// Stop after this many replies of the model
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Stop once this much is spent, where the model's price is known
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// It may edit only this path or pattern; may be repeated
    #[arg(long, value_name = "PATH")]
    files: Option<Vec<String>>,
    /// It reads this first; may be repeated
    #[arg(long, value_name = "PATH")]
    context: Option<Vec<String>>,
    /// It may never edit this path or pattern; may be repeated
    #[arg(long, value_name = "PATH")]
    read_only: Option<Vec<String>>,
}

#[derive(Subcommand)]
pub enum Boards {
    /// List the boards with their columns and lanes
    List(Format),
    /// Add a board
    Add { name: String },
    /// Give a board another name
    Rename { name: String, new_name: String },
    /// Spread a board's cards over these workspaces. With none, they run where the chats do
    Spread {
        #[arg(value_name = "WORKSPACE")]
        workspaces: Vec<String>,
        /// The board, in place of the first
        #[arg(long, value_name = "NAME")]
        board: Option<String>,
    },
    /// Delete a board whose cards are all done
    Delete { name: String },
}

#[derive(Args)]
pub struct Layout {
    #[command(subcommand)]
    pub command: LayoutCommand,
    /// The board, in place of the first
    #[arg(long, value_name = "NAME", global = true)]
    pub board: Option<String>,
}

#[derive(Subcommand)]
pub enum LayoutCommand {
    /// Add one, last or before another
    Add {
        name: String,
        /// What a column does to its cards
        #[arg(long, ignore_case = true, value_parser = ["backlog", "running", "review", "done"])]
        role: Option<String>,
        #[arg(long, value_name = "NAME")]
        before: Option<String>,
    },
    /// Give one another name
    Rename { name: String, new_name: String },
    /// Put one last, or before another
    Move {
        name: String,
        #[arg(long, value_name = "NAME")]
        before: Option<String>,
    },
    /// Delete one. Its cards stay on the board
    Delete { name: String },
}

impl From<PositionFlags> for BoardPosition {
    fn from(PositionFlags { board, column, lane }: PositionFlags) -> Self {
        Self { board, column, lane, before: None }
    }
}

impl From<FieldFlags> for CardEdit {
    fn from(flags: FieldFlags) -> Self {
        Self {
            body: flags.body,
            labels: flags.labels,
            after: flags.after,
            agent: flags.agent,
            model: flags.model,
            r#loop: flags.r#loop,
            gate: flags.gate,
            max_steps: flags.max_steps,
            max_cost: flags.max_cost,
            files: flags.files,
            context: flags.context,
            read_only: flags.read_only,
            ..Self::default()
        }
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    if text == "0" { Ok(0.0) } else { crate::arguments::dollars(text) }
}

fn line_comment(written: &str) -> Result<LineComment, &'static str> {
    let parse = || {
        let (path, rest) = written.split_once(':')?;
        let (line, text) = rest.split_once(':')?;
        let place = DiffPlace { path: path.to_owned(), line: line.parse().ok()?, removed: false };
        Some(LineComment { place, text: text.trim().to_owned() })
    };
    parse().ok_or("write it as \"src/cart.ts:12: Round this down\"")
}
