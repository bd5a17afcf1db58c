/** The extension's virtual environment, installed from the wheel in the .vsix. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { findConfiguredProgram, findProgram } from "./programs";

const IS_WINDOWS = process.platform === "win32";
const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))";

export class Environment {
  private constructor(
    private readonly directory: string,
    private readonly wheel: string,
    private readonly wheelHash: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  static async create(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<Environment> {
    const dist = context.asAbsolutePath("dist");
    const wheelName = (await readdir(dist)).find((file) => file.endsWith(".whl"));
    if (!wheelName) {
      throw new Error(`No wheel in ${dist}. Reinstall the .vsix.`);
    }
    const wheel = join(dist, wheelName);
    const hash = createHash("sha256").update(await readFile(wheel)).digest("hex");
    return new Environment(join(context.globalStorageUri.fsPath, "environment"), wheel, hash, log);
  }

  get serverPath(): string {
    return this.getProgramPath("creak-server");
  }

  get isInstalled(): boolean {
    return existsSync(this.markerPath) && existsSync(this.getProgramPath("python"));
  }

  async install(signal: AbortSignal): Promise<void> {
    const python = await this.findPython(signal);
    await mkdir(this.directory, { recursive: true });
    await this.runPython(python, ["-m", "venv", "--clear", this.directory], signal);
    await this.runPython(this.getProgramPath("python"), ["-m", "pip", "install", "--no-input", this.wheel], signal);
    await writeFile(this.markerPath, "");
  }

  /** Written last and named by the wheel's hash, so that a partial or outdated environment is reinstalled. */
  private get markerPath(): string {
    return join(this.directory, `installed-${this.wheelHash}`);
  }

  private getProgramPath(name: string): string {
    return IS_WINDOWS ? join(this.directory, "Scripts", `${name}.exe`) : join(this.directory, "bin", name);
  }

  private async findPython(signal: AbortSignal): Promise<string> {
    const configured = await findConfiguredProgram("python");
    for (const name of configured ? [configured] : PYTHON_NAMES) {
      const python = await findProgram(name);
      if (python && (await this.runPython(python, ["-c", VERSION_CHECK], signal).then(() => true, () => false))) {
        return python;
      }
    }
    throw new Error(
      configured
        ? `Creak needs Python 3.11 or later; creak.python (${configured}) failed the version check.`
        : "Creak needs Python 3.11 or later, and found none on PATH. Install Python, or set creak.python.",
    );
  }

  private async runPython(python: string, args: string[], signal: AbortSignal): Promise<void> {
    this.log.info([python, ...args].join(" "));
    // -I and the working directory prevent imports from the workspace.
    const execution = promisify(execFile)(python, ["-I", ...args], { cwd: homedir(), signal });
    for (const stream of [execution.child.stdout, execution.child.stderr]) {
      stream?.on("data", (output) => this.log.info(String(output).trimEnd()));
    }
    await execution.catch((cause: unknown) => {
      throw new Error(`Creak could not install its server: "python ${args.slice(0, 2).join(" ")}" failed.`, { cause });
    });
  }
}
