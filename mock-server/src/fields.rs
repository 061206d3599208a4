//! Partial answers: the `fields` parameter, as in `items(name,disks/source),nextPageToken`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::error::{ApiError, ApiResult};

const MAX_DEPTH: usize = 32;

/// The fields to keep of an object. An empty selection keeps everything.
#[derive(Clone, Default)]
pub(crate) struct Selection(BTreeMap<String, Selection>);

impl Selection {
    pub fn parse(text: &str) -> ApiResult<Self> {
        let mut selection = Self::default();
        match selection.read_list(text, 0) {
            Some("") => Ok(selection),
            _ => Err(ApiError::new(400, "invalidParameter", format!("Invalid field selection {text}"))),
        }
    }

    /// Reads comma-separated paths and returns the unread rest.
    fn read_list<'a>(&mut self, mut text: &'a str, depth: usize) -> Option<&'a str> {
        loop {
            text = self.read_path(text, depth)?;
            match text.strip_prefix(',') {
                Some(rest) => text = rest,
                None => return Some(text),
            }
        }
    }

    fn read_path<'a>(&mut self, text: &'a str, depth: usize) -> Option<&'a str> {
        let (name, rest) = text.split_at(text.find([',', '/', '.', '(', ')']).unwrap_or(text.len()));
        if name.trim().is_empty() || depth > MAX_DEPTH {
            return None;
        }
        let inner = self.0.entry(name.trim().to_owned()).or_default();
        if let Some(rest) = rest.strip_prefix(['/', '.']) {
            inner.read_path(rest, depth + 1)
        } else if let Some(rest) = rest.strip_prefix('(') {
            inner.read_list(rest, depth + 1)?.strip_prefix(')')
        } else {
            Some(rest)
        }
    }

    pub fn apply(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Value::Object(fields) => fields.retain(|name, field| {
                let inner = self.0.get(name).or_else(|| self.0.get("*"));
                inner.inspect(|inner| inner.apply(field)).is_some()
            }),
            _ => {}
        }
    }
}
