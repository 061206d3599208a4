//! Google's Discovery documents, as a second opinion on the requests and answers that pass through the mock.

use std::fs;
use std::sync::LazyLock;

use mock_server::LoggedRequest;
use serde_json::Value;

use crate::json::{members, text};
use crate::tools;

/// One API's Discovery document.
pub struct Api {
    document: Value,
    routes: Vec<Route>,
}

struct Route {
    /// `None` stands for a parameter.
    segments: Vec<Option<String>>,
    method: Value,
}

impl Api {
    pub fn compute() -> &'static Api {
        static COMPUTE: LazyLock<Api> = LazyLock::new(|| Api::load("compute.v1"));
        &COMPUTE
    }

    pub fn sql() -> &'static Api {
        static SQL: LazyLock<Api> = LazyLock::new(|| Api::load("sqladmin.v1beta4"));
        &SQL
    }

    fn serving(path: &str) -> Option<&'static Api> {
        match path.split('/').nth(1) {
            Some("compute") => Some(Api::compute()),
            Some("sql") => Some(Api::sql()),
            _ => None,
        }
    }

    fn load(name: &str) -> Api {
        let bytes = fs::read(tools::discovery_document(name)).expect("cannot read a Discovery document");
        let mut document: Value = serde_json::from_slice(&bytes).expect("a Discovery document is JSON");
        let mut routes = Vec::new();
        let prefix = text(&document["servicePath"]).to_owned();
        collect_routes(document["resources"].take(), &prefix, &mut routes);
        // Where two routes fit, as `images/family/{family}` and `images/{image}/…` may, the more literal one wins.
        routes.sort_by_key(|route| route.segments.iter().filter(|segment| segment.is_none()).count());
        Api { document, routes }
    }

    /// The description of the method that serves `verb` at `path`, which starts at the server's root.
    pub fn method(&self, verb: &str, path: &str) -> Option<&Value> {
        let segments: Vec<&str> = path.trim_start_matches('/').split('/').collect();
        let fits = |route: &&Route| {
            route.segments.len() == segments.len()
                && route.segments.iter().zip(&segments).all(|(own, given)| own.as_ref().is_none_or(|own| own == given))
                && route.method["httpMethod"] == verb
        };
        self.routes.iter().find(fits).map(|route| &route.method)
    }

    /// The description of a type, such as `Disk`.
    pub fn schema(&self, name: &str) -> Option<&Value> {
        self.document["schemas"].get(name)
    }

    /// Follows a `$ref` to the schema that it names.
    pub fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().map_or(schema, |name| &self.document["schemas"][name])
    }

    fn check_query(&self, method: &Value, request: &LoggedRequest, findings: &mut Vec<String>) {
        for (name, _) in &request.query {
            if method["parameters"][name]["location"] != "query" && self.document["parameters"][name].is_null() {
                findings.push(format!("unknown query parameter {name}"));
            }
        }
        for (name, parameter) in members(&method["parameters"]) {
            if parameter["location"] == "query" && parameter["required"] == true && request.param(name).is_none() {
                findings.push(format!("missing query parameter {name}"));
            }
        }
    }

    /// `place` starts with `request` or `answer`. Google reads more forms than it writes.
    fn check_value(&self, schema: &Value, value: &Value, place: &str, findings: &mut Vec<String>) {
        let schema = self.resolve(schema);
        let is_input = place.starts_with("request");
        let is_long = text(&schema["format"]).ends_with("int64");
        let fits = match (text(&schema["type"]), value) {
            ("any", _) | ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => true,
            (_, Value::Null) => is_input,
            ("integer", Value::Number(number)) => !number.is_f64(),
            ("string", Value::Number(number)) => is_input && is_long && !number.is_f64(),
            ("string", Value::String(digits)) if is_long => digits.parse::<i128>().is_ok(),
            ("string", Value::String(_)) => schema["enum"].as_array().is_none_or(|choices| choices.contains(value)),
            ("array", Value::Array(items)) => {
                let place = format!("{place}[]");
                items.iter().for_each(|item| self.check_value(&schema["items"], item, &place, findings));
                true
            }
            ("object", Value::Object(fields)) => {
                for (name, field) in fields {
                    match schema["properties"].get(name).or(schema.get("additionalProperties")) {
                        Some(schema) => self.check_value(schema, field, &format!("{place}.{name}"), findings),
                        None => findings.push(format!("{place}.{name} is an unknown field")),
                    }
                }
                true
            }
            _ => false,
        };
        if !fits {
            let kind = schema.get("enum").or(schema.get("format")).unwrap_or(&schema["type"]);
            findings.push(format!("{place} is {value}, not {kind}"));
        }
    }
}

