//! Data sources that show a whole collection: zones, regions and machine types.

use async_trait::async_trait;
use serde_json::json;

use super::matches;
use crate::model::catalog::data::compute_machine_types::FILTER;
use crate::model::catalog::data::compute_zones::{REGION, STATUS};
use crate::model::decode::Occasion;
use crate::model::{Object, link};
use crate::resources::address::Address;
use crate::resources::compute::text;
use crate::resources::failure::Result;
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::{look_up, read};

pub struct Listed;

#[async_trait]
impl Handler for Listed {
    async fn look_up(&self, job: &Job, config: &Object) -> Result<Object> {
        look_up::require_location(job.schema, job.schema.id, config)?;
        let mut items = matches(job, &Address::of(job.schema, config), config.get(FILTER)).await?;
        for (field, wanted) in [("region", config.get(REGION)), ("status", config.get(STATUS))] {
            items.retain(|item| wanted.is_none_or(|wanted| link::same(text(item, field), wanted)));
        }
        items.sort_by(|one, other| text(one, "name").cmp(text(other, "name")));
        read::state(job, &json!({"items": items}), config, Occasion::Data).await
    }
}
