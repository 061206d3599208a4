//! Create. Once Google has accepted the request, the object is in the state whatever else fails.

use super::update::Update;
use super::{LAST_LOOK, Reached, incarnation, read};
use crate::api;
use crate::model::catalog::shared::resource::ID;
use crate::model::catalog::shared::zonal::ZONE;
use crate::model::decode::Occasion;
use crate::model::private::Private;
use crate::model::schema::Attribute;
use crate::model::{Diagnostic, Object, Path, Value, configured};
use crate::resources::failure::{Failure, Result};
use crate::resources::job::{Creation, Job};
use crate::resources::registry;

pub async fn run(job: &Job, planned: &Object, config: &Object) -> Reached {
    let planned = &mut planned.clone();
    registry::handler(job.schema).choose(planned);
    let mut requested = configured::requested(&job.schema.block, Object::empty(), planned, config, &Private::default());
    registry::handler(job.schema).normalise(&mut requested);
    let failure = match create(job, planned, &requested).await {
        Ok(state) => return (Some(state), None),
        Err(failure) => failure,
    };
    let state = what_exists(job, planned, &failure).await;
    let mut error = failure.into_diagnostic("create", job.schema, &requested);
    if job.creation() == Creation::InDoubt {
        error = error.advice(
            "Google never said whether it took the request. The state holds the object without an id, and the next \
             plan finds out.",
        );
    }
    (state, Some(error))
}

async fn create(job: &Job, planned: &Object, requested: &Object) -> Result<Object> {
    registry::handler(job.schema).create(job, &with_zone_of_sources(job, requested)?).await?;
    let mut update = Update::new(job.schema, Object::default(), planned.clone(), requested.clone());
    for call in update.steps.clone().into_iter().filter(|call| call.after_create) {
        update.run(job, call).await?;
    }
    read::after_write(job, planned).await
}

/// An object without a zone, such as an image, may still give its source disk by name alone.
fn with_zone_of_sources(job: &Job, requested: &Object) -> Result<Object> {
    let is_zonal_name = |attribute: &&&Attribute| {
        let name = requested.field(attribute.name).as_str().filter(|name| !name.is_empty() && !name.contains('/'));
        name.is_some() && attribute.link.is_some_and(|collection| collection.contains("{zone}"))
    };
    let source = job.schema.block.attributes.iter().find(is_zonal_name).filter(|_| requested.get(ZONE).is_none());
    match (source, job.session.defaults.zone.as_str()) {
        (Some(source), None) => Err(Diagnostic::error(format!("The zone of {} is not known", source.name))
            .at(Path::root().attribute(source.name))
            .advice("Give its link in place of its name, or set zone in the provider block.")
            .into()),
        (Some(_), zone) => Ok(requested.clone().with(ZONE, zone)),
        (None, _) => Ok(requested.clone()),
    }
}

async fn what_exists(job: &Job, planned: &Object, failure: &Failure) -> Option<Object> {
    let handler = registry::handler(job.schema);
    let mut stub = planned.clone().without_unknowns();
    stub.set(ID, handler.id(job.schema, &stub));
    let is_settled = match job.creation() {
        Creation::NotAccepted => return None,
        // The next refresh decides; see `unconfirmed`.
        Creation::InDoubt => return Some(stub.with(ID, Value::Null)),
        // The next apply would delete somebody else's object.
        Creation::Accepted(_) if failure.is(api::Error::is_already_exists) => return None,
        Creation::Accepted(number) => {
            if let Some(number) = number.filter(|_| job.schema.incarnation == Some("id")) {
                incarnation::expect(job, &mut stub, number);
            }
            !failure.is(api::Error::may_have_happened)
        }
        Creation::Finished => false,
    };

    let job = job.cleanup(LAST_LOOK);
    match handler.fetch(&job, &stub).await {
        Ok(Some(remote)) if is_settled && incarnation::differs(&job, &stub, &remote) => None,
        Ok(None) if is_settled => None,
        Ok(Some(remote)) if !incarnation::differs(&job, &stub, &remote) => {
            Some(read::state(&job, &remote, &stub, Occasion::Refresh).await.unwrap_or(stub))
        }
        _ => Some(stub),
    }
}
