//! A folder of configuration, and the files that connect it to the chosen providers.

use std::fs;
use std::path::{Path, PathBuf};

use crate::tools::OFFICIAL_SOURCE;
use crate::{PROJECT, ZONE, provider, tools};

/// Which provider answers to which local name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Providers {
    /// `google` is this provider.
    Ours,
    /// `google` is hashicorp/google.
    Official,
    /// `google` is hashicorp/google, and `provider = gcp` picks this provider.
    SideBySide,
}

/// Merged into the folder's own blocks, so that a configuration written for one provider runs on the other.
const WIRING: &str = "harness_override.tf";

/// A root module and the modules below it.
pub struct Workspace {
    pub folder: PathBuf,
    pub providers: Providers,
    pub provider_arguments: String,
}

impl Workspace {
    pub fn new(folder: PathBuf, providers: Providers, provider_arguments: String) -> Workspace {
        fs::create_dir_all(&folder).expect("cannot create a workspace");
        Workspace { folder, providers, provider_arguments }
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let file = self.folder.join(path);
        fs::create_dir_all(file.parent().expect("a file has a folder")).expect("cannot create a folder");
        fs::write(&file, contents).unwrap_or_else(|error| panic!("cannot write {}: {error}", file.display()));
    }

    /// Copies the files of `source`, without the state and caches that a run by hand leaves there.
    pub fn copy_from(&self, source: &Path) {
        for file in files_under(source).iter().filter(|file| !file.to_string_lossy().contains(".tfstate")) {
            let contents = fs::read(file).expect("cannot read an example");
            self.write(file.strip_prefix(source).expect("the file lies in the folder"), contents);
        }
    }

    /// Gives every module the `required_providers` and provider blocks that it does not bring itself.
    pub fn wire(&self) {
        let mut modules = vec![self.folder.clone()];
        let files = files_under(&self.folder);
        modules
            .extend(files.iter().filter(|file| is_configuration(file)).flat_map(|file| file.parent()).map(Into::into));
        modules.sort();
        modules.dedup();
        for module in modules {
            let own = configuration_in(&module);
            let mut wiring = String::new();
            if self.providers == Providers::Official || !own.contains("required_providers") {
                let sources = self.names().map(|(name, source)| format!("    {name} = {{ source = \"{source}\" }}\n"));
                wiring = format!("terraform {{\n  required_providers {{\n{}  }}\n}}\n", sources.collect::<String>());
            }
            if module == self.folder {
                wiring.extend(self.names().map(|(name, source)| self.provider_block(name, source, &own)));
            }
            self.write(module.join(WIRING), wiring);
        }
    }

    fn names(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let google = if self.providers == Providers::Ours { provider::SOURCE } else { OFFICIAL_SOURCE };
        [("google", google)]
            .into_iter()
            .chain((self.providers == Providers::SideBySide).then_some(("gcp", provider::SOURCE)))
    }

    fn provider_block(&self, name: &str, source: &str, own: &str) -> String {
        let mut arguments = self.provider_arguments.clone();
        if !own.contains(&format!("provider \"{name}\"")) {
            arguments += &format!("\n  project = \"{PROJECT}\"\n  zone = \"{ZONE}\"");
        }
        if source == OFFICIAL_SOURCE && !arguments.contains("poll_interval") {
            arguments += "\n  poll_interval = \"20ms\"";
        }
        if arguments.is_empty() { arguments } else { format!("provider \"{name}\" {{\n{arguments}\n}}\n") }
    }

    /// The lines that declare modules and their sources. When they change, the engine has to look for modules again.
    pub fn module_calls(&self) -> Vec<String> {
        let files = files_under(&self.folder).into_iter().filter(|file| is_configuration(file));
        let is_call =
            |line: &&str| line.starts_with("module \"") || (line.starts_with("source") && line.contains("\"."));
        files
            .flat_map(|file| read(&file).lines().map(str::trim).filter(is_call).map(Into::into).collect::<Vec<_>>())
            .collect()
    }
}

/// The folder of `examples/NAME`.
pub fn example(name: &str) -> PathBuf {
    tools::repository().join("examples").join(name)
}

fn is_configuration(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "tf") && !file.ends_with(WIRING)
}

fn configuration_in(module: &Path) -> String {
    let files = entries(module).filter(|file| is_configuration(file));
    files.map(|file| read(&file)).collect::<Vec<_>>().join("\n")
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).expect("cannot read a configuration")
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    entries(folder).flat_map(|entry| if entry.is_dir() { files_under(&entry) } else { vec![entry] }).collect()
}

/// What a folder holds, except hidden entries.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot read {}: {error}", folder.display()));
    entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).map(|entry| entry.path())
}
