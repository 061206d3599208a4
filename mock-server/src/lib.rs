//! A stand-in for Google.
