import type { Project, Service, ServiceState, ServiceStatus } from "../api/protocol";
import { useProjects } from "../projects/store";

export type LiveService = Service & ServiceStatus;

/** The project's services, each with its state. */
export function useServices(project: Project): LiveService[] {
  const statuses = useProjects((state) => state.services);
  return project.services.map((service) => ({
    ...service,
    state: { type: "stopped" },
    job: null,
    ...statuses.find(({ name }) => name === service.name),
  }));
}

export function urlOf(state: ServiceState): string | null {
  return state.type === "running" || state.type === "external" ? state.url : null;
}

export function isStarting({ state }: ServiceStatus): boolean {
  return state.type === "setting_up" || state.type === "starting";
}

export function isDown({ state }: ServiceStatus): boolean {
  return state.type === "stopped" || state.type === "failed";
}

export function startLabel({ services }: Project): string {
  return services.length > 1 ? "Start the services" : "Start the dev server";
}
