"""Prints what asyncpg finds. It looks up each array type in the catalog before it reads one."""

import asyncio

import asyncpg


async def main() -> None:
    connection = await asyncpg.connect()
    statement = await connection.prepare(
        "SELECT *, ARRAY[amount] AS amounts FROM orders o JOIN customers c ON c.id = customer "
        "WHERE o.id = ANY ($1) ORDER BY 1"
    )
    print([parameter.name for parameter in statement.get_parameters()])
    print([(column.name, column.type.name) for column in statement.get_attributes()])
    print(*await statement.fetch([1, 2]), sep="\n")
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=str, decoder=str.upper)
    print(await connection.fetchval("SELECT profile FROM customers WHERE name = $1", "Ada"))
    print(await connection.fetchrow("SELECT oid, relname, relkind FROM pg_class WHERE oid = $1", 1259))
    async with connection.transaction():
        print([row["id"] async for row in connection.cursor("SELECT id FROM orders ORDER BY 1", prefetch=3)])
    await connection.close()


asyncio.run(main())
