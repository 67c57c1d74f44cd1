use futures::stream::BoxStream;
use porthole_protocol::request::{ActOnVoice, EnterVoice, ListVoiceDevices, Say, Transcribe};
use porthole_protocol::{Check, ErrorCode, Failure, Handle, SessionId, Update};
use porthole_tool::Registry;

use crate::{Devices, Result};

const REMEDY: &str = "This build has no voice. Close Porthole and run `scripts/start` again, or \
                      install the full package";

macro_rules! refuse {
    ($($request:ty),*) => {$(
        impl Handle<Devices> for $request {
            async fn handle(self, _: &Devices) -> Result<Self::Reply> {
                Err(Failure::new(ErrorCode::Voice, REMEDY))
            }
        }
    )*};
}

refuse!(EnterVoice, ActOnVoice, ListVoiceDevices, Transcribe, Say);

impl Devices {
    pub fn follow_voice(self) -> Result<BoxStream<'static, Update>> {
        Err(Failure::new(ErrorCode::Voice, REMEDY))
    }

    pub(crate) fn offer_voice(&self, _: &SessionId, _: &mut Registry) {}

    pub fn leave_voice(&self) {}
}

pub async fn check_sound() -> Check {
    Check::missing("sound", "There is no voice mode.", REMEDY)
}
