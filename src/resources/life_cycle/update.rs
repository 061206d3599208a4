//! Update. Each call starts from the object as it is now, and a failure saves what is true.

use serde_json::Value as Json;

use super::{LAST_LOOK, Reached, incarnation, read, unconfirmed};
use crate::api::{self, Request};
use crate::model::changes::{self, Change};
use crate::model::decode::Occasion;
use crate::model::schema::{Body, Call};
use crate::model::steps::{self, Payload};
use crate::model::{Object, Schema, configured};
use crate::resources::address::Address;
use crate::resources::failure::Result;
use crate::resources::job::Job;
use crate::resources::registry;

/// How often a write is built anew because somebody else changed the object first.
const STALE_ROUNDS: u32 = 10;

pub struct Update {
    pub address: Address,
    pub prior: Object,
    /// Still unknown where the service is to choose.
    pub planned: Object,
    /// What to write; see [`configured::requested`].
    pub requested: Object,
    pub changes: Vec<Change>,
    pub steps: Vec<&'static Call>,
    done: Vec<&'static Call>,
    remote: Option<Json>,
}

pub async fn run(job: &Job, prior: &Object, planned: &Object, config: &Object) -> Reached {
    if let Err(refusal) = unconfirmed::check(job, prior) {
        return (Some(prior.clone()), Some(refusal));
    }
    let requested = configured::requested(&job.schema.block, prior, planned, config, &job.private());
    let mut update = Update::new(job.schema, prior.clone(), planned.clone(), requested);
    if update.steps.is_empty() && !planned.has_unknown() {
        return (Some(planned.clone()), None);
    }
    let updated = match registry::handler(job.schema).update(job, &mut update).await {
        Ok(()) => read::after_write(job, planned).await,
        Err(failure) => Err(failure),
    };
    match updated {
        Ok(state) => (Some(state), None),
        Err(failure) => {
            (Some(update.reached(job).await), Some(failure.into_diagnostic("update", job.schema, &update.requested)))
        }
    }
}

impl Update {
    pub fn new(schema: &Schema, prior: Object, planned: Object, requested: Object) -> Self {
        let changes = changes::between(&schema.block, &prior, &requested);
        let (address, steps) = (Address::of(schema, &requested), steps::calls(schema, &changes));
        Self { address, prior, planned, requested, changes, steps, done: Vec::new(), remote: None }
    }

    /// The object as it has been since our last write.
    pub async fn remote(&mut self, job: &Job) -> Result<Json> {
        if let Some(remote) = &self.remote {
            return Ok(remote.clone());
        }
        let remote = registry::handler(job.schema).fetch(job, &self.requested).await?;
        let remote = remote.ok_or_else(|| read::vanished(job.schema, &self.requested))?;
        incarnation::check(job, &self.prior, &remote)?;
        Ok(self.remote.insert(remote).clone())
    }

    /// For a handler that has changed the object by other means than [`Update::write`].
    pub fn forget_remote(&mut self) {
        self.remote = None;
    }

    /// Makes a write that changes the object.
    pub async fn write(&mut self, job: &Job, request: Request) -> Result<()> {
        self.remote = None;
        job.write(request).await
    }

    /// Makes the write that `build` derives from the object, if any, and builds it anew while it proves stale.
    pub async fn write_from(
        &mut self,
        job: &Job,
        build: impl Fn(&Self, &Json) -> Option<Request> + Send,
    ) -> Result<()> {
        let mut round = 0;
        loop {
            let remote = self.remote(job).await?;
            let Some(request) = build(self, &remote) else { return Ok(()) };
            match self.write(job, request).await {
                Err(failure) if failure.is(api::Error::is_stale) && round < STALE_ROUNDS => job.pause(round).await,
                outcome => return outcome,
            }
            round += 1;
        }
    }

    /// Makes one step, by the handler if the schema says so.
    pub async fn run(&mut self, job: &Job, call: &'static Call) -> Result<()> {
        if call.body == Body::Handler {
            registry::handler(job.schema).step(job, self, call).await?;
            self.remote = None;
        } else {
            self.send(job, call).await?;
        }
        self.done.push(call);
        Ok(())
    }

    /// Makes a call as its schema describes it.
    pub async fn send(&mut self, job: &Job, call: &'static Call) -> Result<()> {
        self.write_from(job, |update, remote| {
            let Payload { query, body } = update.payload(job.schema, call, remote)?;
            let request = update.address.call(call.method, call.verb);
            let request = query.into_iter().fold(request, |request, (key, value)| request.query(key, value));
            let request = body.into_iter().fold(request, Request::json);
            Some(if call.request_id { request } else { request.without_request_id() })
        })
        .await
    }

    /// What `call` would send to the object as `remote` shows it; `None` if there is nothing left to change.
    pub fn payload(&self, schema: &Schema, call: &Call, remote: &Json) -> Option<Payload> {
        let handler = registry::handler(schema);
        let live = handler.decode(schema, remote, &self.prior, Occasion::Refresh);
        let target = steps::rebase(&schema.block, &self.prior, &self.requested, &live);
        let mut payload = steps::payload(schema, call, remote, &live, &target)?;
        handler.amend(call, &mut payload, &target);
        Some(payload)
    }

    /// The true state after a failure. What cannot be read back counts as changed only if its calls have finished.
    async fn reached(&self, job: &Job) -> Object {
        if !job.tried_a_write() {
            return self.prior.clone();
        }
        let mut reached = self.prior.clone();
        for attribute in job.schema.block.attributes {
            let is_own = |change: &&Change| change.anchor.first().is_some_and(|top| top.name == attribute.name);
            let mut own = self.changes.iter().filter(is_own).peekable();
            if own.peek().is_some() && own.all(|change| self.done.iter().any(|call| change.is_by(call))) {
                reached.insert(attribute.name, self.planned.field(attribute.name).clone());
            }
        }
        let handler = registry::handler(job.schema);
        handler.salvage(self, &mut reached);
        let (reached, job) = (reached.without_unknowns(), job.cleanup(LAST_LOOK));
        match handler.fetch(&job, &reached).await {
            Ok(Some(remote)) if !incarnation::differs(&job, &self.prior, &remote) => {
                read::state(&job, &remote, &reached, Occasion::Refresh).await.unwrap_or(reached)
            }
            _ => reached,
        }
    }
}
