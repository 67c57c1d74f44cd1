import type { Project, Service, ServiceState, ServiceStatus } from "../api/protocol";

export type LiveService = Service & ServiceStatus;

/** The project's services, each with its state. */
export function liveServices(project: Project, statuses: ServiceStatus[]): LiveService[] {
  return project.services.map((service) => ({
    ...service,
    state: { type: "stopped" },
    job: null,
    runs: [],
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
