//! `cargo dist` packs the binary under test, and a real engine installs it from that mirror.

use std::fs::{self, File};
use std::path::Path;

use acceptance_tests::provider::{self, NAME, SOURCE};
use acceptance_tests::{Case, Engine, Run};
use rawzip::ZipArchiveWriter;
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn dist(case: &Case, binary: impl AsRef<Path>) -> Run {
    Run::of(case.command(env!("CARGO_BIN_EXE_dist")).args(["--level=1", "--binary"]).arg(binary.as_ref()))
}

fn engine(case: &Case, arguments: &[&str]) -> Run {
    Run::of(case.command(Engine::current().path()).args(arguments))
}

/// Stands in for an archive that was built elsewhere.
fn foreign_archive(folder: &Path, version: &str) -> String {
    let name = format!("{NAME}_{version}_freebsd_arm.zip");
    let mut zip = ZipArchiveWriter::new(File::create(folder.join(&name)).unwrap());
    let (mut entry, counter) = zip.new_file(NAME).start().unwrap();
    let (_, descriptor) = counter.wrap(&mut entry).finish().unwrap();
    entry.finish(descriptor).unwrap();
    zip.finish().unwrap();
    name
}

#[test]
fn an_engine_installs_and_locks_the_release() {
    let mut case = Case::example("auto-delete");
    let folder = case.folder().join("dist").join(SOURCE);
    fs::create_dir_all(&folder).unwrap();
    let other_platform = foreign_archive(&folder, VERSION);
    foreign_archive(&folder, "0.0.1");

    let printed = dist(&case, provider::binary()).success().stdout;
    let archive = printed.lines().next().unwrap().rsplit('/').next().unwrap();
    let platform = engine(&case, &["version", "-json"]).json()["platform"].as_str().unwrap().to_owned();
    assert_eq!(archive, format!("{NAME}_{VERSION}_{platform}.zip"));

    let manifest = format!("{NAME}_{VERSION}_manifest.json");
    let declared: Value = serde_json::from_slice(&fs::read(folder.join(&manifest)).unwrap()).unwrap();
    assert_eq!(declared, json!({"version": 1, "metadata": {"protocol_versions": ["6.0"]}}));
    let sums = format!("{NAME}_{VERSION}_SHA256SUMS");
    let verified = Run::of(case.command("sha256sum").current_dir(&folder).args(["-c", &sums])).success();
    let mut listed = [&other_platform, archive, &manifest].map(|name| format!("{name}: OK\n"));
    listed.sort();
    assert_eq!(verified.stdout, listed.concat());

    let lock_file = case.folder().join(".terraform.lock.hcl");
    let locked_builds = || fs::read_to_string(&lock_file).unwrap().matches("\"h1:").count();
    engine(&case, &["init", "-plugin-dir=dist"]).success();
    let unpacked = case.folder().join(format!(".terraform/providers/{SOURCE}/{VERSION}/{platform}"));
    assert!(unpacked.join(format!("{NAME}_v{VERSION}")).is_file());
    engine(&case, &["validate"]).success();
    assert_eq!(locked_builds(), 1);
    engine(&case, &["providers", "lock", "-fs-mirror=dist", "-platform=freebsd_arm", SOURCE]).success();
    assert_eq!(locked_builds(), 2);

    let manual = include_str!("../../docs/install.md");
    let settings = manual.split("```").find_map(|block| block.strip_prefix("terraform\n")).unwrap();
    let settings = settings.replace("/srv/terraform-mirror", case.folder().join("dist").to_str().unwrap());
    case.file("mirror.tfrc", settings).env("TF_CLI_CONFIG_FILE", "mirror.tfrc");
    fs::remove_dir_all(case.folder().join(".terraform")).unwrap();
    engine(&case, &["init"]).success();

    // The same lock file serves a colleague who ran `install`.
    fs::remove_dir_all(case.folder().join(".terraform")).unwrap();
    assert!(case.file("mirror.tfrc", "").cli(["install"]).succeeded());
    engine(&case, &["init", "-lockfile=readonly"]).success();
}

#[test]
fn a_binary_that_is_not_the_provider_is_refused() {
    let case = Case::new();
    for (binary, cause) in [("./absent", "cannot run ./absent"), ("false", "ended with"), ("true", "installed nothing")]
    {
        let run = dist(&case, binary);
        assert!(!run.succeeded() && run.says(cause), "{run}");
    }
    assert!(!case.folder().join("dist").exists());
}
