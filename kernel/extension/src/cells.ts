import type { NotebookPanel } from "@jupyterlab/notebook";

/** Inserts a code cell below the active one and selects it, ready for Shift-Enter. */
export function insertCell(panel: NotebookPanel, source: string): void {
  const notebook = panel.content;
  const index = notebook.activeCellIndex + 1;
  notebook.model?.sharedModel.insertCell(index, {
    cell_type: "code",
    source,
    metadata: { trusted: true },
  });
  notebook.activeCellIndex = index;
  notebook.deselectAll();
  panel.activate();
  void notebook.scrollToItem(index);
}
