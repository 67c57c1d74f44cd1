import { defineConfig } from "@playwright/test";
import ui from "../ui/playwright.config.ts";

export default defineConfig(ui, { timeout: 600_000, expect: { timeout: 90_000 } });
