//! What a board holds, and what it refuses. No card runs here.

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use porthole_engine::Engine;
use porthole_protocol::request::*;
use porthole_protocol::*;

use crate::desk::*;

/// A desk with its project's first board.
pub struct Planner {
    pub desk: Desk,
    pub board: Board,
}

impl Planner {
    pub async fn new(desk: Desk) -> Self {
        let project = desk.fixture.project().to_owned();
        let board = desk.engine.call(ListBoards { project }).await.unwrap().boards.remove(0);
        Self { desk, board }
    }

    pub fn adding(&self, fields: CardFields) -> AddCard {
        AddCard { project: self.board.project.clone(), column: None, lane: None, fields }
    }

    pub async fn add(&self, fields: CardFields) -> Card {
        self.desk.engine.call(self.adding(fields)).await.unwrap()
    }

    pub async fn cards(&self) -> Vec<Card> {
        let project = self.board.project.clone();
        self.desk.engine.call(ListBoards { project }).await.unwrap().cards
    }

    async fn titles(&self) -> String {
        self.cards().await.iter().map(|card| card.title.as_str()).collect()
    }

    fn moving(&self, card: &Card, role: ColumnRole, before: Option<&Card>) -> MoveCard {
        let column = self.board.first_column(role).unwrap().id.clone();
        MoveCard {
            card: card.id.clone(),
            column,
            lane: None,
            before: before.map(|it| it.id.clone()),
        }
    }

    async fn edit(&self, edit: BoardEdit) -> Result<Board, Failure> {
        self.desk.engine.call(EditBoard { board: self.board.id.clone(), edit }).await
    }

    async fn follow(&self, engine: &Engine) -> BoxStream<'static, Update> {
        engine.subscribe(Topic::Board { project: self.board.project.clone() }, 0).await.unwrap()
    }
}

async fn planner() -> Planner {
    Planner::new(Desk::new([]).await).await
}

pub fn titled(title: &str) -> CardFields {
    CardFields { title: Some(title.to_owned()), ..CardFields::default() }
}

fn after(title: &str, numbers: &[CardNumber]) -> CardFields {
    CardFields { after: Some(numbers.to_vec()), ..titled(title) }
}

async fn next_change(updates: &mut BoxStream<'static, Update>) -> BoardUpdate {
    match next_of(updates).await {
        Update::Board { update } => update,
        other => panic!("a board gave {other:?}"),
    }
}

#[tokio::test]
async fn cards_keep_their_order_however_often_one_gap_is_split() {
    let planner = planner().await;
    let mut cards = Vec::new();
    for title in ["a", "b", "c", "d"] {
        cards.push(planner.add(titled(title)).await);
    }
    let [a, b, c, d] = cards.as_slice() else { unreachable!() };
    let engine = &planner.desk.engine;
    for _ in 0..40 {
        engine.call(planner.moving(d, ColumnRole::Backlog, Some(b))).await.unwrap();
        engine.call(planner.moving(c, ColumnRole::Backlog, Some(d))).await.unwrap();
        assert_eq!(planner.titles().await, "acdb");
        engine.call(planner.moving(c, ColumnRole::Backlog, Some(b))).await.unwrap();
        assert_eq!(planner.titles().await, "adcb");
    }
    engine.call(planner.moving(b, ColumnRole::Backlog, Some(a))).await.unwrap();
    engine.call(planner.moving(a, ColumnRole::Backlog, None)).await.unwrap();
    assert_eq!(planner.titles().await, "bdca");
}

#[tokio::test]
async fn a_cycle_is_named_and_refused() {
    let planner = planner().await;
    let first = planner.add(titled("a")).await;
    planner.add(after("b", &[1])).await;
    planner.add(after("c", &[2])).await;
    for (number, fault) in [(3, "#1 after #3 after #2 after #1"), (1, "#1 after #1"), (9, "#9")] {
        let update = UpdateCard { card: first.id.clone(), fields: after("changed", &[number]) };
        assert_has(&planner.desk.engine.call(update).await.unwrap_err().message, fault);
    }
    assert_eq!(planner.cards().await[0], first);
}

