import * as Tabs from "@radix-ui/react-tabs";
import {
  Blocks,
  BookOpen,
  Bot,
  Braces,
  HardDrive,
  Import,
  Plug,
  Repeat,
  Shield,
  Stethoscope,
} from "lucide-react";
import type { LucideIcon } from "lucide-react";
import type { Project } from "../api/protocol";
import { Dialog, EmptyState } from "../components";
import { useProjects } from "../projects/store";
import { closeOverlay, showSettings, type SettingsPage } from "../shell/overlay";
import { DiskPage } from "./DiskPage";
import { DoctorPage } from "./DoctorPage";
import { ImportPage } from "./ImportPage";
import { McpPage } from "./McpPage";
import { ModelsPage } from "./ModelsPage";
import { RulesPage } from "./RulesPage";
import "./settings.css";
import { SetupPage } from "./setup/SetupPage";

const PAGES: { page: SettingsPage; title: string; icon: LucideIcon }[] = [
  { page: "models", title: "Models", icon: Plug },
  { page: "rules", title: "Rules", icon: Shield },
  { page: "agents", title: "Agents", icon: Bot },
  { page: "skills", title: "Skills", icon: BookOpen },
  { page: "loops", title: "Loops", icon: Repeat },
  { page: "mcp", title: "MCP", icon: Blocks },
  { page: "import", title: "Import", icon: Import },
  { page: "config", title: "Config", icon: Braces },
  { page: "disk", title: "Disk", icon: HardDrive },
  { page: "doctor", title: "Doctor", icon: Stethoscope },
];

const SETUP_KINDS = { agents: "agent", skills: "skill", loops: "loop", config: "section" } as const;

interface ContentProps {
  page: SettingsPage;
  icon: LucideIcon;
  project?: Project;
}

function Content({ page, icon, project }: ContentProps) {
  if (page === "models") return <ModelsPage project={project} />;
  if (page === "import") return <ImportPage />;
  if (page === "disk") return <DiskPage />;
  if (page === "doctor") return <DoctorPage project={project?.path} />;
  if (!project) {
    return (
      <EmptyState icon={icon} title="No project is open">
        These settings depend on a project. Open one to see them.
      </EmptyState>
    );
  }
  if (page === "rules") return <RulesPage project={project} />;
  if (page === "mcp") return <McpPage project={project.path} />;
  return <SetupPage project={project.path} kind={SETUP_KINDS[page]} />;
}

export function SettingsDialog({ page: shown }: { page: SettingsPage }) {
  const project = useProjects((state) => state.project);
  return (
    <Dialog wide title="Settings" onClose={closeOverlay}>
      <Tabs.Root
        className="settings"
        orientation="vertical"
        value={shown}
        onValueChange={(page) => showSettings(page as SettingsPage)}
      >
        <Tabs.List className="settings-pages" aria-label="Settings">
          {PAGES.map(({ page, title, icon: Icon }) => (
            <Tabs.Trigger
              key={page}
              className="list-button row"
              value={page}
              data-autofocus={page === shown || undefined}
            >
              <Icon size={15} /> {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {PAGES.map(({ page, icon }) => (
          <Tabs.Content key={page} className="settings-page" value={page}>
            <Content page={page} icon={icon} project={project} />
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
