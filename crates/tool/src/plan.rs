use porthole_protocol::{Access, Label, View};

/// What a call would do, worked out before anything is asked or changed.
pub struct Plan<Prepared> {
    pub prepared: Prepared,
    pub label: Label,
    /// Files under `Write` and `Command` accesses are checkpointed around the run.
    pub accesses: Vec<Access>,
    /// Shown in the approval, and while the call runs.
    pub preview: Option<View>,
    /// The call changes nothing, so it may run in parallel with other such calls.
    pub overlaps: bool,
    /// The call is meant to be repeated, as when it waits on a job, so it is never a `doom_loop`.
    pub waits: bool,
    /// Another program does the work and may write any file, so the project is checkpointed.
    pub is_opaque: bool,
}

impl<Prepared> Plan<Prepared> {
    pub fn new(prepared: Prepared, label: Label) -> Self {
        Self {
            prepared,
            label,
            accesses: Vec::new(),
            preview: None,
            overlaps: false,
            waits: false,
            is_opaque: false,
        }
    }

    pub fn needs(mut self, access: Access) -> Self {
        self.accesses.push(access);
        self
    }

    pub fn preview(mut self, view: View) -> Self {
        self.preview = Some(view);
        self
    }

    pub fn overlapping(mut self) -> Self {
        self.overlaps = true;
        self
    }

    pub fn waiting(mut self) -> Self {
        self.waits = true;
        self
    }

    pub fn opaque(mut self) -> Self {
        self.is_opaque = true;
        self
    }

    pub fn map<Other>(self, map: impl FnOnce(Prepared) -> Other) -> Plan<Other> {
        let Self { prepared, label, accesses, preview, overlaps, waits, is_opaque } = self;
        Plan { prepared: map(prepared), label, accesses, preview, overlaps, waits, is_opaque }
    }
}
