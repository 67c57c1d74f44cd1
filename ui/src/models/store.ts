import { create } from "zustand";
import { request } from "../api/client";
import type { ConnectProvider, Provider, SetDefaults, SetModelAbilities } from "../api/protocol";
import { toProblem, type Problem } from "../lib/problem";
import { refreshProject, useProjects } from "../projects/store";

interface Models {
  /** Absent until the first search has ended. */
  providers?: Provider[];
  searching: boolean;
  problem?: Problem;
}

export const useModels = create<Models>(() => ({ searching: false }));

let searches = 0;

export async function findProviders(): Promise<void> {
  const search = ++searches;
  useModels.setState({ searching: true });
  const project = useProjects.getState().project?.path;
  const found = await request("provider.list", { project }).then(
    (providers) => ({ providers, problem: undefined }),
    (error: unknown) => ({ problem: toProblem(error) }),
  );
  if (search === searches) useModels.setState({ ...found, searching: false });
}

export async function connectProvider(params: ConnectProvider): Promise<void> {
  await request("provider.connect", params);
  await Promise.all([findProviders(), refreshProject()]);
}

/** Waits for the browser. Gives false if the attempt was cancelled. */
export async function finishSignIn(): Promise<boolean> {
  try {
    return (await request("provider.finishSignIn", {})) !== null;
  } finally {
    await Promise.all([findProviders(), refreshProject()]);
  }
}

export async function setModelAbilities(params: SetModelAbilities): Promise<void> {
  await request("model.abilities", params);
  await findProviders();
}

export async function pullModel(): Promise<void> {
  await request("model.pull", {});
  await Promise.all([findProviders(), refreshProject()]);
}

export async function disconnectProvider(id: string): Promise<void> {
  // A sign-out holds here even when it fails at the provider.
  await request("provider.disconnect", { id }).finally(findProviders);
}

export async function setDefaults(defaults: SetDefaults): Promise<void> {
  await request("settings.defaults", defaults);
  await refreshProject();
}

export function usableModels(providers: Provider[] = []) {
  return providers.flatMap(({ state, models }) => (state.type === "ready" ? models : []));
}