fn collect_routes(resources: Value, prefix: &str, routes: &mut Vec<Route>) {
    let owned = |object| if let Value::Object(members) = object { members } else { Default::default() };
    for mut resource in owned(resources).into_values() {
        for method in owned(resource["methods"].take()).into_values() {
            let path = format!("{prefix}{}", text(method.get("flatPath").unwrap_or(&method["path"])));
            let segments = path.split('/').map(|part| (!part.starts_with('{')).then(|| part.to_owned())).collect();
            routes.push(Route { segments, method });
        }
        collect_routes(resource["resources"].take(), prefix, routes);
    }
}

/// The API method of a request, such as `disks.resize` or `sql.instances.patch`; failing that, its verb and path.
pub fn method_name(request: &LoggedRequest) -> String {
    match Api::serving(&request.path).and_then(|api| api.method(&request.method, &request.path)) {
        Some(method) => text(&method["id"]).trim_start_matches("compute.").to_owned(),
        None => format!("{} {}", request.method, request.path),
    }
}

/// Where an exchange departs from Discovery. Other people's programs are not judged, only the answers they get.
/// Nor is the content of a refused request, since tests send bad input on purpose.
pub(crate) fn departures(request: &LoggedRequest, is_ours: bool) -> Vec<String> {
    let Some(api) = Api::serving(&request.path) else { return Vec::new() };
    let accepted = request.status == 200;
    let mut findings = Vec::new();
    match api.method(&request.method, &request.path) {
        None if is_ours || accepted => findings.push("unknown method".to_owned()),
        None => {}
        Some(method) => {
            if is_ours {
                api.check_query(method, request, &mut findings);
            }
            if is_ours && accepted && !request.body.is_null() {
                match method.get("request") {
                    Some(schema) => api.check_value(schema, &request.body, "request", &mut findings),
                    None => findings.push("takes no body".to_owned()),
                }
            }
            if let Some(schema) = method.get("response").filter(|_| accepted && !request.answer.is_null()) {
                api.check_value(schema, &request.answer, "answer", &mut findings);
            }
        }
    }
    findings.into_iter().map(|finding| format!("{}: {finding}", method_name(request))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_kind_of_departure_is_found() {
        let mut request = LoggedRequest {
            method: "POST".into(),
            path: "/compute/v1/projects/p/zones/z/disks".into(),
            query: vec![("requestId".into(), "1".into()), ("force".into(), "true".into())],
            headers: Default::default(),
            body: json!({"name": "d", "sizeGb": 10, "colour": "red", "labels": {"a": 1}, "architecture": "Z80"}),
            status: 200,
            answer: json!({"id": 7, "status": "DONE"}),
        };
        let found = departures(&request, true).join("\n");
        for finding in ["parameter force", "request.colour", "request.labels.a", "request.architecture", "answer.id"] {
            assert!(found.contains(finding), "{finding} is not in {found}");
        }
        assert_eq!(found.lines().count(), 5, "{found}");
        assert_eq!(departures(&request, false), [r#"disks.insert: answer.id is 7, not "uint64""#]);
        request.path += "/d/shrink";
        assert!(departures(&request, true).concat().ends_with("unknown method"));
    }
}
