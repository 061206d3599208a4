//! Checks of the last step: its plan, diagnostics and API calls. None runs a command unless it fails.

use mock_server::LoggedRequest;

use super::Case;
use crate::{Diagnostic, Expectation, Run, discovery};

impl Case {
    /// The last step's command and output.
    pub fn last(&self) -> &Run {
        &self.last.run
    }

    /// The engine's log of the last step. It holds the provider's once `TF_LOG` is set.
    pub fn log(&self) -> &str {
        &self.last.log
    }

    /// The last step's requests with their answers, oldest first.
    pub fn requests(&self) -> &[LoggedRequest] {
        &self.last.requests
    }

    /// The last step's calls of one API method, such as `disks.get` or `sql.instances.patch`.
    pub fn calls(&self, method: &str) -> Vec<&LoggedRequest> {
        self.requests().iter().filter(|request| discovery::method_name(request) == method).collect()
    }

    /// The API methods of the last step's writes, oldest first, refused ones included.
    pub fn writes(&self) -> Vec<String> {
        self.requests().iter().filter(|request| request.is_write()).map(discovery::method_name).collect()
    }

    /// The last step made exactly these writes, in this order.
    #[track_caller]
    pub fn wrote<const N: usize>(&mut self, methods: [&str; N]) -> &mut Case {
        assert_eq!(self.writes(), methods, "other writes than expected\n{}", self.last.run);
        self
    }

    /// The last step made exactly these writes.
    #[track_caller]
    pub fn wrote_in_any_order<const N: usize>(&mut self, mut methods: [&str; N]) -> &mut Case {
        let mut writes = self.writes();
        writes.sort();
        methods.sort_unstable();
        assert_eq!(writes, methods, "other writes than expected\n{}", self.last.run);
        self
    }

    /// The last step's plan held these changes.
    #[track_caller]
    pub fn planned(&mut self, expected: impl Expectation) -> &mut Case {
        let changes = self.last.run.changes();
        if !expected.is_met_by(&changes) {
            let is_applied = !self.last.run.events("apply_start").is_empty();
            let plan = if is_applied { String::new() } else { self.readable_plan() };
            panic!("expected {expected:?}, but the plan has {changes:?}\n{}\n{plan}", self.last.run);
        }
        self
    }

    #[track_caller]
    pub fn succeeded(&mut self) -> &mut Case {
        self.require(self.last.run.succeeded(), "the command failed".to_owned())
    }

    /// The last step failed, and one of its errors holds `text`. Call it again to check further errors.
    #[track_caller]
    pub fn failed_with(&mut self, text: &str) -> &mut Case {
        let run = &self.last.run;
        let diagnostics = run.diagnostics();
        let found =
            if diagnostics.is_empty() { run.says(text) } else { self.reports(|it| it.is_error && it.says(text)) };
        self.require(!run.succeeded() && found, format!("expected an error with {text:?}"))
    }

    /// One of the last step's warnings holds `text`.
    #[track_caller]
    pub fn warns(&mut self, text: &str) -> &mut Case {
        self.require(self.reports(|it| !it.is_error && it.says(text)), format!("expected a warning with {text:?}"))
    }

    /// None of the last step's warnings holds `text`. With `""`, it has no warnings at all.
    #[track_caller]
    pub fn does_not_warn(&mut self, text: &str) -> &mut Case {
        self.require(!self.reports(|it| !it.is_error && it.says(text)), format!("expected no warning with {text:?}"))
    }

    /// One of the last step's errors, or its warnings if it succeeded, points at the line of this attribute or block.
    #[track_caller]
    pub fn pointing_at(&mut self, attribute: &str) -> &mut Case {
        let names_it = |code: &str| {
            let outside_quotes = code.split('"').step_by(2);
            outside_quotes.flat_map(|part| part.split([' ', '\t', '\n', '=', '{'])).any(|word| word == attribute)
        };
        let found = self.reports(|it| it.is_error != self.last.run.succeeded() && names_it(&it.code));
        self.require(found, format!("expected a diagnostic that points at {attribute}"))
    }

    fn reports(&self, wanted: impl Fn(&Diagnostic) -> bool) -> bool {
        self.last.run.diagnostics().iter().any(wanted)
    }

    #[track_caller]
    pub(super) fn require(&mut self, condition: bool, complaint: String) -> &mut Case {
        assert!(condition, "{complaint}\n{}", self.last.run);
        self
    }
}
