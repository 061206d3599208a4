//! Runs the mock server until it is interrupted, and prints the variables that point a client at it.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use mock_server::{Fault, MockServer, Options, Rule, Variant, parse_duration};

/// A stateful stand-in for the Compute Engine and Cloud SQL APIs, on loopback.
///
/// Prints the shell lines that point Terraform, OpenTofu and gcloud at it, then serves until interrupted.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The delay added to every request, such as 50ms
    #[arg(long, default_value = "0s", value_name = "DURATION", value_parser = parse_duration)]
    latency: Duration,
    /// How long every operation takes, such as 2s
    #[arg(long, default_value = "0s", value_name = "DURATION", value_parser = parse_duration)]
    operation_time: Duration,
    /// The share of API requests that meet a random fault, from 0 to 1
    #[arg(long, default_value_t = 0.0, value_name = "RATE", value_parser = parse_rate)]
    fault_rate: f64,
    /// The seed of the random faults
    #[arg(long, default_value_t = 1, requires = "fault_rate")]
    seed: u64,
    /// The faults to draw from, such as 503,drop-after [default: the transient ones]
    #[arg(long, value_name = "FAULTS", value_delimiter = ',', requires = "fault_rate")]
    fault_kinds: Vec<Fault>,
    /// A scripted fault, such as '503-after,method=POST,path=*/disks,nth=2,times=3'; repeatable
    #[arg(long, value_name = "RULE")]
    fault: Vec<Rule>,
    /// Another reading of behaviour that Google does not document; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    variant: Vec<Variant>,
    /// Describe the variants and exit
    #[arg(long)]
    list_variants: bool,
    /// How long the access tokens that the server issues stay valid
    #[arg(long, default_value = "1h", value_name = "DURATION", value_parser = parse_duration)]
    token_lifetime: Duration,
    /// Write a service-account key that this run accepts to a new file
    #[arg(long, value_name = "PATH")]
    key_file: Option<PathBuf>,
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).ok_or("give a number from 0 to 1, such as 0.2")
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.list_variants { list_variants() } else { serve(arguments) };
    outcome.map_or_else(
        |error| {
            eprintln!("mock-server: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn list_variants() -> Result<(), Box<dyn Error>> {
    let lines: String = Variant::ALL.iter().map(|variant| format!("{variant:36}{}\n", variant.summary())).collect();
    Ok(io::stdout().write_all(lines.as_bytes())?)
}

fn serve(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { port, latency, operation_time, variant: variants, .. } = arguments;
    let mock = MockServer::start(Options { port, latency, operation_time, variants, log_requests: false })
        .map_err(|error| format!("cannot listen on port {port}: {error}; choose another with --port"))?;
    mock.set_token_lifetime(arguments.token_lifetime);
    let kinds = if arguments.fault_kinds.is_empty() { Fault::TRANSIENT } else { &arguments.fault_kinds };
    mock.inject_at_random(arguments.fault_rate, arguments.seed, kinds);
    for rule in arguments.fault {
        mock.inject(rule);
    }
    if let Some(path) = arguments.key_file {
        let key = mock.service_account_key("terraform@mock-project.iam.gserviceaccount.com")?;
        // Never over an existing file, which might be a real key.
        fs::File::create_new(&path)
            .and_then(|mut file| writeln!(file, "{key:#}"))
            .map_err(|error| format!("cannot write a new key file at {}: {error}", path.display()))?;
    }

    let exports: String = mock.env().iter().map(|(name, value)| format!("export {name}='{value}'\n")).collect();
    io::stdout().write_all(exports.as_bytes())?;
    eprintln!("Serving at {}. Run the export lines in the client's shell; Ctrl-C stops the server.", mock.url());
    loop {
        std::thread::park();
    }
}
