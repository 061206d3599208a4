//! The mock server's behaviour, a module per subject.
