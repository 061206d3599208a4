//! A provider for Compute Engine and Cloud SQL.

pub mod api;
