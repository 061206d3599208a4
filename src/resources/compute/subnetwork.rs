//! `google_compute_subnetwork`.

use async_trait::async_trait;
use serde_json::{Value as Json, json};

use super::{items, log_config};
use crate::model::catalog::compute_subnetwork::{self as subnetwork, SECONDARY_IP_RANGE, calls};
use crate::model::decode::Occasion;
use crate::model::plan::Plan;
use crate::model::schema::{Call, Method};
use crate::model::steps::Payload;
use crate::model::{Object, Schema, Value, changes, encode};
use crate::resources::failure::Result;
use crate::resources::handler::{Handler, Ordinary};
use crate::resources::job::Job;
use crate::resources::life_cycle::update::Update;

const RANGES: &str = "secondaryIpRanges";

pub struct Subnetwork;

#[async_trait]
impl Handler for Subnetwork {
    fn adjust(&self, plan: &mut Plan) {
        let Some(prior) = plan.prior else { return };
        if plan.config.is_on(subnetwork::SEND_SECONDARY_IP_RANGE_IF_EMPTY)
            && plan.config.value(SECONDARY_IP_RANGE).is_blank()
        {
            plan.planned.set(SECONDARY_IP_RANGE, Value::List(Vec::new()));
        }
        let changes = changes::between(&plan.schema.block, prior, &plan.planned);
        if !changes.iter().any(|change| change.is_by(&calls::SECONDARY_RANGES)) {
            plan.planned.set(SECONDARY_IP_RANGE, prior.value(SECONDARY_IP_RANGE).clone());
        }
    }

    fn decode(&self, schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
        log_config::decode(schema, remote, known, occasion)
    }

    /// Google refuses a request that both adds and removes secondary ranges, so those that go are removed first.
    async fn update(&self, job: &Job, update: &mut Update) -> Result<()> {
        if update.steps.contains(&&calls::SECONDARY_RANGES) {
            let wanted = encode::resource(job.schema, &update.requested);
            let stays = |range: &&Json| {
                let is_it =
                    |other: &Json| ["rangeName", "ipCidrRange"].iter().all(|field| other[field] == range[field]);
                items(&wanted, RANGES).iter().any(is_it)
            };
            let removal = |update: &Update, remote: &Json| {
                let kept: Vec<_> = items(remote, RANGES).iter().filter(stays).collect();
                let body = json!({RANGES: kept, "fingerprint": remote["fingerprint"]});
                (kept.len() < items(remote, RANGES).len()).then(|| update.address.call(Method::Patch, "").json(body))
            };
            update.write_from(job, removal).await?;
        }
        Ordinary.update(job, update).await
    }

    fn amend(&self, call: &Call, payload: &mut Payload, target: &Object) {
        if *call == calls::FLOW_LOGS && target.get(subnetwork::LOG_CONFIG).is_none() {
            payload.body.iter_mut().for_each(log_config::switch_off);
        }
    }
}
