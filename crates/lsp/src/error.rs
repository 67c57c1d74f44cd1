use porthole_tool::ToolError;

#[derive(Debug, thiserror::Error)]
pub enum LspError {
    #[error("No language server is known for {0}. Use grep and edit.")]
    UnknownLanguage(String),
    #[error("{0} is not installed. Ask the user to put it on the PATH, or use grep and edit.")]
    NotInstalled(&'static str),
    #[error("{program} has ended, and starts again at the next call.{stderr_tail}")]
    Ended { program: &'static str, stderr_tail: String },
    #[error("{program} sent a response that is not valid LSP ({source}). Use grep and edit.")]
    BadResponse { program: &'static str, source: serde_json::Error },
    #[error("{0} did not answer in time. It may still be reading the project: try again.")]
    TooSlow(&'static str),
    #[error("{program} refused: {message}")]
    Refused { program: &'static str, message: String },
    #[error("{symbol:?} is not in {file}. Give a file that uses it, or a line and a column.")]
    NoSymbol { symbol: String, file: String },
    #[error("This action needs {0}.")]
    Missing(&'static str),
    #[error("The language server asks for an edit that cannot be made: {0}. Use edit.")]
    BadEdit(String),
}

impl From<LspError> for ToolError {
    fn from(error: LspError) -> Self {
        Self::failed(error)
    }
}
