"""`/api/search` on Tantivy, served as Orbweb's is. As a script: FOLDER PORT."""

import sys
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from benchmarks.peers.tantivy_index import Tantivy


def serve(folder: Path, port: int) -> None:
    index = Tantivy(folder)

    async def search(request: Request) -> Response:
        return Response(
            msgspec.json.encode(index.search(request.query_params["q"])), media_type="application/json"
        )

    app = Starlette(routes=[Route("/api/search", search)])
    uvicorn.run(app, host="127.0.0.1", port=port, loop="uvloop", http="httptools", access_log=False)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]))
