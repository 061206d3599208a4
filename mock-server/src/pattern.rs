//! Picking out requests by method and path.

use crate::request::Request;

/// A method and a whole path without its query. In either, `*` stands for any run of characters.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    method: String,
    path: String,
}

impl Pattern {
    pub fn new(method: &str, path: &str) -> Self {
        Self { method: method.to_ascii_uppercase(), path: path.to_owned() }
    }

    pub fn matches(&self, request: &Request) -> bool {
        glob(&self.method, &request.method) && glob(&self.path, &request.path)
    }
}

fn glob(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    let after_piece =
        |text: &'_ str, from: usize, piece: &str| Some(from + text.get(from..)?.find(piece)? + piece.len());
    inner.is_some_and(|text| middle.split('*').try_fold(0, |from, piece| after_piece(text, from, piece)).is_some())
}

#[cfg(test)]
mod tests {
    use super::glob;

    #[test]
    fn a_star_matches_any_run_and_the_rest_is_literal() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("*/disks", "/zones/a/disks", true),
            ("*/disks", "/zones/a/disks/data", false),
            ("/sql/*/users*", "/sql/v1beta4/instances/db/users/ann", true),
            ("*a*b*", "ba", false),
            ("ab*ba", "aba", false),
            ("/token", "/v1/token", false),
        ] {
            assert_eq!(glob(pattern, text), expected, "{pattern} against {text}");
        }
    }
}
