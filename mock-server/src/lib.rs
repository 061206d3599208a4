//! A stateful, strict stand-in for Google's Compute Engine and Cloud SQL APIs.
//!
//! [`MockServer`] listens on loopback and hands each request to a synchronous handler per service (`compute`, `sql`,
//! `auth`). The handlers share one `World` under one lock. Writes answer with operations, which finish when a later
//! request finds that their time has come. Where Google's behaviour is undocumented, a [`Variant`] selects the
//! alternative.
//!
//! ```
//! use mock_server::{MockServer, Options};
//!
//! let mock = MockServer::start(Options::default())?;
//! let (status, _) = mock.call("GET", "projects/demo/zones/us-central1-a/disks/data", None);
//! assert_eq!(status, 404);
//! # Ok::<(), std::io::Error>(())
//! ```

mod auth;
mod batch;
mod compute;
mod error;
mod faults;
mod fields;
mod http;
mod pattern;
mod reply;
mod request;
mod server;
mod sql;
mod variant;
mod world;

pub use auth::{ACCESS_TOKEN, Grant, SUBJECT_TOKEN, USER, VM_SERVICE_ACCOUNT};
pub use faults::{Fault, Rule, SyntaxError, parse_duration};
pub use request::LoggedRequest;
pub use server::{MockServer, Options};
pub use sql::SqlUser;
pub use variant::{UnknownVariant, Variant};
