"""The REST API, which is mounted at /api behind the gate."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from uwdash.server import (
    choice_routes,
    job_routes,
    media_routes,
    one_call,
    reference,
    review_routes,
    run_routes,
    upload_routes,
    video_routes,
)
from uwdash.server.problems import Problem, explain_errors

MODULES = (one_call, video_routes, choice_routes, job_routes, run_routes, media_routes)


def build_api() -> FastAPI:
    # The gate checks the key. This only puts it in the schema.
    key = HTTPBearer(auto_error=False, description="On a shared server: the view or the edit key.")
    api = FastAPI(
        title="uwdash",
        version=version("uwdash"),
        summary="Track and score underwater video.",
        # Relative to the schema, so that it is right under any sub-path.
        servers=[{"url": "."}],
        root_path_in_servers=False,
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Problem, "description": "One plain message."}},
        dependencies=[Depends(key)],
        generate_unique_id_function=lambda route: route.name,
    )
    for module in (*MODULES, upload_routes, review_routes, reference):
        api.include_router(module.router)
    explain_errors(api)
    return api
