//! Operations: the receipts of accepted writes, and waiting for them to finish.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::client::Purpose;
use super::error::Cause;
use super::refusal::{Refusal, each};
use super::retry::Retries;
use super::{Client, Error, Receipt, Request, Service, http};

const SHORTEST_POLL_PAUSE: Duration = Duration::from_millis(100);
/// The bound on a wait whose client has no deadline.
const LONGEST_WAIT: Duration = Duration::from_hours(6);

/// A write that Google has accepted.
#[derive(Clone, Debug)]
pub struct Operation {
    write: Request,
    state: Value,
}

/// A write that succeeded.
#[derive(Clone, Debug, Default)]
pub struct Finished {
    pub warnings: Vec<Warning>,
}

/// A remark that Google attaches to a success.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(default)]
pub struct Warning {
    pub code: String,
    pub message: String,
}

impl Warning {
    /// Whether a list that carries this warning may lack items.
    pub fn hides_items(&self) -> bool {
        matches!(
            self.code.as_str(),
            "UNREACHABLE"
                | "PARTIAL_SUCCESS"
                | "LIST_OVERHEAD_QUOTA_EXCEED"
                | "REGION_UNREACHABLE"
                | "MAX_RESULTS_EXCEEDS_LIMIT"
        )
    }
}

impl Operation {
    pub(super) fn new(write: &Request, state: Value) -> Result<Self, Error> {
        if !(state["name"].is_string() && state["status"].is_string()) {
            return Err(Error::bad_answer("it is not an operation"));
        }
        let mut write = write.clone();
        write.body = None;
        Ok(Self { write, state })
    }

    pub fn name(&self) -> &str {
        self.field("name").unwrap_or_default()
    }

    /// The id of the object on Compute Engine; the name of the instance on Cloud SQL.
    pub fn target_id(&self) -> Option<&str> {
        self.field("targetId")
    }

    pub fn is_done(&self) -> bool {
        self.field("status") == Some("DONE")
    }

    pub fn end_time(&self) -> Option<jiff::Timestamp> {
        self.field("endTime")?.parse().ok()
    }

    pub(super) fn field(&self, name: &str) -> Option<&str> {
        self.state[name].as_str()
    }

    /// The call that reads this operation. Links only lend their last parts: the host is always the endpoint's.
    fn address(&self) -> Request {
        let last_part = |field| self.field(field).and_then(|link: &str| link.rsplit('/').next());
        let project = self.field("targetProject").or(self.write.project()).unwrap_or_default();
        let scope = match (self.write.service, last_part("zone"), last_part("region")) {
            (Service::Sql | Service::Iam, ..) => String::new(),
            (Service::Compute, Some(zone), _) => format!("/zones/{zone}"),
            (Service::Compute, None, Some(region)) => format!("/regions/{region}"),
            (Service::Compute, None, None) => "/global".into(),
        };
        Request::get(self.write.service, format!("projects/{project}{scope}/operations")).child(self.name())
    }

    /// The failure, if it has finished with one.
    pub fn outcome(&self) -> Result<Finished, Error> {
        if let Some(refusal) = Refusal::from_operation(&self.state) {
            return Err(Error::from(Cause::Refused(refusal)).during(&self.write));
        }
        let warnings = each(&self.state["warnings"]).chain(self.state.get("apiWarning"));
        Ok(Finished { warnings: warnings.filter_map(|warning| Warning::deserialize(warning).ok()).collect() })
    }
}

impl Client {
    /// Waits for an operation to finish. One that finishes with an error is an error.
    pub async fn wait(&self, mut operation: Operation) -> Result<Finished, Error> {
        let client = if self.scope.has_deadline() { self.clone() } else { self.with_deadline(LONGEST_WAIT) };
        match client.follow(&mut operation).await {
            Ok(()) => operation.outcome(),
            Err(error) => {
                let receipt = Receipt::new(&operation.address(), None);
                Err(error.during(&operation.write).uncertain(true).with_receipt(Some(receipt)))
            }
        }
    }

    async fn follow(&self, operation: &mut Operation) -> Result<(), Error> {
        let began = Instant::now();
        let mut due = match operation.write.service {
            Service::Compute | Service::Iam => began,
            Service::Sql => began + SHORTEST_POLL_PAUSE,
        };
        while !operation.is_done() {
            if operation.write.service == Service::Sql {
                due = due.max(self.shared.sql_polls.reserve(Instant::now()));
            }
            if due > Instant::now() {
                self.scope.run(sleep_until(due)).await?;
            }
            // Counted from the start of the poll, so a `wait` call that was held is repeated at once.
            due = Instant::now() + poll_pause(began.elapsed(), self.shared.config.poll_interval);
            *operation = self.poll(operation).await?;
        }
        Ok(())
    }

    async fn poll(&self, operation: &Operation) -> Result<Operation, Error> {
        let mut retries = Retries::new(&self.scope);
        loop {
            // After a failure a plain read follows, whose short timeout soon exposes a dead endpoint.
            let answer = if operation.write.service == Service::Compute && retries.attempt() == 1 {
                let mut wait = operation.address().child("wait");
                wait.method = Method::POST;
                self.attempt(&wait, Purpose::LongPoll, 1).await
            } else {
                self.attempt(&operation.address(), Purpose::Read, retries.attempt()).await
            };
            let error = match answer {
                Ok(body) => return Operation::new(&operation.write, http::parse(&body)?),
                // A new operation may not be visible yet, and callers must not take this for "the object is gone".
                Err(error) if error.is_not_found() => Cause::OperationMissing(operation.name().into()).into(),
                Err(error) => error,
            };
            retries.pause_after(error).await?;
        }
    }
}

/// A fifth of the time waited so far, so that an operation is noticed at most that much after its end.
fn poll_pause(waited: Duration, longest: Duration) -> Duration {
    (waited / 5).max(SHORTEST_POLL_PAUSE).min(longest)
}

/// Keeps all polls together under Cloud SQL's 500 reads a minute: a burst of 150, then 300 a minute.
#[derive(Debug, Default)]
pub(super) struct PollQuota {
    /// When the polls granted so far will have been paid for at the steady rate.
    paid_until: Mutex<Option<Instant>>,
}

impl PollQuota {
    const COST: Duration = Duration::from_millis(200);
    const CREDIT: Duration = Duration::from_secs(30);

    /// The earliest time for one more poll.
    fn reserve(&self, now: Instant) -> Instant {
        let mut paid_until = self.paid_until.lock().unwrap_or_else(PoisonError::into_inner);
        let until = paid_until.map_or(now, |until| until.max(now)) + Self::COST;
        *paid_until = Some(until);
        now + (until - now).saturating_sub(Self::CREDIT)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_operation_is_read_in_its_own_scope() {
        let write = Request::post(Service::Compute, "projects/p/global/snapshots");
        let state = json!({"name": "op", "status": "RUNNING", "zone": "https://other.test/v1/projects/p/zones/z"});
        assert_eq!(
            Operation::new(&write, state).unwrap().address().to_string(),
            "GET projects/p/zones/z/operations/op"
        );
    }

    #[test]
    fn polls_stay_under_the_quota_of_a_minute() {
        let (quota, now) = (PollQuota::default(), Instant::now());
        assert_eq!((0..1000).filter(|_| quota.reserve(now) <= now + Duration::from_mins(1)).count(), 450);
    }
}
