import type { FormEvent } from "react";
import { create } from "zustand";
import { request } from "../api/client";
import { Button, Notice, TextField } from "../components";
import { useAction } from "../lib/useAction";
import { parseNamedValues } from "./namedValues";

const EMPTY = { name: "", target: "", values: "" };

/** It outlives the dialog, and stays in memory because it can hold an API key. */
const useFields = create(() => EMPTY);

export function McpForm({ onChange }: { onChange: () => void }) {
  const { name, target, values } = useFields();
  const { run, busy, failure } = useAction();
  const isUrl = /^\s*\S+:\/\//.test(target);

  function add(event: FormEvent) {
    event.preventDefault();
    run(async () => {
      await request("mcp.add", { name, target, values: parseNamedValues(values) });
      useFields.setState(EMPTY);
      onChange();
    });
  }

  return (
    <form className="stack" onSubmit={add}>
      <div className="fields">
        <TextField
          label="Name"
          required
          value={name}
          onChange={(name) => useFields.setState({ name })}
        />
        <TextField
          label="Command or URL"
          mono
          required
          value={target}
          onChange={(target) => useFields.setState({ target })}
        />
      </div>
      <TextField
        label={`${isUrl ? "Headers" : "Environment variables"}, one on each line`}
        mono
        rows={2}
        placeholder={isUrl ? "Authorization: Bearer {env:DOCS_TOKEN}" : "API_KEY={env:DOCS_KEY}"}
        value={values}
        onChange={(values) => useFields.setState({ values })}
      />
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      <div>
        <Button type="submit" variant="primary" busy={busy}>
          Add
        </Button>
      </div>
    </form>
  );
}
