//! What the calls to all portals share.

use std::time::Duration;

use ashpd::desktop::ResponseError;
use ashpd::zbus::{self, Connection, fdo};
use ashpd::{Error, PortalError};

use crate::error::Portal;
use crate::{DesktopError, Result};

/// A portal that crashes never answers, and looks like a dialog that is still open.
const DIALOG_TIMEOUT: Duration = Duration::from_secs(120);
/// The first call may have to start the portal.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn connect() -> ashpd::Result<Connection> {
    Ok(zbus::connection::Builder::session()?.method_timeout(CALL_TIMEOUT).build().await?)
}

impl Portal {
    /// Waits for a request that may show the user a dialog.
    pub(super) async fn ask<T>(self, request: impl Future<Output = ashpd::Result<T>>) -> Result<T> {
        let answer = tokio::time::timeout(DIALOG_TIMEOUT, Box::pin(request)).await;
        answer.map_err(|_| DesktopError::PortalUnanswered(self))?.map_err(|it| self.error(it))
    }

    pub(super) fn error(self, error: Error) -> DesktopError {
        match error {
            // A refusal that the desktop remembers comes as `Other`.
            Error::Response(ResponseError::Cancelled | ResponseError::Other)
            | Error::Portal(PortalError::NotAllowed(_) | PortalError::Cancelled(_)) => {
                DesktopError::PortalRefused(self)
            }
            Error::PortalNotFound(_) => DesktopError::NoPortal(self),
            Error::Zbus(error) | Error::Portal(PortalError::ZBus(error)) => {
                match fdo::Error::from(error) {
                    fdo::Error::ServiceUnknown(_)
                    | fdo::Error::UnknownInterface(_)
                    | fdo::Error::UnknownMethod(_) => DesktopError::NoPortal(self),
                    other => DesktopError::PortalFailed(self, other.to_string()),
                }
            }
            other => DesktopError::PortalFailed(self, other.to_string()),
        }
    }
}
