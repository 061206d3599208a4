//! Data sources that take a `self_link` in place of a name and a location.

use async_trait::async_trait;

use crate::model::catalog::shared::compute::SELF_LINK;
use crate::model::{Diagnostic, Object, Schema, import_id};
use crate::resources::failure::Result;
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::look_up;

/// Holds the resource that the link has to name.
pub struct ByLink(pub &'static Schema);

#[async_trait]
impl Handler for ByLink {
    async fn look_up(&self, job: &Job, config: &Object) -> Result<Object> {
        let mut named = config.clone();
        if let Some(link) = config.get(SELF_LINK) {
            let parts = import_id::parse(self.0, link).map_err(|_| {
                let detail = format!("{link:?} is not a link that ends in {}.", self.0.path);
                Diagnostic::error("Invalid self_link").at(SELF_LINK).detail(detail)
            })?;
            parts.fields().for_each(|(name, part)| named.insert(name, part.clone()));
        }
        look_up::by_schema(job, &named).await
    }
}
