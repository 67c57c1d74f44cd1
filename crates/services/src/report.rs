use indexmap::IndexMap;

use crate::{Service, ServiceError};

/// How a start went.
#[derive(Default)]
pub struct Report {
    /// The error of each service that failed to start, by name.
    pub errors: IndexMap<String, ServiceError>,
    /// What else happened, such as a restart.
    pub notes: Vec<String>,
}

impl Report {
    pub fn is_unconfirmed(&self, service: &Service) -> bool {
        matches!(self.errors.get(&service.name), Some(ServiceError::Unconfirmed(_)))
    }

    /// The notes and the errors, for the user or a model.
    pub fn lines(&self) -> Vec<String> {
        let is_told_by_another = |error: &&ServiceError| {
            let caused = |it: &ServiceError| matches!(it, ServiceError::Blocked { cause, .. } if **cause == **error);
            self.errors.values().any(caused)
        };
        let errors = self.errors.values().filter(|error| !is_told_by_another(error));
        let mut lines = self.notes.clone();
        for error in errors.map(ToString::to_string) {
            if !lines.contains(&error) {
                lines.push(error);
            }
        }
        lines
    }
}
