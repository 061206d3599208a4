//! What the server does in answer to a request, before it is put on the wire.

use serde_json::Value;

use crate::error::{ApiError, ApiResult};

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Payload,
}

#[derive(Clone, Debug)]
pub(crate) enum Payload {
    Json(Value),
    Text {
        content_type: &'static str,
        text: String,
    },
    /// The connection closes without an answer.
    Dropped,
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body: Payload::Json(body) }
    }

    pub fn text(status: u16, content_type: &'static str, text: impl Into<String>) -> Self {
        Self { status, headers: Vec::new(), body: Payload::Text { content_type, text: text.into() } }
    }

    /// An error page of Google's front end, which knows nothing of the API's JSON.
    pub fn html(status: u16, message: &str) -> Self {
        let page = format!("<!DOCTYPE html>\n<html lang=en><title>Error {status}</title><p>{message}</p></html>\n");
        Self::text(status, "text/html; charset=UTF-8", page)
    }

    pub fn dropped() -> Self {
        Self { status: 0, headers: Vec::new(), body: Payload::Dropped }
    }

    /// The JSON body, or null if there is none.
    pub fn to_json(&self) -> Value {
        match &self.body {
            Payload::Json(body) => body.clone(),
            Payload::Text { .. } | Payload::Dropped => Value::Null,
        }
    }
}

impl From<ApiError> for Reply {
    fn from(error: ApiError) -> Self {
        Self::json(error.status, error.body())
    }
}

impl From<ApiResult> for Reply {
    fn from(result: ApiResult) -> Self {
        result.map_or_else(Self::from, |body| Self::json(200, body))
    }
}
