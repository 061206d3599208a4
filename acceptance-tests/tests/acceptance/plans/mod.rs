//! The plan is the truth: what would fail or lose data shows before anything is touched.

mod identifiers;
mod refusals;
mod unknown_provider;
