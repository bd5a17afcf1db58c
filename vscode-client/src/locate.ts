/** Locates creak-server: creak.path, then PATH, then the extension's environment. */
import * as vscode from "vscode";
import { Environment } from "./environment";
import { findConfiguredProgram, findProgram } from "./programs";

/** Returns the server's path, or undefined if it is not installed. */
export async function locateServer(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<string | undefined> {
  const serverPath = (await findConfiguredProgram("path")) ?? (await findProgram("creak-server"));
  if (serverPath) {
    return serverPath;
  }
  const environment = await Environment.create(context, log);
  return environment.isInstalled ? environment.serverPath : undefined;
}

/** Returns whether the user agrees to install the bundled server. */
export async function promptInstall(): Promise<boolean> {
  const choice = await vscode.window.showInformationMessage(
    "Creak needs its language server. Install it in a private Python environment? pip will download its libraries.",
    "Install",
    "Set Path",
  );
  if (choice === "Set Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "creak.path");
  }
  return choice === "Install";
}

export async function installServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<void> {
  const environment = await Environment.create(context, log);
  if (environment.isInstalled) {
    return;
  }
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Installing Creak's server", cancellable: true },
    async (_progress, cancellation) => {
      const installation = new AbortController();
      cancellation.onCancellationRequested(() => installation.abort());
      await environment.install(installation.signal).catch((error: unknown) => {
        throw installation.signal.aborted ? new vscode.CancellationError() : error;
      });
    },
  );
}
