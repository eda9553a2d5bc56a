package io.github.wayang.wayang.jdbc;

import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * A read-only connection. It has no transactions, but takes the calls that pools and tools make out of habit; where
 * one cannot have its effect, it leaves a warning.
 */
final class WayangConnection extends Unwrappable implements Connection {
  final Wire wire;
  final Settings settings;
  private final Set<WayangStatement> statements = ConcurrentHashMap.newKeySet();
  private final Properties clientInfo = new Properties();
  private boolean autoCommit = true;
  private SQLWarning warning; // only the latest, since a pool may never clear them

  WayangConnection(Settings settings) throws SQLException {
    this.settings = settings;
    wire = new Wire(settings);
  }

  private <S extends WayangStatement> S own(S statement, int type, int concurrency) throws SQLException {
    wire.checkOpen();
    warnUnless(type == ResultSet.TYPE_FORWARD_ONLY && concurrency == ResultSet.CONCUR_READ_ONLY, "results are forward-only and read-only");
    statements.add(statement);
    return statement;
  }

  void forget(WayangStatement statement) {
    statements.remove(statement);
  }

  private void warnUnless(boolean possible, String fact) throws SQLException {
    wire.checkOpen();
    if (!possible) {
      warning = new SQLWarning(fact, "01S02");
    }
  }

  @Override
  public Statement createStatement(int type, int concurrency) throws SQLException {
    return own(new WayangStatement(this), type, concurrency);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
    if (sql == null) {
      throw Errors.misuse("the query is null");
    }
    return own(new WayangPreparedStatement(this, Escapes.translate(sql)), type, concurrency);
  }

  @Override
  public void close() {
    wire.drop();
    statements.forEach(WayangStatement::close);
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    return wire.ping(Errors.notNegative(seconds * 1000L, "the time-out"));
  }

  @Override
  public void setAutoCommit(boolean enable) throws SQLException {
    wire.checkOpen();
    autoCommit = enable;
  }

  @Override
  public void setSchema(String schema) throws SQLException {
    warnUnless(schema == null || schema.equals(getSchema()), "the default schema is fixed: write schema.table");
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    wire.checkOpen();
    if (level == TRANSACTION_REPEATABLE_READ || level == TRANSACTION_SERIALIZABLE) {
      throw Errors.unsupported("an isolation level above READ COMMITTED");
    }
    warnUnless(level == getTransactionIsolation(), "each query reads what is committed when it runs");
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    wire.setTimeoutMillis(Errors.notNegative(millis, "the time-out"));
  }

  @Override
  public void setClientInfo(String name, String value) {
    clientInfo.compute(name, (key, old) -> value);
  }

  @Override
  public void setClientInfo(Properties properties) {
    clientInfo.clear();
    clientInfo.putAll(properties);
  }

  @Override public Statement createStatement() throws SQLException { return createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY); }
  @Override public Statement createStatement(int type, int concurrency, int holdability) throws SQLException { return createStatement(type, concurrency); }
  @Override public PreparedStatement prepareStatement(String sql) throws SQLException { return prepareStatement(sql, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY); }
  @Override public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability) throws SQLException { return prepareStatement(sql, type, concurrency); }
  @Override public PreparedStatement prepareStatement(String sql, int keys) throws SQLException { return prepareStatement(sql); }
  @Override public PreparedStatement prepareStatement(String sql, int[] keys) throws SQLException { return prepareStatement(sql); }
  @Override public PreparedStatement prepareStatement(String sql, String[] keys) throws SQLException { return prepareStatement(sql); }
  @Override public String nativeSQL(String sql) throws SQLException { return Escapes.translate(sql); }
  @Override public DatabaseMetaData getMetaData() { return new WayangDatabaseMetaData(this); }
  @Override public boolean isClosed() { return wire.isClosed(); }
  @Override public void abort(Executor executor) { wire.drop(); }
  @Override public int getNetworkTimeout() { return wire.timeoutMillis(); }
  @Override public boolean getAutoCommit() { return autoCommit; }
  @Override public void commit() throws SQLException { wire.checkOpen(); }
  @Override public void rollback() throws SQLException { wire.checkOpen(); }
  @Override public int getTransactionIsolation() { return TRANSACTION_READ_COMMITTED; }
  @Override public boolean isReadOnly() { return true; }
  @Override public void setReadOnly(boolean hint) throws SQLException { wire.checkOpen(); }
  @Override public String getCatalog() { return settings.database; }
  @Override public void setCatalog(String catalog) throws SQLException { warnUnless(catalog == null || catalog.equals(getCatalog()), "there is one catalog"); }
  @Override public String getSchema() { return Wire.property(wire.greeting, "wayang.defaultSchema", null); }
  @Override public int getHoldability() { return ResultSet.HOLD_CURSORS_OVER_COMMIT; }
  @Override public void setHoldability(int holdability) throws SQLException { warnUnless(holdability == getHoldability(), "results outlive a commit"); }
  @Override public SQLWarning getWarnings() { return warning; }
  @Override public void clearWarnings() { warning = null; }
  @Override public String getClientInfo(String name) { return clientInfo.getProperty(name); }
  @Override public Properties getClientInfo() { return (Properties) clientInfo.clone(); }
  @Override public Map<String, Class<?>> getTypeMap() { return new HashMap<>(); }
  @Override public void setTypeMap(Map<String, Class<?>> map) throws SQLException { warnUnless(map.isEmpty(), "there are no user-defined types"); }

  @Override public CallableStatement prepareCall(String sql) throws SQLException { throw Errors.unsupported("procedures"); }
  @Override public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException { return prepareCall(sql); }
  @Override public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException { return prepareCall(sql); }
  @Override public Savepoint setSavepoint() throws SQLException { throw Errors.unsupported("savepoints"); }
  @Override public Savepoint setSavepoint(String name) throws SQLException { return setSavepoint(); }
  @Override public void rollback(Savepoint savepoint) throws SQLException { throw Errors.unsupported("savepoints"); }
  @Override public void releaseSavepoint(Savepoint savepoint) throws SQLException { throw Errors.unsupported("savepoints"); }
  @Override public Blob createBlob() throws SQLException { throw Errors.unsupported("Blob"); }
  @Override public Clob createClob() throws SQLException { throw Errors.unsupported("Clob"); }
  @Override public NClob createNClob() throws SQLException { throw Errors.unsupported("NClob"); }
  @Override public SQLXML createSQLXML() throws SQLException { throw Errors.unsupported("SQLXML"); }
  @Override public Array createArrayOf(String type, Object[] elements) throws SQLException { throw Errors.unsupported("Array"); }
  @Override public Struct createStruct(String type, Object[] members) throws SQLException { throw Errors.unsupported("Struct"); }
}
