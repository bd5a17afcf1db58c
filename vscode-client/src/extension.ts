/** The extension's entry point: registers the connection, commands and views. */
import * as vscode from "vscode";
import { Connection } from "./connection";
import { showRiskiestView } from "./riskiestView";
import { showStatusBar } from "./statusBar";

let activeConnection: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Creak", { log: true });
  const connection = new Connection(context, log);
  activeConnection = connection;
  context.subscriptions.push(
    log,
    showStatusBar(connection),
    showRiskiestView(connection),
    vscode.commands.registerCommand("creak.scan", () => connection.scan()),
    vscode.commands.registerCommand("creak.restart", () => connection.restart()),
    vscode.commands.registerCommand("creak.showLog", () => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("creak.path") || change.affectsConfiguration("creak.python")) {
        void connection.restart();
      }
    }),
  );
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await activeConnection?.stop();
}
