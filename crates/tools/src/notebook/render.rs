use porthole_text::ends;
use serde_json::Value;

use super::Notebook;

const OUTPUT_LINES: usize = 40;
const OUTPUT_BYTES: usize = 4000;

impl Notebook<'_> {
    /// Renders each cell under its number, with the text of its outputs.
    pub fn render(&self) -> serde_json::Result<String> {
        let mut parts = Vec::new();
        for (index, cell) in self.cells.iter().enumerate() {
            let cell: Value = serde_json::from_str(cell.get())?;
            parts.push(format!("[cell {index}: {}]", joined(&cell["cell_type"])));
            parts.push(joined(&cell["source"]));
            for output in cell["outputs"].as_array().into_iter().flatten() {
                parts.push(format!("[output of cell {index}]"));
                parts.push(shortened(output_text(output).trim_end()));
            }
        }
        Ok(parts.join("\n"))
    }
}

fn output_text(output: &Value) -> String {
    if output["output_type"] == "error" {
        return format!("{}: {}", joined(&output["ename"]), joined(&output["evalue"]));
    }
    let Some(data) = output["data"].as_object() else { return joined(&output["text"]) };
    let forms = data.iter().map(|(media_type, content)| match media_type.as_str() {
        "text/plain" => joined(content),
        _ => format!("({media_type}, not shown)"),
    });
    forms.collect::<Vec<_>>().join("\n")
}

fn shortened(text: &str) -> String {
    match ends(text, OUTPUT_LINES, OUTPUT_BYTES) {
        Some(ends) => format!("{}\n…\n{}", ends.head.trim_end(), ends.tail),
        None => text.to_owned(),
    }
}

/// Notebooks store text as one string or as a list of lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
