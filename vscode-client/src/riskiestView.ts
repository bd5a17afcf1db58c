/** The "Riskiest code" view: classes by risk, each with its reported methods. */
import * as vscode from "vscode";
import type { Connection } from "./connection";
import type { RiskyClass, RiskyUnit } from "./protocol";

const SCAN_MESSAGES = {
  none: "Open files only. Scan the workspace to rank the rest.",
  running: "Scanning the workspace…",
  partial: "The scan stopped early, so some files are missing.",
  complete: undefined,
};

export function showRiskiestView(connection: Connection): vscode.Disposable {
  const view: vscode.TreeView<RiskyUnit> = vscode.window.createTreeView<RiskyUnit>("creak.riskiest", {
    treeDataProvider: {
      onDidChangeTreeData: connection.onDidChange,
      getTreeItem: createTreeItem,
      async getChildren(parent) {
        if (parent) {
          return getMethods(parent);
        }
        const classes = await connection.listRiskiest();
        const { status } = connection;
        view.message = classes.length > 0 && status.state === "running" ? SCAN_MESSAGES[status.scan] : undefined;
        return classes;
      },
    },
  });
  return view;
}

function getMethods(unit: RiskyUnit | RiskyClass): RiskyUnit[] {
  return "methods" in unit ? unit.methods : [];
}

function createTreeItem(unit: RiskyUnit): vscode.TreeItem {
  const uri = vscode.Uri.parse(unit.uri);
  const { start, end } = unit.range;
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  return {
    label: unit.name,
    description: `${unit.multiple.toFixed(1)}× typical`,
    tooltip: `${unit.symbol}\n${vscode.workspace.asRelativePath(uri)}:${start.line + 1}`,
    iconPath: new vscode.ThemeIcon(`symbol-${unit.kind}`),
    collapsibleState: getMethods(unit).length > 0 ? Collapsed : None,
    command: { title: "Open", command: "vscode.open", arguments: [uri, { selection }] },
  };
}
