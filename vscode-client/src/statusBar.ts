/** The status bar item: the server's state, or the number of findings in the active file. */
import * as vscode from "vscode";
import type { Connection, Status } from "./connection";

export function showStatusBar(connection: Connection): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("creak.status", vscode.StatusBarAlignment.Right);
  item.name = "Creak";
  const render = () => {
    const document = vscode.window.activeTextEditor?.document;
    if (document?.languageId === "java") {
      Object.assign(item, describeStatus(connection.status, document.uri));
      item.show();
    } else {
      item.hide();
    }
  };
  render();
  return vscode.Disposable.from(
    item,
    connection.onDidChange(render),
    vscode.window.onDidChangeActiveTextEditor(render),
    vscode.languages.onDidChangeDiagnostics(render),
  );
}

function describeStatus(status: Status, uri: vscode.Uri): { text: string; tooltip: string; command: string } {
  if (status.state === "starting") {
    return { text: "$(sync~spin) Creak", tooltip: "Creak is starting.", command: "creak.showLog" };
  }
  if (status.state === "stopped") {
    return { text: "$(error) Creak", tooltip: `${status.reason} Click to try again.`, command: "creak.restart" };
  }
  if (status.problems.length > 0) {
    return { text: "$(warning) Creak", tooltip: status.problems.join("\n"), command: "creak.showLog" };
  }
  const findingCount = vscode.languages.getDiagnostics(uri).filter(({ source }) => source === "creak").length;
  return {
    text: `${status.scan === "running" ? "$(sync~spin)" : "$(pulse)"} Creak: ${findingCount}`,
    tooltip: `${findingCount} ${findingCount === 1 ? "finding" : "findings"} in this file. Click for the riskiest code.`,
    command: "creak.riskiest.focus",
  };
}
