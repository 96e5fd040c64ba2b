"""HTTP: Starlette's routes on uvicorn, which hands WebSockets on to `sockets`."""
