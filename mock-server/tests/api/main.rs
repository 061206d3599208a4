//! The mock server's behaviour, a module per subject.

mod auth;
mod binary;
mod faults;
mod sql;
mod wire;
