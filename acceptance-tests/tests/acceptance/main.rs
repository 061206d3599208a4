//! What users do, on a real engine: one module per subject. The `acceptance_tests` crate documents the harness.

mod demo;
mod harness;
mod official_on_mock;
mod schema_discovery;
mod schema_parity;
