//! Turns for objects that take one write at a time.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::session::Shared;

#[derive(Default)]
pub struct Queues(Shared<HashMap<String, Arc<Mutex<()>>>>);

impl Queues {
    /// Waits for a turn in each queue. Everybody takes them in the same order, so nobody waits in a circle.
    pub async fn turns(&self, mut names: Vec<String>) -> Vec<OwnedMutexGuard<()>> {
        names.sort();
        names.dedup();
        let mut turns = Vec::new();
        for name in names {
            let queue = self.0.lock().entry(name).or_default().clone();
            turns.push(queue.lock_owned().await);
        }
        turns
    }
}
