//! Memory that passes from task to task, so that there is only as much as runs at once.

use std::sync::Mutex;

use inkfold_encoding::threads::locked;

#[derive(Debug)]
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    /// Lends `work` a spare, or else a `new` one.
    pub(crate) fn lend<R>(&self, new: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let spare: Option<T> = locked(&self.0).pop();
        let mut spare: T = spare.unwrap_or_else(new);
        let result: R = work(&mut spare);
        locked(&self.0).push(spare);
        result
    }
}
