//! Checks an OpenID Connect ID token. OpenAI signs only with RS256, which `ring` verifies.

use base64::prelude::*;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use serde::Deserialize;
use serde_json::Value;

use super::error::SignInError;

/// How far this machine's clock may be ahead, in seconds.
const CLOCK_TOLERANCE: i64 = 300;

#[derive(Deserialize)]
pub(super) struct KeySet {
    keys: Vec<Value>,
}

pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
}

pub(super) struct Identity {
    pub subject: String,
    pub email: Option<String>,
}

pub(super) fn verify(
    token: &str,
    keys: &KeySet,
    expected: &Expected<'_>,
) -> Result<Identity, SignInError> {
    let claims = signed_claims(token, keys);
    let claims = claims.ok_or(SignInError::Garbled("an ID token that OpenAI did not sign"))?;
    let is_for_us = match claims["aud"].as_array().map(Vec::as_slice) {
        None => claims["aud"] == expected.client_id,
        Some([only]) => only == expected.client_id,
        Some(several) => {
            several.iter().any(|it| it == expected.client_id) && claims["azp"] == expected.client_id
        }
    };
    let earliest = jiff::Timestamp::now().as_second() - CLOCK_TOLERANCE;
    if claims["exp"].as_i64().is_none_or(|expiry| expiry < earliest) {
        return Err(SignInError::Garbled("an ID token that has expired by this machine's clock"));
    }
    let is_of_attempt = claims["iss"] == expected.issuer && claims["nonce"] == expected.nonce;
    match claims["sub"].as_str().filter(|subject| !subject.is_empty()) {
        Some(subject) if is_for_us && is_of_attempt => Ok(Identity {
            subject: subject.to_owned(),
            email: claims["email"].as_str().map(str::to_owned),
        }),
        _ => Err(SignInError::Garbled("an ID token of another sign-in")),
    }
}

fn signed_claims(token: &str, keys: &KeySet) -> Option<Value> {
    let bytes = |text: &str| BASE64_URL_SAFE_NO_PAD.decode(text).ok();
    let json = |text: &str| serde_json::from_slice::<Value>(&bytes(text)?).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let (header, claims) = signed.split_once('.')?;
    let header = json(header).filter(|header| header["alg"] == "RS256")?;
    let key = keys.keys.iter().find(|key| key["kid"] == header["kid"])?;
    let key =
        RsaPublicKeyComponents { n: bytes(key["n"].as_str()?)?, e: bytes(key["e"].as_str()?)? };
    key.verify(&RSA_PKCS1_2048_8192_SHA256, signed.as_bytes(), &bytes(signature)?).ok()?;
    json(claims)
}
