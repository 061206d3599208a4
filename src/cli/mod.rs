//! The command line that a person gets by starting the binary: `install`, `orphans` and `completions`.

mod error;
mod install;
mod orphans;
mod text;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::error::Error;

const NAME: &str = env!("CARGO_PKG_NAME");

/// A Terraform and OpenTofu provider for Compute Engine and Cloud SQL.
#[derive(Debug, Parser)]
#[command(name = NAME, version, arg_required_else_help = true, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str =
    "Terraform and OpenTofu start this plugin themselves. Run `install` once, so that they find it.";

#[derive(Debug, Subcommand)]
enum Command {
    /// Put this binary where Terraform and OpenTofu look for providers
    Install(install::Arguments),
    /// Find disks that have lost their VM or will outlive it, and delete them safely
    Orphans(orphans::Arguments),
    /// Print a script that completes this command in a shell
    Completions { shell: Shell },
}

/// Runs the command given in the process's arguments. It starts its own async runtime.
pub fn run() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Install(arguments) => install::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Orphans(arguments) => orphans::run(&arguments),
        Command::Completions { shell } => completions(shell).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        text::tell(format_args!("Error: {error}"));
        ExitCode::FAILURE
    })
}

fn completions(shell: Shell) -> Result<(), Error> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), NAME, &mut script);
    print(|out| out.write_all(&script))
}

/// Writes to standard output. A reader that stops early, such as `head`, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io("write the output", error)),
        _ => Ok(()),
    }
}
