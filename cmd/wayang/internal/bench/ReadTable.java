import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;

/** Reads every value of a query from a JDBC URL. It prints the nanoseconds taken, then the rows and a digest of them. */
final class ReadTable {
  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection(args[0]); Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false); // or pgjdbc holds all rows at once
      statement.setFetchSize(8192);
      statement.executeQuery(args[1] + " LIMIT 1").close();
      long start = System.nanoTime();
      ResultSet rows = statement.executeQuery(args[1]);
      int columns = rows.getMetaData().getColumnCount();
      long count = 0;
      long digest = 0;
      for (; rows.next(); count++) {
        digest += digestOfRow(rows, columns);
      }
      System.out.printf("%d%n%d,x%x%n", System.nanoTime() - start, count, digest);
    }
  }

  private static int digestOfRow(ResultSet rows, int columns) throws SQLException {
    int digest = 0;
    for (int column = 1; column <= columns; column++) {
      Object value = rows.getObject(column);
      digest = 31 * digest + Objects.hashCode(value instanceof String text ? text.stripTrailing() : value); // CHAR pads
    }
    return digest;
  }
}
