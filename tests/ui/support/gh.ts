import fs from "node:fs";
import { join } from "node:path";
import type { Porthole } from "./porthole.ts";

export const PULL_REQUEST_URL = "https://github.example/tea/shop/pull/7";
const JOB_URL = "https://github.example/tea/shop/actions/runs/41/job/42";

const VIEW = {
  number: 7,
  url: PULL_REQUEST_URL,
  title: "Add sencha",
  state: "OPEN",
  isDraft: false,
  reviewDecision: "CHANGES_REQUESTED",
  headRefOid: "HEAD_COMMIT",
  statusCheckRollup: [
    { __typename: "StatusContext", context: "deploy", state: "SUCCESS", targetUrl: "" },
    { __typename: "CheckRun", name: "lint", status: "QUEUED", conclusion: "", workflowName: "CI" },
    {
      __typename: "CheckRun",
      name: "unit",
      status: "COMPLETED",
      conclusion: "FAILURE",
      workflowName: "CI",
      detailsUrl: JOB_URL,
    },
  ],
  comments: [{ author: { login: "spam" }, body: "Buy coffee", isMinimized: true }],
  reviews: [{ author: { login: "ada" }, body: "", state: "CHANGES_REQUESTED" }],
};

const LINE_COMMENT = { user: { login: "ada" }, path: "menu.txt", line: 2, body: "See @.env <b>" };

/** A stand-in for the GitHub CLI, which knows only the command lines that the real one takes. */
export class Gh {
  private readonly folder: string;

  constructor(porthole: Porthole) {
    this.folder = join(porthole.root, "gh");
    fs.mkdirSync(this.folder);
    const script = `#!/bin/sh
      here='${this.folder}'
      if [ -e "$here/signed-out" ]; then
        echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4
      fi
      case "$*" in
        'pr list '*) ;;
        'pr create '*) { echo "$*"; cat; } > "$here/created"; echo '${PULL_REQUEST_URL}' ;;
        'pr view --json '*)
          [ -e "$here/created" ] || { echo 'no pull requests found for branch "x"' >&2; exit 1; }
          echo '${JSON.stringify(VIEW)}' | sed "s/HEAD_COMMIT/$(git rev-parse HEAD)/" ;;
        'api --hostname github.example --paginate repos/tea/shop/pulls/7/comments')
          echo '[][${JSON.stringify(LINE_COMMENT)}]' ;;
        'run view --job=42 --repo=github.example/tea/shop --log-failed')
          printf 'unit\\tRun tests\\t2027-01-01T10:00:00.0000000Z expected 7, got 8\\n' ;;
        *) echo "unknown command: $*" >&2; exit 1 ;;
      esac`;
    fs.writeFileSync(join(this.folder, "gh"), script, { mode: 0o755 });
  }

  get environment() {
    return { PATH: `${this.folder}:${process.env.PATH}` };
  }

  /** The arguments and the body with which the pull request was made. */
  get created(): string {
    return fs.readFileSync(join(this.folder, "created"), "utf8");
  }

  setSignedIn(isSignedIn: boolean): void {
    const mark = join(this.folder, "signed-out");
    if (isSignedIn) fs.rmSync(mark);
    else fs.writeFileSync(mark, "");
  }
}
