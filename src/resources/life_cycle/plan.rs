//! Plans need no API, so they work while the provider's configuration is unknown.

use super::delete::this_process;
use crate::model::catalog::shared::resource::ID;
use crate::model::plan::Plan;
use crate::model::private::Private;
use crate::model::{Diagnostic, Object, Schema, guards};
use crate::resources::session::Session;
use crate::resources::{Outcome, registry};

pub fn change(
    session: &Session,
    schema: &'static Schema,
    prior: Option<&Object>,
    config: &Object,
    private: &[u8],
) -> Outcome {
    let (private, passing) = Private::read(private);
    let handler = registry::handler(schema);
    let mut config = config.clone();
    if prior.is_some() {
        handler.normalise(&mut config);
    }
    let mut plan = Plan::propose(schema, prior, &config, &session.defaults, private);
    handler.adjust(&mut plan);
    plan.settle(passing);
    handler.review(&mut plan, session);
    Outcome {
        requires_replace: plan.requires_replace(),
        ..Outcome::new(Some(plan.planned), &plan.private, plan.diagnostics)
    }
}

pub fn destroy(session: &Session, schema: &'static Schema, prior: &Object, private: &[u8]) -> Outcome {
    let (mut private, _) = Private::read(private);
    let diagnostics = match guards::removal_refusal(schema, prior, &private) {
        Some(refusal) => vec![refusal],
        None => destroy_warnings(schema, prior, &private),
    };
    session.planned_destroys.lock().insert(key(schema, prior), diagnostics.clone());
    private.passing.destroy_token = Some(this_process().to_owned());
    Outcome::new(None, &private, diagnostics)
}

/// Terraform 1.11 plans the destroy of a removed block before it refreshes it. The refresh adds what that plan missed.
pub fn late_warnings(session: &Session, schema: &Schema, refreshed: &Object, private: &Private) -> Vec<Diagnostic> {
    let Some(said) = session.planned_destroys.lock().remove(&key(schema, refreshed)) else { return Vec::new() };
    destroy_warnings(schema, refreshed, private).into_iter().filter(|warning| !said.contains(warning)).collect()
}

fn destroy_warnings(schema: &Schema, prior: &Object, private: &Private) -> Vec<Diagnostic> {
    if guards::is_abandoned(prior) {
        Vec::new()
    } else {
        registry::handler(schema).review_destroy(schema, prior, private)
    }
}

fn key(schema: &Schema, object: &Object) -> String {
    format!("{} {}", schema.name, object.text(ID))
}
