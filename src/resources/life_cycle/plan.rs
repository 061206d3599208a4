//! Plans need no API, so they work while the provider's configuration is unknown.

use super::delete::this_process;
use crate::model::plan::Plan;
use crate::model::private::Private;
use crate::model::{Object, Schema, guards};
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

pub fn destroy(schema: &'static Schema, prior: &Object, private: &[u8]) -> Outcome {
    let (mut private, _) = Private::read(private);
    let diagnostics = match guards::removal_refusal(schema, prior, &private) {
        Some(refusal) => vec![refusal],
        None if guards::is_abandoned(prior) => Vec::new(),
        None => registry::handler(schema).review_destroy(schema, prior, &private),
    };
    private.passing.destroy_token = Some(this_process().to_owned());
    Outcome::new(None, &private, diagnostics)
}
