//! Reads `samples/`, whose README gives the format.

use acceptance_tests::json::{items, members};
use acceptance_tests::tools;
use serde_json::{Value, json};

use crate::arguments::{Argument, Type};
use crate::schema_discovery::{merge, read};

/// One resource of the configuration.
pub struct Subject {
    pub type_name: String,
    pub label: String,
    /// Its place in the API, with `{attribute}` placeholders.
    pub path: String,
    pub fixed: Value,
    pub samples: Vec<Sample>,
}

pub struct Sample {
    pub argument: Argument,
    pub entry: Value,
}

pub fn subjects(kind: &Type) -> Vec<Subject> {
    let file = tools::repository().join(format!("acceptance-tests/samples/{}.toml", kind.name));
    let file = if file.exists() { read(&file) } else { Value::Null };
    let argument = |path: &str| kind.arguments.iter().find(|argument| argument.path == path);
    let sample = |(path, entry): (&String, &Value)| Sample {
        argument: argument(path).unwrap_or_else(|| panic!("{} has no argument {path}", kind.name)).clone(),
        entry: if entry.is_array() { json!({"values": entry}) } else { entry.clone() },
    };
    let subject = |(label, object): (&String, &Value)| {
        let mut fixed = if argument("name").is_some() { json!({"name": label}) } else { json!({}) };
        [&file["base"], &object["fixed"]].into_iter().filter(|it| it.is_object()).for_each(|it| merge(&mut fixed, it));
        let samples = members(&object["samples"]).map(sample).collect();
        let (type_name, label, path) = (format!("google_{}", kind.name), label.clone(), kind.path.clone());
        Subject { type_name, label, path, fixed, samples }
    };
    members(&file["objects"]).map(subject).collect()
}

impl Subject {
    pub fn address(&self) -> String {
        format!("{}.{}", self.type_name, self.label)
    }

    /// Its body in Terraform's JSON syntax, with each sample's value for this round or with none.
    pub fn body(&self, round: Option<usize>) -> Value {
        let mut body = self.fixed.clone();
        for (sample, round) in self.samples.iter().filter_map(|sample| Some((sample, round?))) {
            *sample.argument.path.split('.').fold(&mut body, |block, name| &mut block[name]) = sample.value(round);
        }
        body
    }

    /// Whether removing the sample leaves the service to keep its last value.
    pub fn keeps(&self, sample: &Sample) -> bool {
        let pointer = format!("/{}", sample.argument.path.replace('.', "/"));
        let block = pointer.rsplit_once('/').map_or("", |(block, _)| block);
        // The service always has a scheduling block, whether or not the configuration does.
        let block_stays = self.fixed.pointer(block).is_some() || block == "/scheduling";
        sample.argument.is_kept && block_stays && self.fixed.pointer(&pointer).is_none()
    }
}

impl Sample {
    pub fn value(&self, round: usize) -> Value {
        nth(&self.entry["values"], round).unwrap_or_else(|| panic!("{} has no values", self.argument.path))
    }

    pub fn shows(&self, round: usize) -> Value {
        nth(&self.entry["shows"], round).unwrap_or_else(|| self.value(round))
    }

    /// Where the API's object shows it; `None` if it does not.
    pub fn pointer(&self) -> Option<&str> {
        let is_hidden = self.argument.update == "local" || self.is_only_sent();
        let of_schema = || self.argument.pointer.as_deref().expect("a sample of a handler's argument needs `at`");
        self.entry["at"].as_str().or_else(|| (!is_hidden).then(of_schema))
    }

    pub fn is_only_sent(&self) -> bool {
        self.argument.update != "local" && (self.argument.is_never_read || self.entry["sent"] == true)
    }
}

fn nth(list: &Value, round: usize) -> Option<Value> {
    items(list).get(round).or(items(list).last()).cloned()
}
