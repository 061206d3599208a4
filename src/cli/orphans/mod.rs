//! `orphans`: reports the disks that will not die with a VM, and sweeps those that nothing uses.

mod advice;
mod disk;
mod groups;
mod inventory;
mod link;
mod output;
mod prices;
mod report;
mod snapshot;
mod state;
mod sweep;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jiff::{Span, SpanRelativeTo, Timestamp};

use self::inventory::Filter;
use self::output::Format;
use self::prices::Prices;
use self::report::{Report, Status};
use self::state::States;
use self::sweep::Outcome;
use super::text::{count, tell};
use super::{Error, print};
use crate::api::{Client, Settings, environment};

const ORPHANS_EXIST: u8 = 3;

const AFTER_HELP: &str = "\
Statuses:
  orphan       Attached to nothing, and in no state given with --state
  outlives-vm  Attached without auto-delete: the next orphan
  managed      Attached to nothing, but in a given state
  claimed      Attached to nothing, but owned by Kubernetes or a managed instance group

Credentials and endpoints come from the same environment variables as the provider's.

Exit codes: 0 success, 1 an error or an incomplete report, 2 wrong arguments, 3 --check found orphans.";

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Arguments {
    /// A project to look in; repeat for several [default: GOOGLE_PROJECT]
    #[arg(long = "project", value_name = "PROJECT", value_delimiter = ',')]
    projects: Vec<String>,
    #[command(flatten)]
    filter: Filter,
    /// A Terraform state whose disks are not orphans; repeat for several. `-` reads standard input
    #[arg(long = "state", value_name = "FILE")]
    states: Vec<PathBuf>,
    /// A TOML file of prices to use before the built-in ones
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Exit with code 3 if any orphan exists, or is left after --delete
    #[arg(long)]
    check: bool,
    /// Take a snapshot of each orphan that is old enough, then delete it
    #[arg(long, help_heading = "Sweeping")]
    delete: bool,
    /// Delete only disks that have been unattached this long, such as 30d, 12h or 0s
    #[arg(long, value_name = "AGE", default_value = "7d", value_parser = parse_age)]
    #[arg(requires = "delete", help_heading = "Sweeping")]
    older_than: Duration,
    /// Delete without taking snapshots
    #[arg(long, requires = "delete", help_heading = "Sweeping")]
    no_snapshot: bool,
    /// Delete without asking
    #[arg(long, short, requires = "delete", help_heading = "Sweeping")]
    yes: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let states = States::load(&arguments.states)?;
    let prices = Prices::load(arguments.prices.as_deref())?;
    let mut projects: BTreeSet<_> = arguments.projects.iter().cloned().collect();
    if projects.is_empty() {
        projects.insert(environment::project().ok_or(Error::NoProject)?);
    }
    if arguments.states.is_empty() {
        tell("Warning: without --state, a disk that Terraform manages cannot be told from an orphan.");
    }
    let client = Client::new(Settings::default().or_environment())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Error::io("start", error))?;

    let mut report = runtime.block_on(survey(&client, &projects, &arguments.filter, &states, prices))?;
    if arguments.delete {
        runtime.block_on(sweep::run(&client, &mut report, arguments))?;
    }
    print(|out| output::write(&report, arguments.format, out))?;

    let failed = report.rows.iter().filter(|row| matches!(row.sweep, Some(Outcome::Failed(_)))).count();
    if failed > 0 {
        tell(format_args!("Error: {} could not be swept. Run the command again to retry.", count(failed, "disk")));
    }
    let orphans_exist = report.remaining().any(|row| row.status == Status::Orphan);
    Ok(match (failed == 0 && report.problems.is_empty(), arguments.check && orphans_exist) {
        (false, _) => ExitCode::FAILURE,
        (true, true) => ORPHANS_EXIST.into(),
        (true, false) => ExitCode::SUCCESS,
    })
}

/// Builds the report. A project or zone that cannot be listed does not hide the others.
async fn survey(
    client: &Client,
    projects: &BTreeSet<String>,
    filter: &Filter,
    states: &States,
    prices: Prices,
) -> Result<Report, Error> {
    client.access_token().await?;
    let mut report = Report::new(prices, Timestamp::now());
    for project in projects {
        let progress = spinner(format!("Reading {project}: disk"));
        let inventory = inventory::take(client, project, filter, &progress).await;
        progress.finish_and_clear();
        let problems = match inventory {
            Ok(mut inventory) => {
                tell(format_args!("Read {} in {project}.", count(progress.position() as usize, "disk")));
                let gaps = std::mem::take(&mut inventory.gaps);
                report.add(inventory, states);
                gaps.into_iter().map(|gap| format!("The report lacks part of {project}: {gap}")).collect()
            }
            Err(Error::Api(error)) => vec![format!("The report lacks all of {project}: {error}")],
            Err(error) => return Err(error),
        };
        problems.iter().for_each(|problem| tell(format_args!("Error: {problem}")));
        report.problems.extend(problems);
    }
    report.sort();
    Ok(report)
}

/// A counter on standard error, drawn only on a terminal.
fn spinner(message: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} {human_pos}");
    let spinner = ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    spinner.set_message(super::text::printable(&message).into_owned());
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn parse_age(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    (duration.ok().and_then(|duration| duration.try_into().ok()))
        .ok_or("give a number and a unit, from w (weeks) and d down to h, m (minutes) and s, such as 30d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_needs_a_unit_of_fixed_length() {
        for (text, hours) in [("0s", 0), ("7d", 168), ("2w", 336), ("1d12h", 36), ("120m", 2)] {
            assert_eq!(parse_age(text), Ok(Duration::from_hours(hours)), "{text}");
        }
        for text in ["7", "-1d", "1mo", "1y", ""] {
            assert!(parse_age(text).is_err(), "{text}");
        }
    }
}
