mod attempts;
mod clashes;
mod lifecycle;
mod rules;

use porthole_protocol::{BoardId, Card, CardId, ColumnId, ColumnRole};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases: 500, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn new_card() -> Card {
    Card {
        id: CardId::generate(),
        project: "/shop".into(),
        number: 1,
        board: BoardId::generate(),
        column: ColumnId::generate(),
        role: ColumnRole::Backlog,
        lane: None,
        position: 0.0,
        title: "Sort by price".to_owned(),
        body: String::new(),
        labels: Vec::new(),
        attachments: Vec::new(),
        after: Vec::new(),
        choices: Default::default(),
        scope: Default::default(),
        workspace: None,
        comments: Vec::new(),
        run: Default::default(),
        attempt: None,
        dropped_attempts: Vec::new(),
        created: 0,
        updated: 0,
    }
}
