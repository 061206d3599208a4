//! Compiles `proto/` into gRPC servers, without `protoc`.

use std::error::Error;

pub fn compile() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["provider.proto", "controller.proto"], ["proto"])?;
    Ok(tonic_prost_build::configure().build_client(false).build_transport(false).compile_fds(descriptors)?)
}
