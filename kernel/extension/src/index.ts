import {
  ILayoutRestorer,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";

import { PriorExplorer, priorMimeType } from "./explorer";
import { cellLanguage } from "./language";
import { WorkspacePanel } from "./panel";

const explorer: JupyterFrontEndPlugin<void> = {
  id: "hnfalab:explorer",
  description: "Shows the output of %prior with sliders.",
  autoStart: true,
  activate(app) {
    // Each notebook gets a factory of its own, so that an output knows its kernel.
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(notebook: NotebookPanel) {
        notebook.content.rendermime.addFactory({
          safe: true, // the output's content is only ever used as text or as a PNG
          mimeTypes: [priorMimeType],
          defaultRank: 0,
          createRenderer: () => new PriorExplorer(notebook),
        });
      },
    });
  },
};

const panel: JupyterFrontEndPlugin<void> = {
  id: "hnfalab:panel",
  description: "Lists the kernel's tables, models and fits.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ILayoutRestorer],
  activate(app, notebooks: INotebookTracker, restorer: ILayoutRestorer | null) {
    const widget = new WorkspacePanel(notebooks);
    app.shell.add(widget, "left", { rank: 250 });
    restorer?.add(widget, widget.id);
  },
};

const language: JupyterFrontEndPlugin<void> = {
  id: "hnfalab:language",
  description: "Highlights Go, magics and the YAML of %%hnfa.",
  autoStart: true,
  requires: [IEditorLanguageRegistry],
  activate(_app, languages: IEditorLanguageRegistry) {
    languages.addLanguage({
      name: "hnfalab", // the kernel's codemirror_mode
      displayName: "Go (hnfalab)",
      mime: "text/x-hnfalab",
      support: cellLanguage,
    });
  },
};

export default [explorer, panel, language];
