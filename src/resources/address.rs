//! An object's place in an API. It is kept as segments, so that no name can address another object.

use std::fmt;

use crate::api::{self, Request};
use crate::model::schema::{Method, Service};
use crate::model::{Object, Schema, link};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    service: Service,
    segments: Vec<String>,
}

impl Address {
    pub fn of(schema: &Schema, object: &Object) -> Self {
        Self { service: schema.service, segments: schema.locate(schema.path, object) }
    }

    /// The Compute Engine object behind a link. The link's host is never used.
    pub fn linked(link: &str) -> Self {
        Self { service: Service::Compute, segments: link::path(link).split('/').map(str::to_owned).collect() }
    }

    pub fn name(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }

    #[must_use]
    pub fn parent(&self) -> Self {
        let mut parent = self.clone();
        parent.segments.pop();
        parent
    }

    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        let mut child = self.clone();
        child.segments.push(name.to_owned());
        child
    }

    pub fn get(&self) -> Request {
        self.request(|service, first| Request::get(service, first))
    }

    pub fn delete(&self) -> Request {
        self.request(|service, first| Request::delete(service, first))
    }

    /// A POST to `verb` of this object, or with an empty verb to this collection.
    pub fn post(&self, verb: &str) -> Request {
        self.call(Method::Post, verb)
    }

    pub fn call(&self, method: Method, verb: &str) -> Request {
        let request = self.request(|service, first| match method {
            Method::Post => Request::post(service, first),
            Method::Put => Request::put(service, first),
            Method::Patch => Request::patch(service, first),
        });
        if verb.is_empty() { request } else { request.child(verb) }
    }

    fn request(&self, begin: impl Fn(api::Service, &str) -> Request) -> Request {
        let service = match self.service {
            Service::Compute => api::Service::Compute,
            Service::Sql => api::Service::Sql,
        };
        let mut segments = self.segments.iter();
        let first = segments.next().map_or("", String::as_str);
        segments.fold(begin(service, first), Request::child)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.segments.join("/"))
    }
}
