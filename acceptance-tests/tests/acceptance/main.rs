//! What users do, on a real engine: one module per subject. The `acceptance_tests` crate documents the harness.

mod auto_delete;
mod client;
mod credentials;
mod demo;
mod harness;
mod hcl;
mod install;
mod official_on_mock;
mod orphans;
mod plugin;
mod schema_discovery;
mod schema_parity;
