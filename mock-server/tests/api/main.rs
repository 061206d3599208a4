//! The mock server's behaviour, a module per subject.

mod auth;
mod binary;
mod compute;
mod faults;
mod sql;
mod wire;
