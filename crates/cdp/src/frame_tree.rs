//! The frames of one tab. The owner of the tab passes on the events that change them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::domains::runtime::ExecutionContextId;
use crate::{Frame, Session};

/// Clones share their frames.
#[derive(Clone)]
pub struct FrameTree {
    main_id: Arc<str>,
    main_session: Session,
    frames: Arc<Mutex<HashMap<String, FrameState>>>,
}

pub(crate) struct FrameState {
    session: Session,
    pub parent: Option<String>,
    pub url: String,
    /// The execution context of our isolated world.
    pub world: Option<ExecutionContextId>,
}

impl FrameState {
    fn new(session: &Session, parent: Option<&str>) -> Self {
        let parent = parent.map(str::to_owned);
        Self { session: session.clone(), parent, url: "about:blank".to_owned(), world: None }
    }
}

impl FrameTree {
    pub fn new(main_id: &str, session: &Session) -> Self {
        let frames = HashMap::from([(main_id.to_owned(), FrameState::new(session, None))]);
        Self {
            main_id: main_id.into(),
            main_session: session.clone(),
            frames: Arc::new(Mutex::new(frames)),
        }
    }

    pub fn main(&self) -> Frame {
        Frame::new(self, &self.main_id, &self.main_session)
    }

    pub fn get(&self, id: &str) -> Option<Frame> {
        self.read(id, |frame| Frame::new(self, id, &frame.session))
    }

    pub fn contains(&self, id: &str) -> bool {
        self.frames.lock().contains_key(id)
    }

    /// Every frame, the main one first.
    pub fn all(&self) -> Vec<Frame> {
        let frames = self.frames.lock();
        let mut all: Vec<Frame> =
            frames.iter().map(|(id, frame)| Frame::new(self, id, &frame.session)).collect();
        all.sort_by_key(|frame| (!frame.is_main(), frame.id.clone()));
        all
    }

    pub fn attach(&self, id: &str, parent: &str, session: &Session) {
        let mut frames = self.frames.lock();
        let frame = frames.entry(id.to_owned()).or_insert_with(|| FrameState::new(session, None));
        frame.parent = Some(parent.to_owned());
    }

    pub fn detach(&self, id: &str) {
        self.frames.lock().remove(id);
    }

    /// Notes that a frame has a new document in this session, which may be another process's.
    pub fn commit(&self, id: &str, parent: Option<&str>, session: &Session) {
        let mut frames = self.frames.lock();
        if self.is_main(id) {
            frames.retain(|_, frame| frame.parent.is_none());
        }
        let frame = frames.entry(id.to_owned()).or_insert_with(|| FrameState::new(session, parent));
        frame.session = session.clone();
        frame.world = None;
    }

    pub fn set_url(&self, id: &str, url: &str) {
        if let Some(frame) = self.frames.lock().get_mut(id) {
            url.clone_into(&mut frame.url);
        }
    }

    pub fn set_world(&self, id: &str, session: &Session, world: ExecutionContextId) {
        if let Some(frame) = self.frames.lock().get_mut(id) {
            frame.session = session.clone();
            frame.world = Some(world);
        }
    }

    pub fn clear_worlds(&self, session: &Session) {
        self.move_frames(session, session);
    }

    /// Moves the frames of one session to another, where they have no isolated world yet.
    pub fn move_frames(&self, from: &Session, to: &Session) {
        for frame in self.frames.lock().values_mut().filter(|frame| frame.session == *from) {
            frame.session = to.clone();
            frame.world = None;
        }
    }

    pub(crate) fn is_main(&self, id: &str) -> bool {
        *self.main_id == *id
    }

    pub(crate) fn read<T>(&self, id: &str, read: impl FnOnce(&FrameState) -> T) -> Option<T> {
        self.frames.lock().get(id).map(read)
    }
}
