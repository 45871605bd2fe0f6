import type { Cell, ICodeCellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { Kernel } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";

import { codeCells, insertCell, reveal } from "./cells";
import { ask, Disconnected, kernelOf, type Run } from "./kernel";

/** A run that an earlier page started. It has no cell if that was never saved. */
export interface Orphan {
  run: Run;
  outputs: IOutput[];
  cell?: ICodeCellModel;
}

/** The time between two questions to the kernel while an orphan runs, in ms. */
const pause = 400;

/**
 * A page that is reloaded forgets the cells that it sent to the kernel. This
 * gives them their progress and results, from the record that the kernel keeps.
 */
export class Recovery {
  static readonly of = new WeakMap<NotebookPanel, Recovery>();
  /** Emitted when an orphan comes, goes, starts, ends or gets a cell. */
  readonly changed = new Signal<this, void>(this);
  orphans: Orphan[] = [];

  private kernel: Kernel.IKernelConnection | null = null;
  /** The ids of the cells that this page has run, which are JupyterLab's to fill. */
  private readonly runHere = new Set<string>();

  constructor(private readonly notebook: NotebookPanel) {
    Recovery.of.set(notebook, this);
    NotebookActions.executionScheduled.connect(this.onScheduled);
    notebook.disposed.connect(() => {
      NotebookActions.executionScheduled.disconnect(this.onScheduled);
    });
    notebook.sessionContext.kernelChanged.connect(() => void this.follow());
    void this.follow();
  }

  /** Goes to an orphan's cell, which it first inserts if there is none. */
  visit(orphan: Orphan): void {
    if (orphan.cell && !orphan.cell.isDisposed) {
      reveal(this.notebook, orphan.cell);
    } else {
      orphan.cell = insertCell(this.notebook, orphan.run.code);
      fill(orphan, []);
      this.changed.emit();
    }
  }

  private readonly onScheduled = (_: unknown, { cell }: { cell: Cell }) => {
    if (cell.parent === this.notebook.content) {
      this.runHere.add(cell.model.id);
      this.orphans = this.orphans.filter((o) => o.cell !== cell.model);
      this.changed.emit();
    }
  };

  private async follow(): Promise<void> {
    await this.notebook.context.ready;
    const kernel = kernelOf(this.notebook);
    if (kernel === this.kernel) {
      return;
    }
    this.kernel = kernel;
    this.release(this.orphans);
    let adopted = false;
    while (kernel && kernel === kernelOf(this.notebook)) {
      try {
        const { runs } = await ask(kernel, "runs", {});
        if (!adopted) {
          this.adopt(runs.filter((run) => run.client !== kernel.clientId));
          adopted = true;
        }
        await this.update(kernel, runs);
        if (this.orphans.every(({ run }) => run.ended)) {
          return;
        }
      } catch (error) {
        if (!(error instanceof Disconnected)) {
          break;
        }
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    if (kernel === this.kernel) {
      this.release(this.orphans);
    }
  }

  /** Takes on the runs whose end the notebook's file cannot have seen. */
  private adopt(runs: Run[]): void {
    const saved = this.notebook.context.contentsModel?.last_modified ?? "";
    const lost = runs.filter(
      ({ ended, count }) =>
        !ended || (count && Date.parse(ended) > Date.parse(saved)),
    );
    const free = codeCells(this.notebook).filter(
      ({ id }) => !this.runHere.has(id),
    );
    this.orphans = lost.map((run) => {
      // Cells of a file that is older than nbformat 4.5 get new ids in each page.
      const alike = free.filter((cell) => cell.sharedModel.source === run.code);
      const cell =
        alike.find(({ id }) => id === run.cell) ??
        alike.find(({ id }) => !runs.some((other) => other.cell === id));
      if (cell) {
        free.splice(free.indexOf(cell), 1);
      }
      return {
        run: { ...run, ended: undefined, revision: -1 },
        outputs: [],
        cell,
      };
    });
    this.changed.emit();
  }

  private async update(
    kernel: Kernel.IKernelConnection,
    runs: Run[],
  ): Promise<void> {
    for (const orphan of this.orphans.filter(({ run }) => !run.ended)) {
      const run = runs.find(({ id }) => id === orphan.run.id);
      if (!run) {
        this.release([orphan]); // the kernel was restarted
      } else if (run.ended || run.revision !== orphan.run.revision) {
        const { outputs: shown, run: before } = orphan;
        const { outputs } = await ask(kernel, "outputs", { run: run.id });
        if (this.orphans.includes(orphan)) {
          fill(Object.assign(orphan, { run, outputs }), shown);
          if (run.ended || run.count !== before.count) {
            this.changed.emit();
          }
        }
      }
    }
  }

  private release(orphans: Orphan[]): void {
    for (const { run, cell } of orphans) {
      if (cell && !cell.isDisposed && !run.ended) {
        cell.executionState = "idle";
      }
    }
    this.orphans = this.orphans.filter((orphan) => !orphans.includes(orphan));
    this.changed.emit();
  }
}

/** Brings an orphan's cell up to date, and leaves alone the outputs that it shows already. */
function fill({ run, outputs, cell }: Orphan, shown: IOutput[]): void {
  if (!cell || cell.isDisposed) {
    return;
  }
  let kept = shown.length;
  if (kept !== cell.outputs.length || kept > outputs.length) {
    cell.outputs.clear();
    kept = 0;
  }
  cell.trusted = true; // as when it is run: what it shows now comes from the user's kernel
  outputs.forEach((output, i) => {
    if (i >= kept) {
      cell.outputs.add(output);
    } else if (JSON.stringify(output) !== JSON.stringify(shown[i])) {
      cell.outputs.set(i, output);
    }
  });
  cell.executionCount = run.ended ? (run.count ?? null) : null;
  cell.executionState = run.ended ? "idle" : "running";
}
