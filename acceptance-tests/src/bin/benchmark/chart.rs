//! Draws the rows that have a rival as pairs of bars, each pair on its own scale.

use crate::table::Row;

const WIDTH: usize = 820;
const LABELS: usize = 320;
const LONGEST_BAR: f64 = 420.0;
const HEADING: usize = 56;
const ROW: usize = 42;
const BAR: usize = 15;
const COLOURS: [&str; 2] = ["#9aa0a6", "#1a73e8"];

pub fn svg(rows: &[Row], conditions: &str) -> String {
    let pairs: Vec<_> = rows.iter().filter_map(|row| Some((row, [row.other?, row.ours?]))).collect();
    let height = HEADING + pairs.len() * ROW;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        format!(r#"<text x="12" y="20">{conditions}. Shorter is better.</text>"#),
        bar(LABELS, 30, 15.0, COLOURS[0], "hashicorp/google or gcloud"),
        bar(LABELS + 230, 30, 15.0, COLOURS[1], "terraform-provider-gcp"),
    ];
    for (index, (row, figures)) in pairs.into_iter().enumerate() {
        let top = HEADING + index * ROW;
        let label = row.work.replace('`', "");
        parts.push(format!(r#"<text x="{}" y="{}" text-anchor="end">{label}</text>"#, LABELS - 10, top + BAR + 5));
        let scale = LONGEST_BAR / figures[0].max(figures[1]).max(f64::MIN_POSITIVE);
        for (place, (figure, colour)) in figures.into_iter().zip(COLOURS).enumerate() {
            parts.push(bar(LABELS, top + place * (BAR + 1), figure * scale, colour, &row.unit.show(figure)));
        }
    }
    parts.push("</svg>\n".to_owned());
    parts.join("\n")
}

fn bar(left: usize, top: usize, length: f64, colour: &str, label: &str) -> String {
    let rectangle = format!(r#"<rect x="{left}" y="{top}" width="{length:.1}" height="{BAR}" fill="{colour}"/>"#);
    format!(r#"{rectangle}<text x="{:.1}" y="{}">{label}</text>"#, left as f64 + length + 6.0, top + BAR - 3)
}
