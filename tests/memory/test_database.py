import asyncio
import subprocess
import sys
import uuid

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url

from masthead.errors import InputError, Transient
from memory.database import Database
from memory.tables import knowledge, pages
from tests.memory.samples import sql


async def test_workers_that_start_together_migrate_once(database_url):
    opened = await asyncio.gather(*(Database.open(database_url) for _ in range(5)))
    assert await sql(opened[0], "SELECT count(*) FROM masthead_version") == 1
    for database in opened:
        await database.close()


async def test_the_migrations_build_the_declared_tables(db):
    def differences(connection):
        options = {"version_table": "masthead_version", "include_name": declared}
        context = MigrationContext.configure(connection, opts=options)
        return compare_metadata(context, pages.metadata)

    def declared(name, kind, _):
        return kind != "table" or name in knowledge.metadata.tables

    async with db.begin() as connection:
        assert await connection.run_sync(differences) == []


async def test_a_current_schema_opens_without_alembic(db, database_url):
    script = (
        "import asyncio, sys; from memory.database import Database\n"
        "async def main(): await (await Database.open(sys.argv[1])).close()\n"
        "asyncio.run(main()); sys.exit('alembic' in sys.modules)"
    )
    short_scheme = database_url.replace("postgresql://", "postgres://")
    assert subprocess.run([sys.executable, "-c", script, short_scheme]).returncode == 0


async def test_a_newer_schema_is_refused(db, database_url):
    await sql(db, "UPDATE masthead_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer Masthead"):
        await Database.open(database_url)


async def test_connections_that_the_server_ended_are_replaced(db, database_url):
    other = await Database.open(database_url)
    await sql(
        other,
        "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()",
    )
    await other.close()
    assert await sql(db, "SELECT 1") == 1


@pytest.mark.parametrize("url", ["", "mysql://me:hunter2@host/db", "postgres://me:hunter2@h:x/db"])
async def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(InputError, match="must look like") as raised:
        await Database.open(url)
    assert "hunter2" not in str(raised.value)


async def test_a_missing_database_is_named(postgres):
    with pytest.raises(Transient, match=r"nowhere.* does not exist"):
        await Database.open(f"{postgres.rpartition('/')[0]}/nowhere")


async def test_a_user_who_cannot_enable_pgvector_is_told_what_to_ask_for(db, database_url):
    name = f"plain_{uuid.uuid4().hex}"
    await sql(db, "DROP TABLE masthead_version")
    await sql(db, "DROP EXTENSION vector CASCADE")
    await sql(db, f"CREATE ROLE {name} LOGIN PASSWORD 'plain'")
    url = make_url(database_url).set(username=name, password="plain")
    with pytest.raises(InputError, match="CREATE EXTENSION vector"):
        await Database.open(url.render_as_string(hide_password=False))
