//! How renderers recognize what they already hold.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

/// Tells one state of a scene from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    identity: u64,
    edits: u64,
}

/// Refers to a scene without keeping it.
#[derive(Clone, Debug, Default)]
pub struct Watch(Weak<u64>);

impl Watch {
    /// Whether the scene was reset or dropped, so that what is kept for it can go.
    pub fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for Watch {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// A number that no other scene has, not even a clone.
#[derive(Debug)]
pub(crate) struct Identity(Arc<u64>);

impl Identity {
    pub(crate) fn number(&self) -> u64 {
        *self.0
    }

    pub(crate) fn stamp(&self, edits: u64) -> Stamp {
        Stamp { identity: *self.0, edits }
    }

    pub(crate) fn watch(&self) -> Watch {
        Watch(Arc::downgrade(&self.0))
    }
}

impl Default for Identity {
    fn default() -> Self {
        Self(Arc::new(fresh_numbers(1)))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The first of `count` numbers that nothing else gets.
pub(crate) fn fresh_numbers(count: u64) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count, Ordering::Relaxed)
}
