/** Program lookup that workspace files cannot shadow. */
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import * as vscode from "vscode";
import which from "which";

/** Resolves `name` as an absolute path or on PATH. The working directory is never searched. */
export async function findProgram(name: string): Promise<string | undefined> {
  const directories = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  for (const candidate of isAbsolute(name) ? [name] : directories.map((directory) => join(directory, name))) {
    const program = await which(candidate, { nothrow: true });
    if (program) {
      return program;
    }
  }
  return undefined;
}

/** Resolves the program in `setting`. VS Code ignores an untrusted workspace's value. */
export async function findConfiguredProgram(setting: "path" | "python"): Promise<string | undefined> {
  const value = vscode.workspace.getConfiguration("creak").get(setting, "").trim();
  if (!value) {
    return undefined;
  }
  const program = await findProgram(resolveSettingPath(value, setting));
  if (!program) {
    throw new Error(`creak.${setting} is "${value}", which is not an executable.`);
  }
  return program;
}

function resolveSettingPath(value: string, setting: string): string {
  const path = value.replace(/^~(?=[/\\])/, homedir).replace("${workspaceFolder}", ".");
  if (isAbsolute(path) || basename(path) === path) {
    return path;
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) {
    throw new Error(`creak.${setting} is a relative path, which requires a trusted workspace.`);
  }
  return resolve(folder.uri.fsPath, path);
}
