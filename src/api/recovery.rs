//! Finding the operation of a write whose answer was lost.
//!
//! Compute Engine echoes a request id. Cloud SQL has none, so an operation counts as ours only if it was not there
//! just before the write, is of the write's type, and was started by our account.

use std::collections::HashSet;

use reqwest::Method;
use serde_json::Value;
use uuid::Uuid;

use super::client::Purpose;
use super::refusal::each;
use super::{Client, Error, Operation, Request, Service, http};

/// Cloud SQL lists the newest operations first and runs one at a time, so a few are enough.
const RECENT_OPERATIONS: u32 = 20;

/// What a write can be recognised by.
pub(super) enum Trail {
    RequestId(String),
    History {
        lists: Vec<Request>,
        types: &'static [&'static str],
        earlier: HashSet<String>,
    },
    /// The write can only be repeated.
    None,
}

impl Trail {
    /// Gives the request as it is to be sent, and its trail.
    pub fn lay(request: Request) -> (Request, Self) {
        if request.takes_request_id {
            let id = Uuid::new_v4().to_string();
            return (request.query("requestId", &id), Self::RequestId(id));
        }
        let trail = match (request.service, sql_footprint(&request)) {
            (Service::Sql, Some((instances, types))) => {
                let list = |name| request.operations().query("instance", name).query("maxResults", RECENT_OPERATIONS);
                Self::History { lists: instances.into_iter().map(list).collect(), types, earlier: HashSet::new() }
            }
            _ => Self::None,
        };
        (request, trail)
    }

    /// Whether a search that finds nothing shows that the write was not accepted.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Notes the operations that exist before the write, which therefore are not its own.
    pub async fn mark(&mut self, client: &Client, attempt: u32) -> Result<(), Error> {
        if let Self::History { lists, earlier, .. } = self {
            earlier.extend(history(client, lists, attempt).await?.iter().map(|state| state["name"].to_string()));
        }
        Ok(())
    }

    pub async fn search(&self, client: &Client, write: &Request, attempt: u32) -> Result<Option<Operation>, Error> {
        let found = match self {
            Self::None => None,
            Self::RequestId(id) => find_by_request_id(client, write, id, attempt).await?,
            Self::History { lists, types, earlier } => {
                let token = client.token(None).await?;
                let account = client.shared.sql_user.get().or(token.account.as_ref());
                history(client, lists, attempt).await?.into_iter().find(|state| {
                    !earlier.contains(&state["name"].to_string())
                        && types.iter().any(|kind| state["operationType"] == *kind)
                        && account.zip(state["user"].as_str()).is_none_or(|(us, user)| us.eq_ignore_ascii_case(user))
                })
            }
        };
        found.map(|state| Operation::new(write, state)).transpose()
    }
}

async fn find_by_request_id(client: &Client, write: &Request, id: &str, attempt: u32) -> Result<Option<Value>, Error> {
    let list = write.operations().query("filter", format!("clientOperationId = \"{id}\""));
    let mut request = list.clone();
    let mut seen_tokens = HashSet::new();
    loop {
        // One attempt a page: the write's own retries bound the whole recovery.
        let page: Value = http::parse(&client.attempt(&request, Purpose::Read, attempt).await?)?;
        // Two bear the id if Google forgot it and took a repeat for a new write. The first did the work.
        let ours = each(&page["items"]).filter(|state| state["clientOperationId"] == id);
        let first = ours.min_by_key(|state| state["insertTime"].as_str()?.parse::<jiff::Timestamp>().ok());
        match (first, page["nextPageToken"].as_str()) {
            (None, Some(token)) if seen_tokens.insert(token.to_owned()) => {
                request = list.clone().query("pageToken", token);
            }
            _ => return Ok(first.cloned()),
        }
    }
}

async fn history(client: &Client, lists: &[Request], attempt: u32) -> Result<Vec<Value>, Error> {
    let mut operations = Vec::new();
    for list in lists {
        match client.attempt(list, Purpose::Read, attempt).await {
            Ok(body) => operations.extend(each(&http::parse::<Value>(&body)?["items"]).cloned()),
            // The instance does not exist, or its name is invalid. The write itself gets the better message.
            Err(error) if error.is_not_found() || error.is_forbidden() || error.status() == Some(400) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(operations)
}

/// The instances under which Cloud SQL may file a write's operation, and the types that it may give it.
fn sql_footprint(request: &Request) -> Option<(Vec<&str>, &'static [&'static str])> {
    const CLONES: &[&str] = &["CLONE", "CREATE_CLONE", "CREATE", "RESTORE_VOLUME"];
    let named_in_body = |pointer| request.body.as_ref()?.pointer(pointer)?.as_str();
    let segments = request.segments();
    let (instance, rest) = match segments.as_slice() {
        [_, _] => return Some((vec![named_in_body("/targetInstance")?], CLONES)),
        [_, _, "instances"] => {
            return Some((vec![named_in_body("/name")?], &["CREATE", "CREATE_REPLICA", "CREATE_READ_POOL"]));
        }
        [_, _, "instances", source, "clone"] => {
            return Some((vec![named_in_body("/cloneContext/destinationInstanceName")?, source], CLONES));
        }
        [_, _, "instances", instance, rest @ ..] => (*instance, rest),
        _ => return None,
    };
    let types: &[&str] = match (&request.method, rest) {
        (&Method::DELETE, []) => &["DELETE"],
        (_, []) => &["UPDATE", "MAJOR_VERSION_UPGRADE", "SELF_SERVICE_MAINTENANCE", "ENABLE_PRIVATE_IP"],
        (&Method::POST, ["users"]) => &["CREATE_USER"],
        (&Method::DELETE, ["users"]) => &["DELETE_USER"],
        (_, ["users"]) => &["UPDATE_USER"],
        (&Method::POST, ["databases"]) => &["CREATE_DATABASE"],
        (&Method::DELETE, ["databases", _]) => &["DELETE_DATABASE"],
        (_, ["databases", _]) => &["UPDATE_DATABASE"],
        (_, ["restoreBackup"]) => &["RESTORE_VOLUME"],
        (_, ["promoteReplica"]) => &["PROMOTE_REPLICA"],
        (_, ["switchover"]) => &["SWITCHOVER", "SWITCHOVER_TO_REPLICA"],
        (_, ["restart"]) => &["RESTART"],
        _ => return None,
    };
    Some((vec![instance], types))
}
