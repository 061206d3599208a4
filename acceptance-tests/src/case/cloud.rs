//! Looking at the mock, and acting on it as another tool would. Paths are short, as `full_path` describes.

use mock_server::MockServer;
use serde_json::Value;

use super::Case;
use crate::full_path;

impl Case {
    /// The mock itself, for faults, variants and times. Every step empties its log: see [`Case::requests`].
    pub fn mock(&self) -> &MockServer {
        &self.sandbox.mock
    }

    /// An object that must exist, such as `instances/vm` or `sql/instances/db`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.sandbox.call("GET", path, None)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.mock().call("GET", &full_path(path), None).0 == 200
    }

    /// Makes a write that must succeed, and finishes its operation. `Value::Null` sends no body.
    #[track_caller]
    pub fn call(&mut self, method: &str, path: &str, body: Value) -> &mut Case {
        self.sandbox.call(method, path, Some(body).filter(|body| !body.is_null()));
        self
    }

    #[track_caller]
    pub fn post(&mut self, path: &str, body: Value) -> &mut Case {
        self.call("POST", path, body)
    }

    #[track_caller]
    pub fn delete(&mut self, path: &str) -> &mut Case {
        self.call("DELETE", path, Value::Null)
    }

    /// The mock holds exactly these objects, each named by the end of its path, such as `disks/data`.
    #[track_caller]
    pub fn cloud_holds<const N: usize>(&mut self, names: [&str; N]) -> &mut Case {
        let objects = self.mock().objects();
        let is = |object: &String, name: &str| format!("/{object}").ends_with(&format!("/{name}"));
        let matches = objects.len() == N
            && names.iter().all(|name| objects.iter().any(|object| is(object, name)))
            && objects.iter().all(|object| names.iter().any(|name| is(object, name)));
        self.require(matches, format!("expected the mock to hold {names:?}, but it holds {objects:#?}"))
    }
}
