"""JupyterLab on the loopback interface, and a notebook in it as a browser sees it."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from client import PATIENCE, wait_until
from playwright.sync_api import Locator, Page


@contextmanager
def serve(root: Path, home: Path) -> Iterator[str]:
    """Serve root, with all settings in home, and yield a template for the address of a notebook."""
    for plugin, settings in {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "completer-extension/manager": {"providerTimeout": PATIENCE * 1000},  # for a loaded machine
    }.items():
        path = home / f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    command = ["jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    environment = {**os.environ, "JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home)}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            file = home / f"jpserver-{server.pid}.json"
            wait_until(
                lambda: server.poll() is not None or (file.exists() and file.read_text().endswith("}")), "it serves"
            )
            info = json.loads(file.read_text())
            yield f"{info['url']}lab/tree/{{}}?reset&token={info['token']}"
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(timeout=30)
            server.kill()  # Jupyter can hang after it has shut its kernels down
            print((home / "log").read_text())  # pytest shows it if a test failed


class Notebook:
    def __init__(self, page: Page, address: str) -> None:
        self.page = page
        page.set_default_timeout(PATIENCE * 1000)
        page.on("dialog", lambda dialog: dialog.accept())  # about leaving unsaved changes
        self.address = address
        self.load()

    def load(self) -> None:
        """Load the page, and lose whatever was not saved."""
        self.page.goto(self.address)
        self.page.wait_for_function("""() => {
            const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
            return ["idle", "busy"].includes(kernel?.status) && kernel.connectionStatus === "connected";
        }""")
        self.page.evaluate("jupyterapp.restored.then(() => {})")

    def start(self, name: str, **arguments: str) -> None:
        """Start a JupyterLab command."""
        self.page.evaluate(
            "([name, args]) => { jupyterapp.commands.execute(name, args).catch(() => {}) }", [name, arguments]
        )

    @contextmanager
    def dead_line(self) -> Iterator[Callable[[], None]]:
        """Lose all that is sent to the kernel, and yield a function that closes the connection too."""
        kernel = self.page.evaluate_handle("jupyterapp.shell.currentWidget.sessionContext.session.kernel")
        kernel.evaluate("""kernel => {
            kernel._ws.send = () => {};
            kernel.serverSettings.WebSocket = class { close() {} }; // which never connects
        }""")
        yield lambda: kernel.evaluate("kernel => kernel._ws.close()")
        kernel.evaluate("kernel => { kernel.serverSettings.WebSocket = WebSocket; return kernel.reconnect() }")

    def open_panel(self) -> Locator:
        panel = self.page.locator("#hnfalab-workspace")
        if not panel.is_visible():
            self.page.get_by_title("Tables, models and fits").click()
        return panel

    def command(self, name: str, **arguments: str) -> None:
        """Run a JupyterLab command to its end."""
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    @property
    def cells(self) -> list[dict]:
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON().cells")

    def reveal(self, text: str) -> Locator:
        """Scroll to the first code cell that has the text, since JupyterLab draws only those in view."""
        index = next(i for i, c in enumerate(self.cells) if c["cell_type"] == "code" and text in c["source"])
        self.page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i, 'start')", index)
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')
