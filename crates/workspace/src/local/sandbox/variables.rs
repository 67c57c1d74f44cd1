//! Which of the secrets in Porthole's own environment a command gets.

use porthole_protocol::Credentials;
use porthole_text::{Secret, variable_secrets};

use crate::SandboxLimits;
use crate::local::environment::Environment;

/// Package managers read their logins from variables that begin so.
const REGISTRY_VARIABLES: &str = "ARTIFACTORY_ BUNDLE_ BUN_ CARGO_ CODEARTIFACT_ COMPOSER_ CONDA_ \
    COREPACK_ GEM_ GOPROXY GRADLE_ MAVEN_ NEXUS_ NODE_AUTH_ NPM_ NUGET_ ORG_GRADLE_ PDM_ PIP_ \
    PNPM_ POETRY_ UV_ YARN_";
/// The user's own accounts. Any other secret is taken to be the app's, like one in `.env`.
const ACCOUNT_VARIABLES: &str = "ARM_ AWS_ AZURE_ BW_ CLAUDE_ CLOUDFLARE_ DIGITALOCEAN_ DOCKER_ FLY_ \
    GH_ GITHUB_ GITLAB_ GIT_ HEROKU_ HOMEBREW_ NETLIFY_ OP_ PULUMI_ TF_ TWINE_ VAULT_ VERCEL_";

pub(super) struct SecretVariables(Vec<(String, Vec<Secret>)>);

impl SecretVariables {
    pub fn find(environment: &Environment) -> Self {
        let texts = environment.0.iter().filter_map(|(name, it)| name.to_str().zip(it.to_str()));
        let all = texts.map(|(name, value)| (name.to_owned(), variable_secrets(name, value)));
        Self(all.filter(|(_, secrets)| !secrets.is_empty()).collect())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.0.iter().flat_map(|(_, secrets)| secrets)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|(name, _)| name)
    }

    /// Gives each variable's name, and whether it must stay set since `settings` refer to it.
    pub fn withheld(
        &self,
        limits: &SandboxLimits,
        settings: impl FnOnce() -> String,
    ) -> Vec<(String, bool)> {
        if limits.credentials == Credentials::All || self.0.is_empty() {
            return Vec::new();
        }
        let settings = settings();
        let mut withheld = Vec::new();
        for (name, _) in &self.0 {
            let capitals = name.to_ascii_uppercase();
            let begins = |list: &str| list.split_whitespace().any(|it| capitals.starts_with(it));
            let is_referred_to =
                ["${", "$", "${env."].iter().any(|it| settings.contains(&format!("{it}{name}")));
            let is_for_registries = is_referred_to || begins(REGISTRY_VARIABLES);
            let is_given = capitals.ends_with("_PROXY")
                || is_for_registries && limits.credentials == Credentials::Registries
                || limits.env_files && !begins(REGISTRY_VARIABLES) && !begins(ACCOUNT_VARIABLES);
            if !is_given {
                withheld.push((name.clone(), is_referred_to));
            }
        }
        withheld
    }
}
