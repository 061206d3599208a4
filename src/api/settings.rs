//! The provider arguments that concern the client, as the user wrote them.

use secrecy::{ExposeSecret, SecretString};

use super::environment;

/// How to reach Google. Fields are named after the provider's arguments, and an empty string counts as unset.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A token, or the path of a file that holds one.
    pub access_token: Option<SecretString>,
    /// The path of a credentials file, or its JSON text.
    pub credentials: Option<SecretString>,
    pub external_credentials: Option<ExternalCredentials>,
    pub impersonate_service_account: Option<String>,
    pub impersonate_service_account_delegates: Vec<String>,
    pub scopes: Vec<String>,
    pub billing_project: Option<String>,
    pub user_project_override: Option<bool>,
    /// How long one HTTP request may take, such as `90s`.
    pub request_timeout: Option<String>,
    pub request_reason: Option<String>,
    /// The longest pause between two looks at a running operation.
    pub poll_interval: Option<String>,
    pub universe_domain: Option<String>,
    pub compute_custom_endpoint: Option<String>,
    pub sql_custom_endpoint: Option<String>,
    pub iam_beta_custom_endpoint: Option<String>,
    pub iam_credentials_custom_endpoint: Option<String>,
}

/// An identity token from outside Google, and the service account that it may act as.
#[derive(Clone, Debug)]
pub struct ExternalCredentials {
    pub audience: String,
    pub service_account_email: String,
    pub identity_token: SecretString,
}

impl Settings {
    /// Fills what is unset from the environment.
    #[must_use]
    pub fn or_environment(self) -> Self {
        self.or_variables(environment::first)
    }

    fn or_variables(mut self, first: impl Fn(&[&str]) -> Option<String>) -> Self {
        // Any credential in the configuration hides every credential in the environment.
        if secret(&self.access_token).is_none()
            && secret(&self.credentials).is_none()
            && self.external_credentials.is_none()
        {
            self.access_token = first(&["GOOGLE_OAUTH_ACCESS_TOKEN"]).map(Into::into);
            self.credentials =
                first(&["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"]).map(Into::into);
        }
        for (field, variable) in [
            (&mut self.impersonate_service_account, "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
            (&mut self.billing_project, "GOOGLE_BILLING_PROJECT"),
            (&mut self.request_reason, "CLOUDSDK_CORE_REQUEST_REASON"),
            (&mut self.compute_custom_endpoint, "GOOGLE_COMPUTE_CUSTOM_ENDPOINT"),
            (&mut self.sql_custom_endpoint, "GOOGLE_SQL_CUSTOM_ENDPOINT"),
            (&mut self.iam_beta_custom_endpoint, "GOOGLE_IAM_BETA_CUSTOM_ENDPOINT"),
            (&mut self.iam_credentials_custom_endpoint, "GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"),
        ] {
            if text(field).is_none() {
                *field = first(&[variable]);
            }
        }
        self.user_project_override = self.user_project_override.or_else(|| {
            first(&["USER_PROJECT_OVERRIDE"]).map(|value| matches!(value.to_lowercase().as_str(), "1" | "t" | "true"))
        });
        self
    }
}

/// A setting's value, unless it is empty.
pub(super) fn text(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().filter(|value| !value.is_empty())
}

/// A secret setting's value, unless it is empty.
pub(super) fn secret(setting: &Option<SecretString>) -> Option<&SecretString> {
    setting.as_ref().filter(|value| !value.expose_secret().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An environment in which every variable holds its own name.
    fn full_environment(names: &[&str]) -> Option<String> {
        names.first().map(ToString::to_string)
    }

    #[test]
    fn configured_credentials_hide_a_token_in_the_environment() {
        let settings = Settings { credentials: Some("key.json".into()), ..Settings::default() };
        assert!(settings.or_variables(full_environment).access_token.is_none());
    }

    #[test]
    fn the_environment_fills_only_what_is_unset_or_empty() {
        let settings = Settings {
            access_token: Some("".into()),
            billing_project: Some("mine".into()),
            request_reason: Some(String::new()),
            ..Settings::default()
        }
        .or_variables(full_environment);
        assert_eq!(settings.access_token.unwrap().expose_secret(), "GOOGLE_OAUTH_ACCESS_TOKEN");
        assert_eq!(settings.billing_project.unwrap(), "mine");
        assert_eq!(settings.request_reason.unwrap(), "CLOUDSDK_CORE_REQUEST_REASON");
    }
}
