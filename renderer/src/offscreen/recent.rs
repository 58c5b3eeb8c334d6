//! A cache of what the last few frames have used.

use std::collections::HashMap;
use std::hash::Hash;

/// Frames for which an unused entry stays.
const FRAMES_KEPT: u32 = 8;

#[derive(Debug)]
pub(crate) struct Recent<K, V>(HashMap<K, (V, u32)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub(crate) fn get(&mut self, key: &K) -> Option<V> {
        let (value, idle): &mut (V, u32) = self.0.get_mut(key)?;
        *idle = 0;
        Some(value.clone())
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, (value, 0));
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn into_values(self) -> impl Iterator<Item = V> {
        self.0.into_values().map(|(value, _)| value)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.keys()
    }

    /// Ends a frame, and returns what has now been idle for too long.
    pub(crate) fn age(&mut self) -> Vec<V> {
        let stale = self.0.extract_if(|_, (_, idle)| std::mem::replace(idle, *idle + 1) >= FRAMES_KEPT);
        stale.map(|(_, (value, _))| value).collect()
    }
}
