function workdirOf(written: string | undefined): string {
  try {
    const { workdir } = JSON.parse(written ?? "") as { workdir?: unknown };
    return typeof workdir === "string" && workdir !== "." ? workdir : "";
  } catch {
    return "";
  }
}

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** A call's command as a person would type it in the workspace's root. */
export function commandLine(command: string, callArguments?: string): string {
  const workdir = workdirOf(callArguments);
  return workdir ? `cd ${quoted(workdir)} && ${command}` : command;
}
