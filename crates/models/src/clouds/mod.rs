//! Azure, Bedrock and Vertex: the address that follows from an account, and tokens from the sign-in
//! that the cloud's own CLI keeps. Their SDKs would add dozens of crates to every build.

mod aws;
mod cli;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_config::ProviderOptions;
use porthole_llm::{Access, KnownProvider, Problem, TokenSource, Tokens};
use porthole_protocol::{ErrorCode, Failure};
use tokio::time::Instant;

use crate::Result;

/// The CLIs give tokens from a cache of their own, which may have only five minutes left.
const TOKEN_LIFE: Duration = Duration::from_secs(4 * 60);
const AZURE_RESOURCE: &str = "https://cognitiveservices.azure.com";

/// A cloud's sign-in on this machine.
#[derive(Clone, PartialEq, Eq, Hash)]
enum SignIn {
    Azure,
    Aws { region: String, profile: Option<String> },
    Google,
}

/// Keeps each sign-in's tokens between turns, since a CLI takes a second to start.
#[derive(Default)]
pub(crate) struct Clouds(Mutex<HashMap<SignIn, Tokens>>);

impl Clouds {
    /// The tokens, and the name of what gives them. There are none if that is not installed.
    pub fn tokens(
        &self,
        access: Access,
        options: &ProviderOptions,
        workdir: &Path,
    ) -> Option<(Tokens, &'static str)> {
        let sign_in = match access {
            Access::Azure => SignIn::Azure,
            Access::Aws => {
                SignIn::Aws { region: aws_region(options), profile: options.profile.clone() }
            }
            Access::Google => SignIn::Google,
            Access::Key | Access::ChatGpt => return None,
        };
        let name = sign_in.name()?;
        let mut all = self.0.lock();
        let tokens = all.entry(sign_in.clone()).or_insert_with(|| {
            Tokens::new(CloudTokens { sign_in, workdir: workdir.into(), latest: None.into() })
        });
        Some((tokens.clone(), name))
    }
}

impl SignIn {
    fn name(&self) -> Option<&'static str> {
        let (program, name) = match self {
            Self::Aws { profile: None, .. } if aws::Credentials::in_environment().is_some() => {
                return Some("AWS_ACCESS_KEY_ID");
            }
            Self::Aws { .. } => ("aws", "the AWS CLI"),
            Self::Azure => ("az", "the Azure CLI"),
            Self::Google => ("gcloud", "the Google Cloud CLI"),
        };
        cli::find(program).map(|_| name)
    }

    async fn token(&self, workdir: &Path) -> std::result::Result<String, String> {
        match self {
            Self::Aws { region, profile } => {
                let credentials = aws::Credentials::find(profile.as_deref(), workdir).await?;
                Ok(credentials.bedrock_token(region, jiff::Timestamp::now()))
            }
            Self::Azure => {
                let asking = ["account", "get-access-token", "--resource", AZURE_RESOURCE];
                let shaping = ["--query", "accessToken", "--output", "tsv"];
                cli::output("az", &[asking, shaping].concat(), workdir).await
            }
            // Google's libraries use the first, but many people have only ever made the second.
            Self::Google => {
                let of_applications = ["auth", "application-default", "print-access-token"];
                match cli::output("gcloud", &of_applications, workdir).await {
                    Err(_) => cli::output("gcloud", &["auth", "print-access-token"], workdir).await,
                    token => token,
                }
            }
        }
    }
}

struct CloudTokens {
    sign_in: SignIn,
    workdir: PathBuf,
    latest: tokio::sync::Mutex<Option<(String, Instant)>>,
}

#[async_trait]
impl TokenSource for CloudTokens {
    async fn token(&self, refused: Option<&str>) -> std::result::Result<String, Problem> {
        let mut latest = self.latest.lock().await;
        if let Some((token, since)) = latest.as_ref()
            && since.elapsed() < TOKEN_LIFE
            && refused != Some(token.as_str())
        {
            return Ok(token.clone());
        }
        let token = self.sign_in.token(&self.workdir).await;
        let token = token.map_err(|said| Problem::SignIn { said, remedy: self.remedy() })?;
        *latest = Some((token.clone(), Instant::now()));
        Ok(token)
    }

    fn remedy(&self) -> &'static str {
        match self.sign_in {
            SignIn::Azure => {
                "Run `az login` as a user with a role on the resource, or give an API key."
            }
            SignIn::Aws { .. } => {
                "Sign in to the AWS CLI with a role that may call Bedrock, or give an API key."
            }
            SignIn::Google => {
                "Run `gcloud auth application-default login` as a user who may use Vertex AI in \
                 the project."
            }
        }
    }
}

