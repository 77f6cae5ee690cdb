from fastapi import FastAPI

from uwdash.server import upload_routes


def build_api() -> FastAPI:
    api = FastAPI(docs_url=None, redoc_url=None)
    api.include_router(upload_routes.router)
    return api
