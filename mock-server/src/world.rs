//! Everything the mock remembers, and the routing of a request to its service.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::error::{ApiError, ApiResult};
use crate::fields::Selection;
use crate::request::{LoggedRequest, Request};
use crate::variant::Variant;
use crate::{auth, compute, faults, sql};

#[derive(Default)]
pub(crate) struct World {
    /// The server's own address, without a trailing slash.
    pub url: String,
    pub latency: Duration,
    pub operation_time: Duration,
    pub variants: BTreeSet<Variant>,
    pub logging: bool,
    pub log: Vec<LoggedRequest>,
    pub auth: auth::State,
    pub compute: compute::State,
    pub faults: faults::State,
    pub sql: sql::State,
}

impl World {
    pub fn has(&self, variant: Variant) -> bool {
        self.variants.contains(&variant)
    }

    /// Finishes the operations whose time has come.
    pub fn advance(&mut self) {
        compute::advance(self);
        sql::advance(self);
    }

    /// Answers an API request, whoever sent it.
    pub fn handle(&mut self, request: &Request) -> ApiResult {
        if !request.raw_body.trim().is_empty() && request.raw_body.trim() != "null" && !request.body.is_object() {
            return Err(ApiError::new(400, "parseError", "Invalid JSON payload received."));
        }
        let selection = request.param("fields").map(Selection::parse).transpose()?;
        self.advance();
        let mut answer = match request.segments().as_slice() {
            ["compute", "v1", path @ ..] => compute::handle(self, request, path),
            ["iam", "v1", "projects", _, "serviceAccounts", email] if request.method == "GET" => {
                compute::service_account(self, email)
            }
            ["sql", "v1beta4", path @ ..] | ["v1", path @ ..] => sql::handle(self, request, path),
            _ => Err(ApiError::unsupported(&request.method, &request.path)),
        }?;
        if let Some(selection) = selection {
            selection.apply(&mut answer);
        }
        Ok(answer)
    }
}

#[derive(Clone)]
pub(crate) struct SharedWorld(Arc<Mutex<World>>);

impl SharedWorld {
    pub fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(world)))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
