//! The key behind the service-account files that the mock hands out, and the check of what it signed.

use std::io;
use std::sync::OnceLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::Value;

/// One key serves the whole process, because making one is slow.
static KEY: OnceLock<Option<KeyPair>> = OnceLock::new();

pub fn private_key_pem() -> io::Result<String> {
    let key = KEY.get_or_init(|| KeyPair::generate(KeySize::Rsa2048).ok());
    let der = key.as_ref().and_then(|key| key.as_der().ok());
    let der = der.ok_or_else(|| io::Error::other("cannot generate an RSA key"))?;
    // 48 bytes make one line of 64 characters.
    let lines: Vec<String> = der.as_ref().chunks(48).map(|bytes| STANDARD.encode(bytes)).collect();
    Ok(format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", lines.join("\n")))
}

/// The claims of a JSON Web Token that the key signed.
pub fn verified_claims(token: &str) -> Option<Value> {
    let decode = |part: &str| URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let public_key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, KEY.get()?.as_ref()?.public_key());
    public_key.verify(signed.as_bytes(), &decode(signature)?).ok()?;
    let (_header, claims) = signed.split_once('.')?;
    serde_json::from_slice(&decode(claims)?).ok()
}
