import { defineConfig } from "@playwright/test";
import ui from "../ui/playwright.config.ts";

export default defineConfig(ui, { timeout: 0, retries: 0, expect: { timeout: 120_000 } });