/// The sentence for a cloud that has neither an API key nor a sign-in.
pub(crate) fn without_sign_in(known: &KnownProvider) -> Option<&'static str> {
    match known.access {
        Access::Azure => Some("Or install the Azure CLI, and run `az login`"),
        Access::Aws => Some("Or install the AWS CLI, and sign in to it"),
        Access::Google => {
            Some("Install the Google Cloud CLI, and run `gcloud auth application-default login`")
        }
        Access::Key | Access::ChatGpt => None,
    }
}

/// The provider's usual base URL, with a cloud account's names filled in.
pub(crate) fn usual_url(known: &KnownProvider, options: &ProviderOptions) -> Result<String> {
    let part = |what: &str, name: Option<String>| account_part(known, what, name);
    let template = known.base_url;
    Ok(match known.access {
        Access::Key | Access::ChatGpt => template.to_owned(),
        Access::Azure => {
            let resource = setting(&options.resource_name, &["AZURE_RESOURCE_NAME"]);
            template.replace("RESOURCE", &part("resource", resource)?)
        }
        Access::Aws => template.replace("REGION", &part("region", Some(aws_region(options)))?),
        Access::Google => {
            let project = ["GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"];
            let project = part("project", setting(&options.project, &project))?;
            let location =
                setting(&options.location, &["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"]);
            let location = part("region", location.or(Some("global".into())))?;
            let host = match location.as_str() {
                "global" => "aiplatform.googleapis.com".to_owned(),
                "us" | "eu" => format!("aiplatform.{location}.rep.googleapis.com"),
                _ => format!("{location}-aiplatform.googleapis.com"),
            };
            template
                .replace("HOST", &host)
                .replace("PROJECT", &project)
                .replace("LOCATION", &location)
        }
    })
}

/// A name becomes part of a host's, so it may hold nothing that would lead a token elsewhere.
fn account_part(known: &KnownProvider, what: &str, name: Option<String>) -> Result<String> {
    let KnownProvider { id, name: provider, .. } = known;
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let problem = match name {
        Some(name) if is_plain(&name) => return Ok(name.to_lowercase()),
        Some(name) => {
            format!("{name:?} is no {what} of {provider}: one has only letters, digits and dashes")
        }
        None => format!("{provider} needs the name of your {what}"),
    };
    let remedy =
        format!("Give it in the settings, or with `porthole auth login {id} --{what} NAME`");
    Err(Failure::new(ErrorCode::Config, format!("{problem}. {remedy}")))
}

fn aws_region(options: &ProviderOptions) -> String {
    setting(&options.region, &["AWS_REGION", "AWS_DEFAULT_REGION"]).unwrap_or("us-east-1".into())
}

fn setting(configured: &Option<String>, variables: &[&str]) -> Option<String> {
    let in_environment = variables.iter().filter_map(|name| std::env::var(name).ok());
    let values = configured.clone().into_iter().chain(in_environment);
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use porthole_llm::KNOWN_PROVIDERS;

    use super::*;

    fn url(provider: &str, name: &str) -> Result<String> {
        let known = KNOWN_PROVIDERS.iter().find(|known| known.id == provider).unwrap();
        let name = Some(name.to_owned());
        let options = ProviderOptions {
            resource_name: name.clone(),
            region: name.clone(),
            location: name,
            project: Some("tea".into()),
            ..ProviderOptions::default()
        };
        usual_url(known, &options)
    }

    #[test]
    fn an_accounts_names_make_its_address_and_cannot_name_another_host() {
        for (provider, name, start) in [
            ("azure", "Tea-1", "https://tea-1.openai.azure.com/openai/v1"),
            ("amazon-bedrock", "eu-west-1", "https://bedrock-runtime.eu-west-1.amazonaws.com/"),
            ("google-vertex", "global", "https://aiplatform.googleapis.com/v1/projects/tea/"),
            ("google-vertex", "eu", "https://aiplatform.eu.rep.googleapis.com/"),
            ("google-vertex", "us-east5", "https://us-east5-aiplatform.googleapis.com/"),
        ] {
            assert!(url(provider, name).unwrap().starts_with(start), "{provider} {name}");
            assert!(url(provider, "other.example/").is_err());
        }
    }
}
