import os
from typing import Any

from django.core.management import CommandError, CommandParser

from core.keys import authenticate
from core.management.base import KithbaseCommand
from operations.launcher.preflight import require_free_port
from operations.startup import prepare_process


class Command(KithbaseCommand):
    help = "Serve MCP: over HTTP at /mcp with --port, or else over stdio with KITHBASE_API_KEY."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int)
        parser.add_argument("--host", default="127.0.0.1")

    def handle(self, *args: Any, host: str, port: int | None, **options: Any) -> None:
        import uvicorn

        from integrations.mcp.calling import KEY_VARIABLE
        from integrations.mcp.server import build_server, http_application

        if port is None:
            if not os.environ.get(KEY_VARIABLE):
                raise CommandError(f"Set {KEY_VARIABLE} for stdio, or give --port for HTTP.")
            authenticate(os.environ[KEY_VARIABLE])
            prepare_process()
            build_server().run("stdio")
            return
        require_free_port(host, port)
        prepare_process()
        self.stdout.write(f"MCP is at http://{host}:{port}/mcp")
        self.stdout.flush()
        uvicorn.run(
            http_application(),
            host=host,
            port=port,
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=5,
        )
