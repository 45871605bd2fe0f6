import {
  ILayoutRestorer,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import {
  CompletionProviderManager,
  CONTEXT_PROVIDER_ID,
  ICompletionProviderManager,
} from "@jupyterlab/completer";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";

import { explorerFactories } from "./explorer";
import { describedImages } from "./image";
import { cellLanguage } from "./language";
import { WorkspacePanel } from "./panel";
import { Recovery } from "./recovery";

const cellMimeType = "text/x-hnfalab";

const outputs: JupyterFrontEndPlugin<void> = {
  id: "hnfalab:outputs",
  description:
    "Gives %prior sliders and figures their alt text, and recovers outputs after a reload.",
  autoStart: true,
  activate(app) {
    // Each notebook gets factories of its own, so that an output knows its kernel.
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(notebook: NotebookPanel) {
        for (const factory of [
          describedImages,
          ...explorerFactories(notebook),
        ]) {
          notebook.content.rendermime.addFactory(factory);
        }
        new Recovery(notebook);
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
      mime: cellMimeType,
      support: cellLanguage,
    });
  },
};

const completion: JupyterFrontEndPlugin<void> = {
  id: "hnfalab:completion",
  description: "Leaves Tab to the kernel, which knows what fits at the cursor.",
  autoStart: true,
  requires: [ICompletionProviderManager],
  activate(_app, manager: ICompletionProviderManager) {
    // This provider offers any token of the cell, and its setting holds for all languages at once.
    const tokens =
      manager instanceof CompletionProviderManager &&
      manager.getProviders().get(CONTEXT_PROVIDER_ID);
    if (tokens) {
      const fetch = tokens.fetch.bind(tokens);
      tokens.fetch = (request, context, trigger) =>
        context.editor?.model.mimeType === cellMimeType
          ? Promise.resolve({
              start: request.offset,
              end: request.offset,
              items: [],
            })
          : fetch(request, context, trigger);
    }
  },
};

export default [outputs, panel, language, completion];
