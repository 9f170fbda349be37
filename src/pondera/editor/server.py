"""Starting the editor: its socket, its token and its two pages."""

import socket
from collections.abc import Callable
from pathlib import Path
from secrets import token_urlsafe

import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from nicegui import app, ui

from pondera.base.errors import PonderaError
from pondera.editor import files, page, start
from pondera.editor.folder import Folder
from pondera.editor.guard import Guard
from pondera.editor.learning.wizard import Wizard
from pondera.editor.workspace import Workspace
from pondera.examples import example
from pondera.views.style import sheet

_STATIC = Path(__file__).with_name("static")


def serve(source: str | None, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `source` is a file, a folder or an example's name."""
    workspace, first_page = _opened(source)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise PonderaError(f"port {port} cannot be used: {error}. Choose another.") from None
    # Accepted sockets inherit this. Without it, a small reply can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], token_urlsafe(24)
    guarded = Guard(_application(workspace), port, token)
    announce(f"http://127.0.0.1:{port}{first_page}?token={token}")
    config = uvicorn.Config(guarded, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _opened(source: str | None) -> tuple[Workspace, str]:
    path = Path(source or ".")
    if path.is_dir():
        return Workspace(Folder(path)), "/"
    is_file = bool(path.suffix) or len(path.parts) > 1
    workspace = Workspace(Folder(Path.cwd(), path if is_file else None))
    document = workspace.open(path) if is_file else workspace.add(example(path.name))
    return workspace, files.address_of(document)


def _application(workspace: Workspace) -> FastAPI:
    @ui.page("/")
    def start_page() -> None:
        _dress()
        start.show(workspace)

    @ui.page("/learn", response_timeout=60)
    def learning_page() -> None:
        _dress()
        Wizard(workspace)

    @ui.page("/model/{key}", response_timeout=60)
    def model_page(key: str) -> RedirectResponse | None:
        if key not in workspace.documents:
            return RedirectResponse("/")
        _dress()
        page.show(workspace, workspace.documents[key])
        return None

    app.on_shutdown(workspace.flush)
    application = FastAPI(openapi_url=None)
    ui.run_with(
        application,
        title="Pondera",
        favicon="⚖️",
        dark=None,
        tailwind=False,
        reconnect_timeout=30,
        show_welcome_message=False,
        gzip_middleware_factory=None,  # on loopback it only costs time
    )
    return application


def _dress() -> None:
    style = "".join(path.read_text("utf-8") for path in sorted(_STATIC.glob("*.css")))
    script = (_STATIC / "canvas.js").read_text("utf-8")
    ui.add_head_html(f"<style>{sheet('auto')}{style}</style><script>{script}</script>")
    ui.colors(primary="#4f6bed")
