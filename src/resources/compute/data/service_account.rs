//! `google_compute_default_service_account`: Compute Engine names the account, and IAM describes it.

use async_trait::async_trait;

use crate::api::{Request, Service};
use crate::model::Object;
use crate::model::catalog::data::compute_default_service_account::{EMAIL, ID, MEMBER, NAME, PROJECT};
use crate::model::decode::Occasion;
use crate::resources::compute::text;
use crate::resources::failure::Result;
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::look_up;

pub struct DefaultServiceAccount;

#[async_trait]
impl Handler for DefaultServiceAccount {
    async fn look_up(&self, job: &Job, config: &Object) -> Result<Object> {
        look_up::require_location(job.schema, "{project}", config)?;
        let in_project = |service| Request::get(service, "projects").child(config.text(PROJECT));
        let project = job.client.get(in_project(Service::Compute)).await?;
        let account = in_project(Service::Iam).child("serviceAccounts").child(text(&project, "defaultServiceAccount"));
        let state = self.decode(job.schema, &job.client.get(account).await?, config, Occasion::Data);
        let (id, member) = (state.text(NAME).to_owned(), format!("serviceAccount:{}", state.text(EMAIL)));
        Ok(state.with(ID, id).with(MEMBER, member))
    }
}
