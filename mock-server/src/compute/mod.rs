//! Compute Engine.

use crate::error::{ApiError, ApiResult};
use crate::request::Request;
use crate::world::World;

#[derive(Default)]
pub(crate) struct State {}

/// `path` starts at `projects`.
pub(crate) fn handle(_world: &mut World, request: &Request, _path: &[&str]) -> ApiResult {
    Err(ApiError::unsupported(&request.method, &request.path))
}

/// Finishes the operations whose time has come.
pub(crate) fn advance(_world: &mut World) {}

/// Finishes every operation.
pub(crate) fn settle(_world: &mut World) {}

pub(crate) fn objects(_world: &World) -> Vec<String> {
    Vec::new()
}

pub(crate) fn time_to_hold(_world: &mut World, _request: &Request) -> Option<std::time::Duration> {
    None
}
