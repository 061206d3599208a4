//! The ways in which the sweep makes a request fail.

use mock_server::{Fault, LoggedRequest, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// One 503, before the request takes effect.
    Unavailable,
    /// The request takes effect, and its connection drops.
    AnswerLost,
    /// One 403.
    Refused,
    /// A write is accepted, and its operation fails.
    OperationFailed,
    /// This request and all after it are refused, so nothing can be put right or read back.
    CutOffBefore,
    /// The request takes effect, its connection drops, and all after it are refused.
    CutOffAfter,
}

impl Mishap {
    pub const ALL: [Self; 6] = [
        Self::Unavailable,
        Self::AnswerLost,
        Self::Refused,
        Self::OperationFailed,
        Self::CutOffBefore,
        Self::CutOffAfter,
    ];

    pub fn can_hit(self, request: &LoggedRequest) -> bool {
        self != Self::OperationFailed || request.is_write()
    }

    pub fn is_transient(self) -> bool {
        matches!(self, Self::Unavailable | Self::AnswerLost)
    }

    pub fn cuts_off(self) -> bool {
        matches!(self, Self::CutOffBefore | Self::CutOffAfter)
    }

    /// `turn` counts, from 1, the requests in `project` that this mishap can hit.
    pub fn rules(self, project: &str, turn: usize) -> Vec<Rule> {
        let at = |turn, fault| Rule::new(fault).matching("*", &format!("*/projects/{project}/*")).nth(turn);
        match self {
            Self::Unavailable => vec![at(turn, Fault::Error(503))],
            Self::AnswerLost => vec![at(turn, Fault::DroppedAfterEffect)],
            Self::Refused => vec![at(turn, Fault::Error(403))],
            Self::OperationFailed => vec![at(turn, Fault::FailedOperation("INTERNAL_ERROR"))],
            Self::CutOffBefore => vec![at(turn, Fault::Error(403)).always()],
            Self::CutOffAfter => vec![at(turn, Fault::DroppedAfterEffect), at(turn + 1, Fault::Error(403)).always()],
        }
    }

    pub fn shows_in(self, request: &LoggedRequest) -> bool {
        match self {
            Self::Unavailable => request.status == 503,
            Self::AnswerLost | Self::CutOffAfter => request.status == 0,
            Self::Refused | Self::CutOffBefore => request.status == 403,
            Self::OperationFailed => request.status == 200 && request.answer["error"].is_object(),
        }
    }
}
