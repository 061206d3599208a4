//! Data sources that find an image or a snapshot by its name, its family or a filter.

use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::Value as Json;

use super::matches;
use crate::model::catalog::data::compute_image::{FAMILY, PROJECT};
use crate::model::catalog::shared::search::{FILTER, MOST_RECENT};
use crate::model::decode::Occasion;
use crate::model::{Diagnostic, Object, Schema};
use crate::resources::address::Address;
use crate::resources::compute::{names, text};
use crate::resources::failure::Result;
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::{look_up, read};

/// How many of a filter's matches an error names.
const SHOWN: usize = 5;

pub struct Searched;

#[async_trait]
impl Handler for Searched {
    async fn look_up(&self, job: &Job, config: &Object) -> Result<Object> {
        let schema = job.schema.like.unwrap_or(job.schema);
        look_up::require_location(schema, schema.path, config)?;
        let collection = Address::of(schema, config).parent();
        let found = match (config.get(FAMILY), config.get(FILTER)) {
            (Some(family), _) => {
                let newest = job.find(&collection.child("family").child(family)).await?;
                Some(newest.ok_or_else(|| empty_family(family, config.text(PROJECT)))?)
            }
            (None, Some(filter)) => Some(choose(schema, config, matches(job, &collection, Some(filter)).await?)?),
            (None, None) => None,
        };
        let state = match found {
            Some(remote) => read::state(&job.for_schema(schema), &remote, config, Occasion::Data).await?,
            None => look_up::by_schema(job, config).await?,
        };
        Ok(state.with(FILTER, config.value(FILTER).clone()).with(MOST_RECENT, config.value(MOST_RECENT).clone()))
    }
}

fn empty_family(family: &str, project: &str) -> Diagnostic {
    Diagnostic::error(format!("The project {project:?} has no current image in the family {family:?}"))
        .at(FAMILY)
        .advice("For a public image, set project to its publisher, such as \"debian-cloud\".")
}

fn choose(schema: &Schema, config: &Object, found: Vec<Json>) -> Result<Json, Diagnostic> {
    if found.len() > 1 && !config.is_on(MOST_RECENT) {
        return Err(Diagnostic::error(format!("The filter matches {} {}s", found.len(), schema.noun))
            .at(FILTER)
            .detail(format!("Among them are {}.", names(found.iter().take(SHOWN).map(|item| text(item, "name")))))
            .advice("Narrow it, or set most_recent = true."));
    }
    // Google's times carry an offset that changes with the season, so they do not sort as text.
    let newest = found.into_iter().max_by_key(|item| text(item, "creationTimestamp").parse::<Timestamp>().ok());
    let none = || Diagnostic::error(format!("The filter matches no {}", schema.noun));
    newest.ok_or_else(|| none().at(FILTER).advice("Check the filter and the project."))
}
