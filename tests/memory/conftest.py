import pytest

from memory.database import Database


@pytest.fixture
async def db(database_url):
    database = await Database.open(database_url)
    yield database
    await database.close()
