//! Durations as configurations write them: `90s`, `1h30m`, `1.5h`.

use std::time::Duration;

use jiff::SignedDuration;

pub fn parse(text: &str) -> Option<Duration> {
    if text == "0" {
        return Some(Duration::ZERO);
    }
    text.parse::<SignedDuration>().ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_combine_and_negatives_are_refused() {
        assert_eq!(parse("1h30m"), Some(Duration::from_secs(5400)));
        assert_eq!(parse("1.5h"), Some(Duration::from_secs(5400)));
        assert_eq!(parse("250ms"), Some(Duration::from_millis(250)));
        assert_eq!([parse("-1s"), parse("10"), parse("soon")], [None; 3]);
    }
}
