//! What a real engine cannot be made to send, and a real backend cannot be made to do.

mod failures;
mod stored;
mod values;