#[tokio::test]
async fn a_card_that_is_waited_for_stays_and_no_number_is_used_twice() {
    let planner = planner().await;
    let first = planner.add(titled("a")).await;
    let second = planner.add(after("b", &[1])).await;
    let delete = |card: &Card| planner.desk.engine.call(DeleteCard { card: card.id.clone() });
    assert_has(&delete(&first).await.unwrap_err().message, "#2 comes after #1");

    delete(&second).await.unwrap();
    delete(&first).await.unwrap();
    assert_eq!(delete(&first).await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(planner.add(titled("c")).await.number, 3);
}

#[tokio::test]
async fn no_move_makes_a_card_done_or_ready_for_review() {
    let planner = planner().await;
    let card = planner.add(titled("a")).await;
    for role in [ColumnRole::Done, ColumnRole::Review] {
        let moving = planner.moving(&card, role, None);
        let adding = AddCard { column: Some(moving.column.clone()), ..planner.adding(titled("b")) };
        assert_eq!(planner.desk.engine.call(moving).await.unwrap_err().code, ErrorCode::BadRequest);
        assert_eq!(planner.desk.engine.call(adding).await.unwrap_err().code, ErrorCode::BadRequest);
    }
    assert_eq!(planner.cards().await, [card]);
}

#[tokio::test]
async fn what_is_typed_is_tidied() {
    let planner = planner().await;
    let absolute = planner.board.project.join("docs").display().to_string();
    let files = vec!["./src/".to_owned(), " ".to_owned(), absolute];
    let card = planner
        .add(CardFields {
            body: Some("One\r\nTwo\r\n".to_owned()),
            labels: Some([" Café", "CAFÉ", "", "ui"].map(str::to_owned).to_vec()),
            scope: Some(CardScope { files, ..CardScope::default() }),
            ..titled("  Gift\r\nwrap ")
        })
        .await;
    assert_eq!((card.title.as_str(), card.body.as_str()), ("Gift wrap", "One\nTwo"));
    assert_eq!([card.labels, card.scope.files], [["Café", "ui"], ["src", "docs"]]);
}

#[tokio::test]
async fn bad_fields_are_refused_with_their_cause() {
    let planner = planner().await;
    let choosing = |choices| CardFields { choices: Some(choices), ..titled("a") };
    let outside = CardScope { files: vec!["src/../..".to_owned()], ..CardScope::default() };
    let cases = [
        (CardFields::default(), "title is empty"),
        (titled(&"é".repeat(201)), "over 200 characters"),
        (CardFields { body: Some("x".repeat(100_001)), ..titled("a") }, "body is over"),
        (CardFields { scope: Some(outside), ..titled("a") }, "not in the project"),
        (choosing(TurnOptions { max_cost: Some(-1.0), ..TurnOptions::default() }), "above zero"),
        (
            choosing(TurnOptions { agent: Some("heron".into()), ..TurnOptions::default() }),
            "no agent",
        ),
    ];
    for (fields, cause) in cases {
        let refused = planner.desk.engine.call(planner.adding(fields)).await;
        assert_has(&refused.unwrap_err().message, cause);
    }
    assert_eq!(planner.cards().await, []);
}

#[tokio::test]
async fn search_finds_every_word_anywhere_on_a_card() {
    let planner = planner().await;
    let engine = &planner.desk.engine;
    let tea = planner.add(CardFields { labels: Some(vec!["shop".into()]), ..titled("Thé") }).await;
    let cup = planner.add(titled("Shop cups")).await;
    engine.call(CommentOnCard { card: tea.id.clone(), text: "100% green".into() }).await.unwrap();

    let search = |query: &str| {
        engine.call(SearchCards { project: planner.board.project.clone(), query: query.into() })
    };
    assert_eq!(search("shop").await.unwrap(), [tea.id.clone(), cup.id.clone()]);
    assert_eq!(search("THÉ 100% shop").await.unwrap(), [tea.id]);
    assert_eq!(search("#2").await.unwrap(), [cup.id]);
    assert_eq!(search("cups green").await.unwrap(), []);
}

#[tokio::test]
async fn deleting_a_column_a_lane_or_a_board_loses_no_card() {
    let planner = planner().await;
    let (engine, backlog) = (&planner.desk.engine, planner.board.columns[0].id.clone());
    let before = Some(backlog.clone());
    let ideas = BoardEdit::AddColumn { name: "Ideas".into(), role: ColumnRole::Backlog, before };
    planner.edit(ideas.clone()).await.unwrap();
    assert_has(&planner.edit(ideas).await.unwrap_err().message, "already");
    let board = planner.edit(BoardEdit::AddLane { name: "UI".into(), before: None }).await.unwrap();
    let (ideas, lane) = (board.columns[0].id.clone(), board.lanes[0].id.clone());
    let adding = AddCard { lane: Some(lane.clone()), ..planner.adding(titled("a")) };
    assert_eq!(engine.call(adding).await.unwrap().column, ideas);

    planner.edit(BoardEdit::DeleteColumn { column: ideas }).await.unwrap();
    planner.edit(BoardEdit::DeleteLane { lane }).await.unwrap();
    let last = planner.edit(BoardEdit::DeleteColumn { column: backlog.clone() }).await;
    assert_has(&last.unwrap_err().message, "only backlog column");
    engine.call(AddBoard { project: board.project, name: "Later".into() }).await.unwrap();
    assert_has(&engine.call(DeleteBoard { board: board.id }).await.unwrap_err().message, "#1");

    let card = planner.cards().await.remove(0);
    assert_eq!((card.column, card.lane), (backlog, None));
}

#[tokio::test]
async fn on_a_board_of_a_thousand_cards_a_move_sends_one() {
    let planner = planner().await;
    for number in 1..=1000 {
        planner.add(titled(&format!("Card {number}"))).await;
    }
    let mut updates = planner.follow(&planner.desk.engine).await;
    let whole = next_change(&mut updates).await;
    assert_eq!((whole.whole, whole.cards.len(), whole.parallel), (true, 1000, 3));

    let moving = planner.moving(&whole.cards[999], ColumnRole::Backlog, Some(&whole.cards[1]));
    let moved = planner.desk.engine.call(moving).await.unwrap();
    let update = next_change(&mut updates).await;
    assert_eq!((update.whole, update.cards), (false, vec![moved]));
}

#[tokio::test]
async fn a_second_engine_sees_each_change_and_overwrites_none() {
    let planner = planner().await;
    let (engine, other) = (&planner.desk.engine, start_engine(&planner.desk.fixture, true).await);
    let mut updates = planner.follow(&other).await;
    next_change(&mut updates).await;
    let card = planner.add(titled("a")).await;
    assert_eq!(next_change(&mut updates).await.cards, std::slice::from_ref(&card));

    let comment = CommentOnCard { card: card.id.clone(), text: "Yes".into() };
    let both = [engine, &other].repeat(10).into_iter().map(|one| one.call(comment.clone()));
    futures::future::try_join_all(both).await.unwrap();
    assert_eq!(next_change(&mut updates).await.cards[0].comments.len(), 20);

    engine.call(DeleteCard { card: card.id.clone() }).await.unwrap();
    assert_eq!(next_change(&mut updates).await.removed, [card.id]);
    planner.edit(BoardEdit::Rename { name: "Winter".into() }).await.unwrap();
    assert_eq!(next_change(&mut updates).await.boards[0].name, "Winter");
}

#[tokio::test]
async fn a_watcher_that_stops_reading_holds_nobody_up() {
    let planner = planner().await;
    let mut updates = planner.follow(&planner.desk.engine).await;
    next_change(&mut updates).await;
    let first = planner.add(titled("a")).await;
    // One poll takes it as far as its query for the change.
    assert!(updates.next().now_or_never().is_none());

    planner.add(titled("b")).await;
    assert_eq!(next_change(&mut updates).await.cards[0], first);
}

#[tokio::test]
async fn a_picture_is_kept_while_a_session_or_a_card_has_it() {
    const DOT: &str = "R0lGODlhAQABAIAAAP///wAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==";
    let mut planner = planner().await;
    let engine = planner.desk.engine.clone();
    let image = engine.call(PutImage { base64: DOT.to_owned() }).await.unwrap();
    let attachments = vec![Attachment::Image { image: image.clone() }];
    let mut request = planner.desk.request("Look");
    request.prompt.attachments.clone_from(&attachments);
    planner.desk.submit(request).await;
    planner.desk.outcome().await;
    let card = planner.add(CardFields { attachments: Some(attachments), ..titled("a") }).await;

    engine.call(DeleteSession { session: planner.desk.session() }).await.unwrap();
    engine.call(GetBlob { blob: image.blob.clone() }).await.unwrap();
    engine.call(DeleteCard { card: card.id }).await.unwrap();
    assert_eq!(
        engine.call(GetBlob { blob: image.blob }).await.unwrap_err().code,
        ErrorCode::NotFound
    );
}
