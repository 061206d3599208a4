//! `google_compute_attached_disk`: one entry in an instance's list of disks.

use async_trait::async_trait;
use serde_json::Value as Json;

use super::attachment::{self, Attachment, same_disk};
use super::wishes::{self, Claim};
use super::{items, text};
use crate::model::catalog::compute_attached_disk as attached;
use crate::model::decode::{self, Occasion};
use crate::model::handle::{Handle, Text};
use crate::model::link::{self, Scope};
use crate::model::plan::Plan;
use crate::model::private::Private;
use crate::model::schema::Call;
use crate::model::{Diagnostic, Object, Schema, Value, encode, guards};
use crate::resources::address::Address;
use crate::resources::failure::Result;
use crate::resources::handler::Handler;
use crate::resources::job::Job;
use crate::resources::life_cycle::delete::Purpose;
use crate::resources::life_cycle::read::vanished;
use crate::resources::life_cycle::update::Update;
use crate::resources::session::Session;

pub struct AttachedDisk;

#[async_trait]
impl Handler for AttachedDisk {
    fn validate(&self, config: &Object) -> Vec<Diagnostic> {
        wishes::read_only(claim(config)).map(|error| error.at(attached::AUTO_DELETE)).into_iter().collect()
    }

    fn adjust(&self, plan: &mut Plan) {
        let instance = plan.config.value(attached::INSTANCE);
        for (location, collection) in [(attached::PROJECT, "projects"), (attached::ZONE, "zones")] {
            if plan.prior.is_none() && plan.config.value(location).is_blank() {
                match instance.as_str().map(|link| link::part(link, collection)) {
                    None => plan.planned.set(location, Value::Unknown),
                    Some(Some(given)) => plan.planned.set(location, given),
                    Some(None) => {}
                }
            }
        }
    }

    fn review(&self, plan: &mut Plan, session: &Session) {
        let disk = path_of(&plan.planned, attached::DISK);
        let is_known = plan.planned.get(attached::DISK).is_some();
        let contradiction =
            is_known.then(|| session.wishes.lock().of_attachment(&disk, &claimant(&plan.planned), claim(plan.config)));
        if let Some(error) = contradiction.flatten() {
            plan.refuse(error.at(attached::AUTO_DELETE));
        }
        if plan.planned.is_on(attached::AUTO_DELETE)
            && !plan.prior.is_some_and(|prior| prior.is_on(attached::AUTO_DELETE))
        {
            let warning = wishes::official_deletes_on_replacement(plan.planned.get(attached::DISK));
            plan.diagnostics.push(warning.at(attached::AUTO_DELETE));
            plan.diagnostics.extend(session.wishes.lock().unguarded(&disk));
        }
        if let Some(prior) = plan.prior.filter(|prior| plan.replaces() && !guards::is_abandoned(prior)) {
            plan.diagnostics
                .push(detachment(prior).detail("The attachment is replaced. Detaching never deletes a disk."));
        }
    }

    fn review_destroy(&self, _schema: &Schema, prior: &Object, _private: &Private) -> Vec<Diagnostic> {
        let warning = detachment(prior).detail(
            "Detaching never deletes a disk, whatever auto_delete says. Unless a disk resource manages it, it stays \
             behind with nothing to manage it, and keeps costing money.",
        );
        vec![warning]
    }

    async fn fetch(&self, job: &Job, known: &Object) -> Result<Option<Json>> {
        let Some(instance) = job.find(&instance_of(known)).await? else { return Ok(None) };
        let (disk, disks) = (path_of(known, attached::DISK), items(&instance, "disks"));
        // An import id gives only the name, even of a regional disk.
        let by_name = || disks.iter().find(|entry| link::name(text(entry, "source")) == known.text(attached::DISK));
        Ok(disks.iter().find(|entry| same_disk(text(entry, "source"), &disk)).or_else(by_name).cloned())
    }

    fn decode(&self, schema: &Schema, remote: &Json, known: &Object, occasion: Occasion) -> Object {
        decode::resource(&schema.block, remote, known, occasion)
            .with(attached::INSTANCE, instance_of(known).to_string())
    }

    async fn create(&self, job: &Job, requested: &Object) -> Result<()> {
        let (instance, source) = (instance_of(requested), path_of(requested, attached::DISK));
        let (found, flag) = tokio::try_join!(job.find(&instance), wanted_flag(job, requested))?;
        if found.is_some_and(|found| Attachment::find(&found, &source).is_some()) {
            let error = Diagnostic::error(format!(
                "The disk {:?} is already attached to {:?}",
                link::name(&source),
                instance.name()
            ));
            let advice = format!(
                "Import the attachment with the id {:?}, or declare it in one place only.",
                job.schema.id_of(requested)
            );
            return Err(error.at(attached::DISK).advice(advice).into());
        }
        let body = encode::resource(
            job.schema,
            &requested.clone().with(attached::DISK, source).with(attached::AUTO_DELETE, flag),
        );
        let created = job.create(instance.post("attachDisk").json(body)).await;
        created.map_err(|failure| attachment::with_advice(failure, attached::DISK.path()))
    }

    async fn step(&self, job: &Job, update: &mut Update, _call: &'static Call) -> Result<()> {
        let (current, flag) = tokio::try_join!(find(job, &update.requested), wanted_flag(job, &update.requested))?;
        let (current, flag) = (current.ok_or_else(|| vanished(job.schema, &update.prior))?, flag.unwrap_or(false));
        if current.auto_delete == flag { Ok(()) } else { current.set_auto_delete(job, flag).await }
    }

    async fn delete(&self, job: &Job, prior: &Object, remote: &Json, _purpose: &Purpose) -> Result<()> {
        Attachment::new(instance_of(prior), remote).detach(job).await
    }
}

/// A link to the instance outranks `project` and `zone`, and a disk given by name is beside its instance.
fn path_of(object: &Object, reference: Handle<Text>) -> String {
    let mut placed = object.clone();
    for (location, collection) in [(attached::PROJECT, "projects"), (attached::ZONE, "zones")] {
        if let Some(given) = link::part(object.text(attached::INSTANCE), collection) {
            placed.set(location, given);
        }
    }
    Scope::of(&placed).expand(reference.attribute.link.unwrap_or_default(), object.text(reference))
}

fn instance_of(object: &Object) -> Address {
    Address::linked(&path_of(object, attached::INSTANCE))
}

fn claim(object: &Object) -> Claim {
    Claim {
        auto_delete: object.get(attached::AUTO_DELETE),
        is_read_only: object.get(attached::MODE) == Some("READ_ONLY"),
    }
}

fn claimant(object: &Object) -> String {
    format!("its google_compute_attached_disk on instance {:?}", link::name(object.text(attached::INSTANCE)))
}

fn detachment(prior: &Object) -> Diagnostic {
    let [disk, instance] = [attached::DISK, attached::INSTANCE].map(|reference| link::name(prior.text(reference)));
    Diagnostic::warning(format!("The disk {disk:?} will be detached from {instance:?} and kept"))
}

async fn find(job: &Job, object: &Object) -> Result<Option<Attachment>> {
    Ok(AttachedDisk.fetch(job, object).await?.map(|entry| Attachment::new(instance_of(object), &entry)))
}

async fn wanted_flag(job: &Job, requested: &Object) -> Result<Option<bool>> {
    let disk = attachment::read_disk(job, &path_of(requested, attached::DISK), attached::DISK.path()).await?;
    attachment::wanted_flag(claim(requested), &disk, &claimant(requested), attached::AUTO_DELETE.path())
}
