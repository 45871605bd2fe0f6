import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";

function isCode(cell: ICellModel | undefined): cell is ICodeCellModel {
  return cell?.type === "code";
}

export function codeCells(panel: NotebookPanel): ICodeCellModel[] {
  return panel.content.widgets.map((cell) => cell.model).filter(isCode);
}

function isBlank(cell: ICellModel | undefined): cell is ICodeCellModel {
  return (
    isCode(cell) && !cell.sharedModel.source.trim() && !cell.outputs.length
  );
}

/**
 * Puts code in the active cell if that is blank, or else below it, and selects
 * it, ready for Shift-Enter.
 */
export function insertCell(
  panel: NotebookPanel,
  source: string,
): ICodeCellModel {
  const { widgets, activeCellIndex: active, model } = panel.content;
  const index = isBlank(widgets[active]?.model) ? active : active + 1;
  const present = widgets[index]?.model;
  if (isBlank(present)) {
    present.sharedModel.source = source;
  } else {
    model?.sharedModel.insertCell(index, {
      cell_type: "code",
      source,
      metadata: { trusted: true },
    });
  }
  const cell = model?.cells.get(index) as ICodeCellModel;
  reveal(panel, cell);
  return cell;
}

/** Selects a cell and scrolls to it. */
export function reveal(panel: NotebookPanel, cell: ICellModel): void {
  const notebook = panel.content;
  const index = notebook.widgets.findIndex(({ model }) => model === cell);
  notebook.activeCellIndex = index;
  notebook.deselectAll();
  panel.activate();
  void notebook.scrollToItem(index);
}
