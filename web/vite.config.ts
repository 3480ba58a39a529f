import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { defineConfig, type Plugin, type UserConfig } from "vite";

const outDir = process.env.OUT ?? "../assistant/server/web/static";

/** The app's words are a part of the product's catalogue. */
const catalogue: Plugin = {
  name: "catalogue",
  transform: (text, id) => (id.endsWith(".toml") ? `export default ${JSON.stringify(parse(text))}` : null),
};

// The built files are committed, so their names stay the same from build to build.
const app: UserConfig = {
  plugins: [catalogue],
  build: {
    outDir,
    emptyOutDir: true,
    modulePreload: false,
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
};

/** Built second: it holds a digest of the app, so that a browser sees when there is a new one. */
function worker(): UserConfig {
  const names = readdirSync(outDir).filter((name) => name !== "worker.js");
  const digest = createHash("sha256");
  for (const name of names.sort()) digest.update(readFileSync(`${outDir}/${name}`));
  return {
    publicDir: false,
    define: {
      BUILD: JSON.stringify(digest.digest("hex").slice(0, 12)),
      FILES: JSON.stringify(names.map((name) => (name === "index.html" ? "/" : `/${name}`))),
    },
    build: {
      outDir,
      emptyOutDir: false,
      lib: { entry: "src/worker/main.ts", formats: ["iife"], name: "worker", fileName: () => "worker.js" },
    },
  };
}

export default defineConfig(({ mode }) => (mode === "worker" ? worker() : app));
