"""One replica, from its socket to its shutdown."""

import logging
import socket
from collections.abc import Callable

import uvicorn

from engineer_brain.connections.addresses import is_loopback
from engineer_brain.connections.incoming import listening_socket, local_url
from engineer_brain.team.server import index
from engineer_brain.team.server.app import McpHandler, create_app
from engineer_brain.team.server.broadcast import EventBroadcaster
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.options import ServerOptions
from engineer_brain.team.server.problems import log
from engineer_brain.team.server.routes import Replica
from engineer_brain.team.server.schema import migrate
from engineer_brain.team.server.semantic import SemanticSearch


class _ReplicaServer(uvicorn.Server):
    """uvicorn's server, which also tells when it is ready, and closes the replica when it stops."""

    def __init__(self, replica: Replica, mcp: McpHandler | None, on_ready: Callable[[], object]) -> None:
        proxies = list(replica.options.trusted_proxies)
        config = uvicorn.Config(
            create_app(replica, mcp),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(proxies),
            forwarded_allow_ips=proxies,
            timeout_keep_alive=75,  # longer than proxies and clients keep theirs, so that they close first
            timeout_graceful_shutdown=10,
        )
        super().__init__(config)
        self._replica = replica
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Close all that the replica holds. uvicorn raises the signal again afterwards, so it cannot be done later."""
        self._replica.broadcaster.close()
        await super().shutdown(sockets)
        self._replica.semantic_search.stop()
        self._replica.database.engine.dispose()


def run(options: ServerOptions, mcp: McpHandler | None, on_ready: Callable[[str, str], object]) -> None:
    """Migrate the database, then answer requests until a signal comes. See `serve` for the arguments."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    database = Database(options.database)
    with listening_socket(options.host, options.port) as listener:
        migrate(database)
        index.reindex_outdated(database)
        replica = Replica(options, database, SemanticSearch(database), EventBroadcaster(database))
        replica.semantic_search.start()
        if not is_loopback(options.host):
            log.warning("This is plain HTTP, and other machines can reach it. Put a proxy with TLS in front.")
        if options.registration == "open" and (options.allowed_hosts or not is_loopback(options.host)):
            log.warning("Anyone who reaches the server can register a team. TEAM_BRAIN_REGISTRATION=closed ends that.")
        url = local_url(options.host, listener)
        _ReplicaServer(replica, mcp, lambda: on_ready(url, database.name)).run([listener])
