mod commands;
mod contract;
mod editing;
mod git;
mod notebooks;
mod planning;
mod reading;
mod searching;

use porthole_tool::Registry;
use serde_json::json;

use crate::testing::Project;

impl Project {
    async fn read(&self, name: &str) -> String {
        self.text("read", json!({ "filePath": name })).await
    }

    /// Writes a file, and has the model read it.
    async fn write_and_read(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.write(name, content);
        self.read(name).await
    }
}

#[test]
fn the_tools_in_every_request_stay_small() {
    let mut registry = Registry::default();
    crate::register(&mut registry);
    let names = ["read", "write", "edit", "grep", "glob", "todowrite", "question"];
    let offers = names.map(|name| registry.find(name).unwrap().offer());
    let bytes: usize = offers
        .iter()
        .map(|offer| offer.description.len() + offer.parameters.to_string().len())
        .sum();
    assert!(bytes < 3300, "{bytes} bytes");
}
