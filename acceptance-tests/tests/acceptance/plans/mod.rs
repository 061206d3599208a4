//! The plan is the truth: what would fail or lose data shows before anything is touched.

mod both_ways_down;
mod identifiers;
mod refusals;
mod unknown_provider;
