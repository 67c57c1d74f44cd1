//! Only Linux has network namespaces, so elsewhere no [`PrivateNetwork`] can be made.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::checkpoints::Recording;
use super::environment::Environment;
use super::processes::Reporter;
use super::sandbox::UncoveredFiles;
use crate::network::Connector;
use crate::{Connection, SandboxLimits};

pub(super) enum PrivateNetwork {}
pub(super) enum Attachment {}
pub(super) enum Interceptor {}

impl PrivateNetwork {
    pub fn create(_: &Path, _: &Environment, _: bool) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn bubblewrap_arguments(&self, _: &SandboxLimits, _: &Path) -> Vec<OsString> {
        match *self {}
    }

    pub fn ports(&self) -> Vec<u16> {
        match *self {}
    }

    pub fn listens_on(&self, _: u16) -> bool {
        match *self {}
    }

    pub fn mirrors(&self, _: u16) -> bool {
        match *self {}
    }

    pub async fn connect(&self, _: u16) -> io::Result<Box<dyn Connection>> {
        match *self {}
    }

    pub fn connector(&self) -> Connector {
        match *self {}
    }
}

impl Attachment {
    pub fn new(
        network: &Arc<PrivateNetwork>,
        _: &mut tokio::process::Command,
        _: &SandboxLimits,
        _: bool,
        _: Reporter,
        _: Option<&Recording>,
        _: UncoveredFiles,
    ) -> io::Result<Self> {
        match **network {}
    }

    pub fn intercept(self) -> io::Result<Interceptor> {
        match self {}
    }
}
