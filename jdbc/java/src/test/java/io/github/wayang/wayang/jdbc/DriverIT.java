package io.github.wayang.wayang.jdbc;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Every test runs against the real server twice: open, and with TLS and a password. */
@ParameterizedClass(name = "secured: {0}")
@ValueSource(booleans = {false, true})
@Timeout(120)
class DriverIT {
  private static final String PASSWORD = "o'pen&sesame";
  private static final String ENDLESS = "SELECT count(*) FROM n a, n b, n c WHERE (a.n * b.n + c.n) % 7 < 0";

  @TempDir static Path data;
  @TempDir static Path secrets;
  private static Server server;
  private static String url;
  @Parameter boolean secured;
  private Connection connection;

  @BeforeParameterizedClassInvocation
  static void serve(boolean secured) throws IOException {
    Files.writeString(data.resolve("teas.csv"), "name,price\nsencha,4.50\n茶,\n");
    StringBuilder numbers = new StringBuilder("n\n");
    for (int n = 1; n <= 20_000; n++) {
      numbers.append(n).append('\n');
    }
    Files.writeString(data.resolve("n.csv"), numbers);
    server = secured ? new Server(data, Server.secured(secrets, "reader", PASSWORD)) : new Server(data);
    url = server.url() + (secured ? "?sslRootCert=" + secrets.resolve("cert.pem") : "");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    server.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    connection = DriverManager.getConnection(url, "reader", PASSWORD);
  }

  @AfterEach
  void disconnect() throws SQLException {
    connection.close();
  }

  private ResultSet firstRow(String sql) throws SQLException {
    ResultSet rows = connection.createStatement().executeQuery(sql);
    assertTrue(rows.next());
    return rows;
  }

