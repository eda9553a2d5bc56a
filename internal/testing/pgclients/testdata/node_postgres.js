// Prints what node-postgres finds.
const { Client } = require("pg");

async function main() {
  const client = new Client();
  await client.connect();
  const show = async (text, values) => {
    const result = await client.query(text, values);
    console.log(result.command, result.rowCount, result.fields.map((f) => `${f.name}:${f.dataTypeID}`).join(" "));
    result.rows.forEach((row) => console.log(JSON.stringify(row)));
  };
  await show("SELECT * FROM orders WHERE day >= $1 AND id = ANY ($2) ORDER BY id", [new Date("2026-01-01"), [1, 3]]);
  await show("SELECT * FROM customers WHERE name LIKE $1 ORDER BY id LIMIT $2", ["A%", 5]);
  await show("SELECT schemaname, tablename FROM pg_tables WHERE schemaname LIKE $1 ORDER BY 1", ["shop%"]);
  await show("SELECT attname, atttypid, attnum FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 ORDER BY 3", [
    '"Order Lines"',
  ]);
  await client.query("SELECT * FROM nowhere").catch((error) => console.log(error.code, error.position));
  await client.end();
}

main();
