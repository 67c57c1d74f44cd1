import { defineConfig } from "@playwright/test";

// Playwright only runs the benchmark. The window is WebKitGTK.
export default defineConfig({
  outputDir: "../../test-results/bench-window",
  workers: 1,
  timeout: 900_000,
  expect: { timeout: 60_000 },
  reporter: "list",
});
