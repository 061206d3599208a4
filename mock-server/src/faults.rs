//! Fault injection.

use std::time::Duration;

use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Request;
use crate::world::World;

#[derive(Default)]
pub(crate) struct State {}

/// What happens to one request.
#[derive(Default)]
pub(crate) struct Verdict {
    pub delay_before: Duration,
    pub effect: Effect,
    pub delay_after: Duration,
}

#[derive(Default)]
pub(crate) enum Effect {
    #[default]
    None,
    /// The request has no effect and gets this reply.
    Instead(Reply),
    /// The request takes effect, but gets this reply in place of its own.
    After(Reply),
    /// A write is accepted, and its operation fails with this error.
    FailOperation(ApiError),
}

/// Called once for each HTTP request, as it arrives.
pub(crate) fn decide(_world: &mut World, _request: &Request) -> Verdict {
    Verdict::default()
}
