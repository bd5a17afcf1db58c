// Builds dist/ for the .vsix: the bundled extension, its libraries' licenses and Creak's wheel.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const licenses = [...libraries].sort().flatMap((library) =>
  readdirSync(library)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => `${library.split("node_modules/").at(-1)}\n\n${readFileSync(join(library, file), "utf8")}`),
);
writeFileSync("dist/third-party-licenses.txt", licenses.join("\n\n"));
copyFileSync("../LICENSE", "LICENSE");

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});
