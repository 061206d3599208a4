//! `google_compute_snapshot` and `google_compute_image`, which are global while their source disk is in a zone.

use async_trait::async_trait;
use serde_json::Value as Json;

use crate::model::catalog::compute_snapshot::{self as snapshot, SOURCE_DISK, SOURCE_INSTANT_SNAPSHOT, ZONE};
use crate::model::decode::Occasion;
use crate::model::{Object, Schema, defaults, link};
use crate::resources::failure::Result;
use crate::resources::handler::{Handler, Ordinary};
use crate::resources::job::Job;

pub struct Backup;

#[async_trait]
impl Handler for Backup {
    /// Without its zone, an imported snapshot would be replaced for a configuration that gives one.
    fn decode(&self, schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
        let mut state = Ordinary.decode(schema, remote, known, occasion);
        if schema.is(&snapshot::SCHEMA) && occasion == Occasion::Import {
            state.set(ZONE, link::part(state.text(SOURCE_DISK), "zones").map(str::to_owned));
        }
        state
    }

    async fn create(&self, job: &Job, requested: &Object) -> Result<()> {
        let zone = requested.get(ZONE).or(job.session.defaults.zone.as_str());
        let mut sources = [SOURCE_DISK, SOURCE_INSTANT_SNAPSHOT].into_iter().filter_map(|source| requested.get(source));
        if zone.is_none() && sources.any(|source| !source.contains('/')) {
            return Err(defaults::missing(ZONE.into())
                .advice("Or give the source's link in place of its name.")
                .into());
        }
        Ordinary.create(job, &requested.clone().with(ZONE, zone)).await
    }
}
