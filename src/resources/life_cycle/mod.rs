//! Plan, create, read, update, delete and import, the same for every resource.

pub mod create;
pub mod delete;
pub mod import;
pub mod incarnation;
pub mod look_up;
pub mod plan;
pub mod read;
mod unconfirmed;
pub mod update;

use std::sync::Arc;
use std::time::Duration;

use super::job::Job;
use super::session::Session;
use super::{Outcome, registry};
use crate::model::private::Private;
use crate::model::{Diagnostic, Object, Schema, configured, duration};

/// How long a failed write may take to find out what it has left behind.
const LAST_LOOK: Duration = Duration::from_secs(10);

/// The state that a write has reached, and its error if it did not finish.
type Reached = (Option<Object>, Option<Diagnostic>);

pub async fn apply(
    session: Arc<Session>,
    schema: &'static Schema,
    [prior, planned, config]: [Option<Object>; 3],
    private: &[u8],
    module: Option<&str>,
) -> Outcome {
    let (private, passing) = Private::read(private);
    let Some(subject) = planned.as_ref().or(prior.as_ref()) else { return Outcome::default() };
    let (action, default_limit) = match (&prior, &planned) {
        (None, _) => ("create", schema.timeouts.create),
        (_, None) => ("delete", schema.timeouts.delete),
        _ => ("update", schema.timeouts.update),
    };
    let limit =
        subject.lookup(&format!("timeouts.{action}")).as_str().and_then(duration::parse).unwrap_or(default_limit);
    // Nothing of the object that a create replaces applies to the new one.
    let private = if prior.is_some() { private } else { Private::default() };
    let job = match Job::new(session.clone(), schema, private.clone(), module) {
        Ok(job) => job.within(limit),
        Err(error) => return Outcome::new(prior, &private, vec![error]),
    };

    let handler = registry::handler(schema);
    let queues = prior.iter().chain(&planned).flat_map(|object| handler.queues(object)).collect();
    let _turns = job.turns(queues).await;
    session.refresh.forget();

    let mut config = config.unwrap_or_default();
    handler.normalise(&mut config);
    let (state, error) = match (&prior, &planned) {
        (Some(prior), Some(planned)) => update::run(&job, prior, planned, &config).await,
        (Some(prior), None) => delete::run(&job, prior, passing).await,
        (None, _) => create::run(&job, subject, &config).await,
    };

    let mut private = job.private().clone();
    if planned.is_some() {
        let record = configured::record(&schema.block, &config, private.imported);
        // After a failure, a removal has yet to be made.
        private.configured = if error.is_some() { &private.configured | &record } else { record };
    }
    Outcome::new(state, &private, job.take_warnings().into_iter().chain(error).collect())
}
