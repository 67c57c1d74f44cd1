//! Masks the secrets of `.env` files in what is stored outside a session's log.

use porthole_protocol::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::LoadedProject;
use crate::{Result, failure};

pub(crate) async fn masked<T: Serialize + DeserializeOwned>(
    project: &LoadedProject,
    value: T,
) -> Result<T> {
    project.workspace.mask().await.apply_to_all(value).map_err(failure(ErrorCode::Internal))
}
