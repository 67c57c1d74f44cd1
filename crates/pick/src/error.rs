use porthole_cdp::CdpError;

pub(crate) type Result<T, E = PickError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum PickError {
    #[error(transparent)]
    Cdp(#[from] CdpError),
    #[error("Nothing is highlighted. Point at something.")]
    NothingHighlighted,
    #[error("That element has left the page. Pick it again.")]
    ElementGone,
    #[error("The page is still empty. Let it load first.")]
    EmptyPage,
    #[error("The pick was interrupted ({0}). Pick again.")]
    Interrupted(#[from] tokio::task::JoinError),
}
