//! What a step expects of its plan.

use crate::Run;
use crate::json::text;

/// A planned action. On its own it means that something changes, and every change is of this kind.
/// A list of `(address, Expect)` pairs names every change: resources that it leaves out must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expect {
    /// No resource changes.
    Nothing,
    Create,
    Update,
    Replace,
    Delete,
    /// An import that changes nothing.
    Import,
    /// A move that changes nothing.
    Move,
    /// Removal from the state alone.
    Forget,
    /// Whatever the plan holds.
    Anything,
}

/// An [`Expect`] for the whole plan, or an array of `(address, Expect)` pairs.
pub trait Expectation: std::fmt::Debug {
    fn is_met_by(&self, changes: &[(String, Expect)]) -> bool;

    fn is_nothing(&self) -> bool {
        false
    }
}

impl Expectation for Expect {
    fn is_nothing(&self) -> bool {
        *self == Expect::Nothing
    }

    fn is_met_by(&self, changes: &[(String, Expect)]) -> bool {
        match self {
            Expect::Anything => true,
            Expect::Nothing => changes.is_empty(),
            expected => !changes.is_empty() && changes.iter().all(|(_, action)| action == expected),
        }
    }
}

impl<const N: usize> Expectation for [(&str, Expect); N] {
    fn is_met_by(&self, changes: &[(String, Expect)]) -> bool {
        let allows = |(address, expected): &(&str, Expect), (changed, action): &(String, Expect)| {
            address == changed && (expected == action || *expected == Expect::Anything)
        };
        let is_found = |pair: &(&str, Expect)| {
            matches!(pair.1, Expect::Nothing | Expect::Anything) || changes.iter().any(|change| allows(pair, change))
        };
        self.iter().all(is_found) && changes.iter().all(|change| self.iter().any(|pair| allows(pair, change)))
    }
}

impl Run {
    /// The plan's changes by address. Reading a data source or opening an ephemeral resource is no change.
    pub fn changes(&self) -> Vec<(String, Expect)> {
        let mut changes = Vec::new();
        for event in self.events("planned_change") {
            let action = match text(&event["change"]["action"]) {
                "noop" | "read" | "open" => continue,
                "create" => Expect::Create,
                "update" => Expect::Update,
                "replace" => Expect::Replace,
                "delete" => Expect::Delete,
                "import" => Expect::Import,
                "move" => Expect::Move,
                "remove" | "forget" => Expect::Forget,
                other => panic!("the engine planned the unknown action {other:?}\n{self}"),
            };
            changes.push((text(&event["change"]["resource"]["addr"]).to_owned(), action));
        }
        changes.sort();
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::Expect::*;
    use super::*;

    #[test]
    fn an_expectation_names_every_change() {
        let changes = [("a".to_owned(), Create), ("b".to_owned(), Update)];
        assert!([("b", Update), ("a", Create), ("c", Nothing)].is_met_by(&changes));
        assert!([("a", Create), ("b", Anything), ("c", Anything)].is_met_by(&changes));
        assert!(![("a", Create)].is_met_by(&changes));
        assert!(![("a", Create), ("b", Nothing)].is_met_by(&changes));
        assert!(![("a", Create), ("b", Update), ("c", Delete)].is_met_by(&changes));
        assert!(!Create.is_met_by(&changes) && Create.is_met_by(&changes[..1]) && !Create.is_met_by(&[]));
        assert!(!Nothing.is_met_by(&changes) && Nothing.is_met_by(&[]));
    }
}
