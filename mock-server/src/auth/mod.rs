//! Token endpoints, and the check of bearer tokens.

use crate::error::{ApiError, ApiResult};
use crate::reply::Reply;
use crate::request::Request;
use crate::world::World;

pub(crate) const ACCESS_TOKEN: &str = "mock-access-token";

#[derive(Default)]
pub(crate) struct State {}

/// Answers the request if it is for a token endpoint.
pub(crate) fn handle(_world: &mut World, _request: &Request) -> Option<Reply> {
    None
}

pub(crate) fn check(_world: &mut World, request: &Request) -> ApiResult<()> {
    match request.header("authorization").and_then(|value| value.strip_prefix("Bearer ")) {
        Some(ACCESS_TOKEN) => Ok(()),
        _ => Err(ApiError::new(401, "authError", "Request had invalid authentication credentials.")),
    }
}