  static List<String> column(ResultSet rows, String label) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(label));
    }
    return values;
  }

  @Test
  void parametersOfEveryTypeComeBackUnchanged() throws SQLException {
    PreparedStatement echo = connection.prepareStatement("SELECT ?");
    for (Object value : List.of("it's \\ \"; -- 茶😀", "", true, -7, Long.MIN_VALUE, 0.1f, Double.NaN, Double.NEGATIVE_INFINITY, 1e-300,
        new BigDecimal("20.00"), new BigDecimal("-12345678901234567890123456789.012345678"), LocalDate.of(1, 1, 1),
        LocalTime.of(8, 5, 0, 250_000), LocalDateTime.parse("1969-12-31T23:59:59.999999"), OffsetDateTime.parse("2026-03-29T01:30Z"),
        Date.valueOf("2026-02-28"), Timestamp.valueOf("2026-02-28 01:02:03.5"), Instant.parse("2026-01-01T00:00:00Z"))) {
      echo.setObject(1, value);
      ResultSet rows = echo.executeQuery();
      assertTrue(rows.next());
      assertEquals(value, rows.getObject(1, value.getClass()));
    }
    echo.setBytes(1, new byte[] {0, -1, '\''});
    ResultSet rows = echo.executeQuery();
    assertTrue(rows.next());
    assertArrayEquals(new byte[] {0, -1, '\''}, rows.getBytes(1));
  }

  @Test
  void preparedStatementDescribesItselfAndNeedsEveryValue() throws SQLException {
    PreparedStatement query = connection.prepareStatement("SELECT name, '?' FROM teas WHERE price > ? OR name = ?");
    assertEquals(2, query.getParameterMetaData().getParameterCount());
    assertEquals(Types.VARCHAR, query.getMetaData().getColumnType(1));
    query.setNull(2, Types.VARCHAR);
    assertEquals("07001", assertThrows(SQLException.class, query::executeQuery).getSQLState());
    query.setInt(1, 4);
    assertEquals(List.of("sencha"), column(query.executeQuery(), "NAME"));
  }

  @Test
  void quotientsKeepTheirDigits() throws SQLException {
    ResultSet row = firstRow("SELECT 1.0 / 8, 'NaN'::numeric");
    assertEquals(new BigDecimal("0.12500000000000000000"), row.getObject(1));
    assertEquals(0.125, row.getDouble(1));
    assertEquals(Double.NaN, row.getDouble(2));
  }

  @Test
  void gettersConvertButNeverCutShort() throws SQLException {
    ResultSet rows = firstRow("SELECT price, 3000000000 AS big, CAST(NULL AS INTEGER) AS none, TIMESTAMP '2026-01-01 09:00' AS at FROM teas");
    assertEquals("4.50", rows.getString("price"));
    assertEquals(4.5, rows.getDouble(1));
    assertEquals(2, rows.getMetaData().getScale(1));
    assertEquals("22003", assertThrows(SQLException.class, () -> rows.getInt("big")).getSQLState());
    assertEquals("22003", assertThrows(SQLException.class, () -> rows.getLong("price")).getSQLState());
    assertEquals(0, rows.getInt("none"));
    assertTrue(rows.wasNull());
    assertEquals(Instant.parse("2026-01-01T00:00:00Z"), rows.getTimestamp("at", Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"))).toInstant());
    assertFalse(rows.wasNull());
    assertTrue(rows.next());
    assertNull(rows.getObject("price"));
    assertFalse(rows.next());
    assertThrows(SQLException.class, () -> rows.getString(1));
  }

  @Test
  void twoResultsPageSideBySide() throws SQLException {
    Statement small = connection.createStatement();
    small.setFetchSize(333);
    small.setMaxRows(15_000);
    ResultSet up = small.executeQuery("SELECT n FROM n ORDER BY n");
    ResultSet down = connection.createStatement().executeQuery("SELECT n FROM n ORDER BY n DESC");
    int count = 0;
    while (up.next() && down.next()) {
      assertEquals(++count, up.getInt(1));
      assertEquals(20_001 - count, down.getInt(1));
    }
    assertEquals(15_000, count);
  }

  @Test
  void lateFailureIsNeverTakenForTheEnd() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setFetchSize(100);
    ResultSet rows = statement.executeQuery("SELECT 1 / (20000 - n) AS q FROM n");
    assertEquals("22012", assertThrows(SQLException.class, () -> column(rows, "q")).getSQLState());
    assertThrows(SQLException.class, rows::next);
    assertTrue(connection.isValid(5));
  }

  @Test
  void cancelAndTimeOutStopAQueryAndKeepTheConnection() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    assertThrows(SQLTimeoutException.class, () -> statement.executeQuery(ENDLESS));
    statement.setQueryTimeout(0);
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> assertDoesNotThrow(statement::cancel));
    assertEquals("57014", assertThrows(SQLException.class, () -> statement.executeQuery(ENDLESS)).getSQLState());
    assertEquals(1, firstRow("SELECT 1").getInt(1));
  }

  @Test
  void errorsHaveTheirClasses() {
    assertTrue(assertThrows(SQLSyntaxErrorException.class, () -> firstRow("SELECT nmae FROM teas")).getMessage().contains("\"name\""));
    assertThrows(SQLFeatureNotSupportedException.class, () -> firstRow("DROP TABLE teas"));
    SQLException malformed = assertThrows(SQLException.class, () -> DriverManager.getConnection(server.url() + "?password=hunter 2"));
    assertFalse(malformed.getMessage().contains("hunter"));
    assertThrows(SQLException.class, () -> DriverManager.getConnection(server.url() + "?sssl=true"));
  }

  @Test
  void passwordAndCertificateAreChecked() {
    assertEquals("08001", assertThrows(SQLException.class, () -> DriverManager.getConnection(server.url() + "?ssl=true")).getSQLState());
    if (secured) {
      assertEquals("28000", assertThrows(SQLException.class, () -> DriverManager.getConnection(url, "reader", "wrong")).getSQLState());
      assertThrows(SQLException.class, () -> DriverManager.getConnection(server.url(), "reader", PASSWORD));
      assertThrows(SQLException.class, () -> DriverManager.getConnection(url.replace("127.0.0.1", "localhost"), "reader", PASSWORD));
    }
  }

  @Test
  void escapesBecomeSql() throws SQLException {
    for (var escape : Map.ofEntries(
        Map.entry("{d '2026-01-31'}", "2026-01-31"), Map.entry("{t '08:00:00'}", "08:00:00"),
        Map.entry("{fn ucase({fn concat('{d ', 'x,)}')})}", "{D X,)}"), Map.entry("{fn locate('b', 'ab')} /* { */", "2"),
        Map.entry("{fn timestampadd(SQL_TSI_MONTH, 1, {ts '2026-01-31 10:00:00'})}", "2026-02-28 10:00:00"),
        Map.entry("{fn dayofweek({d '2026-12-27'})}", "1"), Map.entry("{fn monthname({d '2026-05-01'})}", "May"),
        Map.entry("{fn convert('12', SQL_BIGINT)} + {fn mod(7, 4)}", "15"), Map.entry("'a%' LIKE 'a!%' {escape '!'}", "true"),
        Map.entry("E'\\'{' || $x${$x$", "'{{"), Map.entry("{fn year({fn curdate()})} > {fn length('ab  ')}", "true"),
        Map.entry("count(*) FROM {oj teas a LEFT OUTER JOIN teas b ON FALSE} {limit 1}", "2")).entrySet()) {
      assertEquals(escape.getValue(), firstRow("SELECT " + escape.getKey()).getString(1), escape.getKey());
    }
    assertThrows(SQLSyntaxErrorException.class, () -> firstRow("SELECT {fn ucase('a')"));
  }

  @Test
  void schemaBrowserFindsItsWay() throws SQLException, ReflectiveOperationException {
    DatabaseMetaData meta = connection.getMetaData();
    assertEquals(List.of("demo"), column(meta.getCatalogs(), "TABLE_CAT"));
    assertEquals(List.of("fs"), column(meta.getSchemas(), "TABLE_SCHEM"));
    assertEquals(List.of("n", "teas"), column(meta.getTables("demo", "fs", "%", null), "TABLE_NAME"));
    assertEquals(List.of("VARCHAR", "DECIMAL"), column(meta.getColumns(null, null, "te_s", null), "TYPE_NAME"));
    assertTrue(column(meta.getFunctions(null, null, "%"), "FUNCTION_NAME").contains("upper"));
    for (String type : column(meta.getTypeInfo(), "TYPE_NAME")) {
      String size = type.equals("DECIMAL") ? "(9, 2)" : ""; // without one, it is a NUMERIC
      assertEquals(type, firstRow("SELECT CAST(NULL AS " + type + size + ")").getMetaData().getColumnTypeName(1));
    }
    for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
      Object[] arguments = Arrays.stream(method.getParameterTypes()).map(t -> t == int.class ? (Object) 0 : t == boolean.class ? false : null).toArray();
      assertNotNull(method.invoke(meta, arguments), method.getName());
    }
  }

  @Test
  void refusesAnIsolationLevelThatItCannotGive() throws SQLException {
    for (int level : new int[] {Connection.TRANSACTION_REPEATABLE_READ, Connection.TRANSACTION_SERIALIZABLE}) {
      assertEquals("0A000", assertThrows(SQLException.class, () -> connection.setTransactionIsolation(level)).getSQLState());
    }
    assertEquals(Connection.TRANSACTION_READ_COMMITTED, connection.getTransactionIsolation());
  }

  @Test
  void worksThroughHikariAndJdbi() {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setUsername("reader");
    config.setPassword(PASSWORD);
    config.setMaximumPoolSize(2);
    config.setAutoCommit(false);
    config.setReadOnly(true);
    config.setSchema("fs");
    config.setTransactionIsolation("TRANSACTION_READ_UNCOMMITTED");
    try (HikariDataSource pool = new HikariDataSource(config)) {
      List<Map<String, Object>> rows = Jdbi.create(pool).inTransaction(handle ->
          handle.createQuery("SELECT name || :tail AS name, price FROM teas WHERE price > :least")
              .bind("tail", "'\\").bind("least", 1).mapToMap().list());
      assertEquals(List.of(Map.of("name", "sencha'\\", "price", new BigDecimal("4.50"))), rows);
    }
  }

  @Test
  void timestampIsAnInstantBesideAColumnWithAZone() throws SQLException {
    PreparedStatement query = connection.prepareStatement(
        "SELECT TIMESTAMPTZ '2026-01-01 00:00Z' = ?, TIMESTAMP '2026-01-01 09:00' = ?");
    Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
    query.setTimestamp(1, Timestamp.from(Instant.parse("2026-01-01T00:00:00Z")), tokyo);
    query.setTimestamp(2, Timestamp.from(Instant.parse("2026-01-01T00:00:00Z")), tokyo);
    ResultSet rows = query.executeQuery();
    assertTrue(rows.next() && rows.getBoolean(1) && rows.getBoolean(2));
  }

  @Test
  void passwordLeavesTheMachineOnlyInsideTls() throws SQLException {
    assertTrue(new Settings("jdbc:wayang://host?password=secret", null).usesTls());
    assertTrue(new Settings("jdbc:wayang://127.0.0.1.example?password=secret", null).usesTls());
    for (String rest : List.of("host", "host?password=secret&ssl=false", "localhost?password=secret",
        "127.0.0.1?password=secret", "[::1]?password=secret")) {
      assertFalse(new Settings("jdbc:wayang://" + rest, null).usesTls(), rest);
    }
  }

  @Test
  void demoListsCountsAndPrints() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String login = secured ? "&user=reader&password=o'pen%26sesame" : "";
    String output = Server.run("2\n", java, "-cp", "target/wayang-jdbc.jar", "demo/Browse.java", url + login);
    assertTrue(output.contains("2. fs.teas") && output.contains("2 rows") && output.contains("sencha\t4.50"), output);
  }
}
