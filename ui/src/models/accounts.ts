import type { ProviderAccount } from "../api/protocol";

export interface AccountField {
  part: keyof ProviderAccount;
  label: string;
  placeholder: string;
}

interface AccountForm {
  fields: AccountField[];
  /** Few keys need the fields, so they show only once a key has been refused. */
  rare?: true;
  /** What signs in where no key is given. */
  withoutKey?: string;
  keyless?: true;
}

/** What a provider asks for besides an API key, by its id. */
export const ACCOUNT_FORMS: Partial<Record<string, AccountForm>> = {
  anthropic: {
    fields: [{ part: "workspace", label: "Workspace ID", placeholder: "If the key needs one" }],
    rare: true,
  },
  azure: {
    fields: [{ part: "resource", label: "Resource", placeholder: "Its name or endpoint" }],
    withoutKey: "With no API key, Porthole uses the Azure CLI’s sign-in: `az login`.",
  },
  "amazon-bedrock": {
    fields: [
      { part: "region", label: "Region", placeholder: "us-east-1" },
      { part: "profile", label: "Profile", placeholder: "default" },
    ],
    withoutKey: "With no API key, Porthole uses `AWS_ACCESS_KEY_ID` or the AWS CLI’s sign-in.",
  },
  "google-vertex": {
    fields: [
      { part: "project", label: "Project ID", placeholder: "my-project" },
      { part: "region", label: "Location", placeholder: "global" },
    ],
    withoutKey:
      "Porthole uses the Google Cloud CLI’s sign-in: `gcloud auth application-default login`.",
    keyless: true,
  },
};
