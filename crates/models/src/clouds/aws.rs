//! Makes Bedrock's short-term API key from IAM credentials, as AWS's token generator does: it is
//! one fixed URL, presigned with Signature Version 4.

use std::path::Path;

use base64::prelude::*;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::{digest, hmac};
use serde::Deserialize;

use super::{cli, setting};

const HOST: &str = "bedrock.amazonaws.com";
const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const LIFE_IN_SECONDS: u32 = 3600;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Credentials {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
}

impl Credentials {
    pub fn in_environment() -> Option<Self> {
        Some(Self {
            access_key_id: setting(&None, &["AWS_ACCESS_KEY_ID"])?,
            secret_access_key: setting(&None, &["AWS_SECRET_ACCESS_KEY"])?,
            session_token: setting(&None, &["AWS_SESSION_TOKEN"]),
        })
    }

    /// The CLI knows profiles, single sign-on and roles.
    pub async fn find(profile: Option<&str>, workdir: &Path) -> Result<Self, String> {
        if let Some(credentials) = Self::in_environment().filter(|_| profile.is_none()) {
            return Ok(credentials);
        }
        let profile = profile.map(|name| format!("--profile={name}"));
        let mut words = vec!["configure", "export-credentials", "--format", "process"];
        words.extend(profile.as_deref());
        let printed = cli::output("aws", &words, workdir).await?;
        // The parser's own message could quote a secret.
        serde_json::from_str(&printed).map_err(|_| "aws printed no credentials".to_owned())
    }

    pub fn bedrock_token(&self, region: &str, now: Timestamp) -> String {
        let (day, time) = (now.strftime("%Y%m%d"), now.strftime("%Y%m%dT%H%M%SZ"));
        let scope = format!("{day}/{region}/bedrock/aws4_request");
        let credential = format!("{}/{scope}", self.access_key_id);
        let mut query = format!(
            "Action=CallWithBearerToken&X-Amz-Algorithm={ALGORITHM}&X-Amz-Credential={}\
             &X-Amz-Date={time}&X-Amz-Expires={LIFE_IN_SECONDS}",
            utf8_percent_encode(&credential, RESERVED)
        );
        if let Some(token) = &self.session_token {
            query += &format!("&X-Amz-Security-Token={}", utf8_percent_encode(token, RESERVED));
        }
        let signed = "X-Amz-SignedHeaders=host";
        let request = format!("POST\n/\n{query}&{signed}\nhost:{HOST}\n\nhost\n{}", sha256(""));
        let to_sign = format!("{ALGORITHM}\n{time}\n{scope}\n{}", sha256(&request));
        let secret = format!("AWS4{}", self.secret_access_key).into_bytes();
        let key = scope.split('/').fold(secret, |key, part| sign(&key, part));
        let signature = hex(&sign(&key, &to_sign));
        let url = format!("{HOST}/?{query}&X-Amz-Signature={signature}&{signed}&Version=1");
        format!("bedrock-api-key-{}", BASE64_STANDARD.encode(url))
    }
}

fn sign(key: &[u8], text: &str) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes()).as_ref().to_vec()
}

fn sha256(text: &str) -> String {
    hex(digest::digest(&digest::SHA256, text.as_bytes()).as_ref())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The signatures are what @aws/bedrock-token-generator 1.1.0 gives for the same input.
    #[test]
    fn the_signature_is_that_of_aws_s_own_generator() {
        for (session_token, signature) in [
            (None, "32677ee826615ce8ef330442460f347c999b00f37a6493f845c4694625f6f290"),
            (Some("a/b+c=="), "ca584d4fa3326e9653787316a12a8f03f979ad00bbd7a115fd7f9381637a93ba"),
        ] {
            let credentials = Credentials {
                access_key_id: "AKIDEXAMPLE".into(),
                secret_access_key: "example-secret".into(),
                session_token: session_token.map(str::to_owned),
            };
            let now = "2027-01-02T03:04:05Z".parse().unwrap();
            let token = credentials.bedrock_token("eu-west-1", now);
            let url = BASE64_STANDARD.decode(token.strip_prefix("bedrock-api-key-").unwrap());
            let url = String::from_utf8(url.unwrap()).unwrap();
            let end = format!("&X-Amz-Signature={signature}&X-Amz-SignedHeaders=host&Version=1");
            assert!(url.ends_with(&end), "{url}");
        }
    }
}
