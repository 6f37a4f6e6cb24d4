"""Handlers must be `async def`: FastAPI would run any other on a second thread."""
