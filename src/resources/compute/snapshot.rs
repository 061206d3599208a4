//! `google_compute_snapshot`.

use serde_json::Value as Json;

use crate::model::catalog::compute_snapshot::{SOURCE_DISK, ZONE};
use crate::model::decode::Occasion;
use crate::model::{Object, Schema, link};
use crate::resources::handler::{Handler, Ordinary};

pub struct Snapshot;

impl Handler for Snapshot {
    /// Without its disk's zone, an imported snapshot would be replaced for a configuration that gives one.
    fn decode(&self, schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
        let mut state = Ordinary.decode(schema, remote, known, occasion);
        if occasion == Occasion::Import {
            state.set(ZONE, link::part(state.text(SOURCE_DISK), "zones").map(str::to_owned));
        }
        state
    }
}
