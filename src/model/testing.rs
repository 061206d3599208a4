//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Quick, and the same cases on every run.
pub fn seeded() -> Config {
    Config { cases: 256, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
