import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Prints what PostgreSQL's JDBC driver finds, through the calls that Tableau, DBeaver and Metabase make. */
public class Pgjdbc {
  public static void main(String[] args) throws SQLException {
    String url = "jdbc:postgresql://" + System.getenv("PGHOST") + ":" + System.getenv("PGPORT") + "/"
        + System.getenv("PGDATABASE");
    try (Connection connection = DriverManager.getConnection(url, System.getenv("PGUSER"), System.getenv("PGPASSWORD"))) {
      describe(connection, connection.getMetaData());
      query(connection);
    }
  }

  private static void describe(Connection connection, DatabaseMetaData meta) throws SQLException {
    System.out.println(List.of(meta.getDatabaseProductName(), meta.getDatabaseMajorVersion(), meta.getUserName(),
        connection.getCatalog(), connection.getSchema(), meta.getMaxColumnNameLength(), meta.getMaxColumnsInIndex(),
        meta.getDefaultTransactionIsolation(), meta.getSQLKeywords().contains("ilike"), connection.isValid(30)));
    print("catalogs", meta.getCatalogs(), row -> row.contains(System.getenv("PGDATABASE")));
    print("schemas", meta.getSchemas());
    print("tables", meta.getTables(null, null, "%", new String[] {"TABLE", "VIEW"}));
    print("tables of shop", meta.getTables(connection.getCatalog(), "shop", null, null));
    print("columns of orders", meta.getColumns(null, "fs", "orders", "%"));
    print("columns of customers", meta.getColumns(null, null, "customers", null));
    print("some columns", meta.getColumns(null, "fs", "%", "I%"));
    print("primary keys", meta.getPrimaryKeys(null, "fs", "orders"));
    print("imported keys", meta.getImportedKeys(null, "fs", "orders"));
    print("exported keys", meta.getExportedKeys(null, "fs", "orders"));
    print("cross references", meta.getCrossReference(null, "shop", "customers", null, "fs", "orders"));
    print("indexes", meta.getIndexInfo(null, "fs", "orders", false, true));
    print("row identifiers", meta.getBestRowIdentifier(null, "fs", "orders", 0, true));
    print("table privileges", meta.getTablePrivileges(null, "fs", "orders"), row -> row.contains("SELECT"), 6);
    print("column privileges", meta.getColumnPrivileges(null, "fs", "orders", "id"), row -> row.contains("SELECT"), 7);
    print("functions", meta.getFunctions(null, "fs", "%"));
    print("function columns", meta.getFunctionColumns(null, "fs", "%", "%"));
    print("procedures", meta.getProcedures(null, "fs", "%"));
    print("procedure columns", meta.getProcedureColumns(null, "fs", "%", "%"));
    print("user types", meta.getUDTs(null, "none", "%", null));
    print("types", meta.getTypeInfo(), row -> List.of("int8", "numeric", "_text", "uuid").contains(row.get(0)));
  }

  private static void query(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(
        "SELECT * FROM orders o JOIN shop.customers c ON c.id = customer WHERE day >= ? AND o.id = ANY (?) ORDER BY 1")) {
      statement.setObject(1, LocalDate.of(2026, 1, 1));
      statement.setArray(2, connection.createArrayOf("int8", new Long[] {1L, 2L}));
      ResultSetMetaData columns = statement.getMetaData();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        System.out.println(List.of(columns.getColumnLabel(i), columns.getColumnTypeName(i), columns.getColumnType(i),
            columns.getColumnClassName(i), columns.getPrecision(i), columns.getScale(i)));
      }
      // The driver goes over to a named statement and binary values after five runs.
      for (int run = 0; run < 6; run++) {
        statement.executeQuery().close();
      }
      print("rows", statement.executeQuery(), row -> true, 12);
    }
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    try (PreparedStatement statement = connection.prepareStatement("SELECT * FROM orders ORDER BY id")) {
      statement.setFetchSize(1);
      print("rows, one at a time", statement.executeQuery());
    }
    connection.commit();
  }

  private static void print(String title, ResultSet rows) throws SQLException {
    print(title, rows, row -> true);
  }

  private static void print(String title, ResultSet rows, Predicate<List<String>> wanted) throws SQLException {
    print(title, rows, wanted, rows.getMetaData().getColumnCount());
  }

  private static void print(String title, ResultSet rows, Predicate<List<String>> wanted, int columns)
      throws SQLException {
    System.out.println("== " + title);
    try (rows) {
      while (rows.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= columns; i++) {
          row.add(rows.getString(i));
        }
        if (wanted.test(row)) {
          System.out.println(row);
        }
      }
    }
  }
}
