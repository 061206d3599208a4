//! `google_compute_network`.

use async_trait::async_trait;

use super::text;
use crate::model::catalog::compute_network::{self as network, calls};
use crate::model::plan::Plan;
use crate::model::schema::Call;
use crate::model::steps::Payload;
use crate::model::{Object, encode, link};
use crate::resources::address::Address;
use crate::resources::failure::{Result, unless_gone};
use crate::resources::handler::{Handler, Ordinary};
use crate::resources::job::Job;

pub struct Network;

#[async_trait]
impl Handler for Network {
    fn adjust(&self, plan: &mut Plan) {
        if plan.planned.is_on(network::DELETE_BGP_ALWAYS_COMPARE_MED)
            && plan.planned.is_on(network::BGP_ALWAYS_COMPARE_MED)
        {
            plan.planned.set(network::BGP_ALWAYS_COMPARE_MED, false);
        }
    }

    async fn create(&self, job: &Job, requested: &Object) -> Result<()> {
        let compares = requested.is_on(network::BGP_ALWAYS_COMPARE_MED).then_some(true);
        Ordinary.create(job, &requested.clone().with(network::BGP_ALWAYS_COMPARE_MED, compares)).await?;
        if !requested.is_on(network::DELETE_DEFAULT_ROUTES_ON_CREATE) {
            return Ok(());
        }
        let own = Address::of(job.schema, requested);
        let routes = own.parent().parent().child("routes");
        let defaults = job.client.list(routes.get().query("filter", r#"destRange = "0.0.0.0/0""#)).await?.items;
        for route in defaults.iter().filter(|route| link::path(text(route, "network")) == own.to_string()) {
            unless_gone(job.write(routes.child(text(route, "name")).delete()).await)?;
        }
        Ok(())
    }

    /// Google wants the routing mode with every change of routing, and in `LEGACY` mode refuses even a `false` for MED.
    fn amend(&self, call: &Call, payload: &mut Payload, target: &Object) {
        let Some(body) = payload.body.as_mut().filter(|_| *call == calls::ROUTING) else { return };
        let compares = target.is_on(network::BGP_ALWAYS_COMPARE_MED).then_some(true);
        encode::put(body, network::BGP_ALWAYS_COMPARE_MED.attribute.api, compares.into());
        encode::put(body, network::ROUTING_MODE.attribute.api, target.get(network::ROUTING_MODE).into());
    }
}
