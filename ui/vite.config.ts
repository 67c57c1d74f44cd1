import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    target: ["es2022", "safari16"],
    // The bundle is read from the disk, never from a network.
    chunkSizeWarningLimit: 1000,
    // One sheet, so that no rule depends on which parts have been shown.
    cssCodeSplit: false,
    reportCompressedSize: false,
    rollupOptions: {
      onwarn(warning, warn) {
        // virtua ships comments that Rollup drops, at no cost to us.
        if (warning.code !== "INVALID_ANNOTATION") warn(warning);
      },
    },
  },
});
