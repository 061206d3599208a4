//! The data sources that take more than reading one object by its name.

mod address;
mod by_link;
mod listed;
mod searched;
mod service_account;

pub use address::ReservedAddress;
pub use by_link::ByLink;
pub use listed::Listed;
pub use searched::Searched;
use serde_json::Value as Json;
pub use service_account::DefaultServiceAccount;

use crate::model::Diagnostic;
use crate::resources::address::Address;
use crate::resources::failure::Result;
use crate::resources::job::Job;

/// All that `filter` matches in a collection. A part of it would be a wrong answer.
async fn matches(job: &Job, collection: &Address, filter: Option<&str>) -> Result<Vec<Json>> {
    let request = filter.into_iter().fold(collection.get(), |request, filter| request.query("filter", filter));
    let listing = job.client.list(request).await?;
    if !listing.complete {
        return Err(Diagnostic::error(format!("Google listed only a part of {collection}"))
            .advice("Try again.")
            .into());
    }
    Ok(listing.items)
}
