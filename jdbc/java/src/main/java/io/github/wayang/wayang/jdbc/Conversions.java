package io.github.wayang.wayang.jdbc;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * Turns the values of a {@link Page} into the classes that getters ask for. A value that does not fit throws an
 * unchecked exception; a fraction is never dropped silently.
 */
final class Conversions {
  // The java.sql values that stand for infinite dates and timestamps, here and in PostgreSQL's driver.
  private static final long INFINITY_MILLIS = 9223372036825200000L;
  private static final long NEGATIVE_INFINITY_MILLIS = -9223372036832400000L;

  private static final Map<Class<?>, Function<Object, Object>> BY_CLASS = Map.ofEntries(
      Map.entry(String.class, Conversions::toText),
      Map.entry(Boolean.class, Conversions::toBoolean),
      Map.entry(Byte.class, value -> toDecimal(value).byteValueExact()),
      Map.entry(Short.class, value -> toDecimal(value).shortValueExact()),
      Map.entry(Integer.class, value -> Math.toIntExact(toLong(value))),
      Map.entry(Long.class, Conversions::toLong),
      Map.entry(BigInteger.class, value -> toDecimal(value).toBigIntegerExact()),
      Map.entry(BigDecimal.class, Conversions::toDecimal),
      Map.entry(Float.class, Conversions::toFloat),
      Map.entry(Double.class, Conversions::toDouble),
      Map.entry(byte[].class, value -> toText(value).getBytes(StandardCharsets.UTF_8)),
      Map.entry(UUID.class, value -> UUID.fromString((String) value)),
      Map.entry(LocalDate.class, value -> toDateTime(value).toLocalDate()),
      Map.entry(LocalTime.class, Conversions::toTime),
      Map.entry(LocalDateTime.class, Conversions::toDateTime),
      Map.entry(OffsetDateTime.class, value -> toDateTime(value).atOffset(ZoneOffset.UTC)),
      Map.entry(ZonedDateTime.class, value -> toDateTime(value).atZone(ZoneOffset.UTC)),
      Map.entry(Instant.class, value -> toDateTime(value).toInstant(ZoneOffset.UTC)),
      Map.entry(Date.class, value -> toSqlDate(value, null)),
      Map.entry(Time.class, value -> toSqlTime(value, null)),
      Map.entry(Timestamp.class, value -> toSqlTimestamp(value, null)));

  private Conversions() {}

  static <T> T to(Class<T> type, Object value) {
    Function<Object, Object> conversion = type.isInstance(value) ? null : BY_CLASS.get(type);
    return type.cast(conversion == null ? value : conversion.apply(value));
  }

  /** Returns 1 for infinity, -1 for -infinity, and 0 for any other value. */
  private static int signOfInfinity(Object value) {
    if (value instanceof LocalDate || value instanceof LocalDateTime || value instanceof OffsetDateTime) {
      LocalDate date = LocalDate.from((TemporalAccessor) value);
      return date.equals(LocalDate.MAX) ? 1 : date.equals(LocalDate.MIN) ? -1 : 0;
    }
    return 0;
  }

  static String toText(Object value) {
    if (signOfInfinity(value) != 0) {
      return signOfInfinity(value) > 0 ? "infinity" : "-infinity";
    } else if (value instanceof BigDecimal) {
      return ((BigDecimal) value).toPlainString();
    } else if (value instanceof LocalTime) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
    } else if (value instanceof LocalDateTime) {
      return ((LocalDateTime) value).toLocalDate() + " " + toText(((LocalDateTime) value).toLocalTime());
    } else if (value instanceof OffsetDateTime) {
      return toText(toDateTime(value)) + "+00";
    } else if (value instanceof byte[]) {
      StringBuilder hex = new StringBuilder("\\x");
      for (byte b : (byte[]) value) {
        hex.append(Character.forDigit(b >> 4 & 0xf, 16)).append(Character.forDigit(b & 0xf, 16));
      }
      return hex.toString();
    }
    return value.toString();
  }

  private static boolean toBoolean(Object value) {
    if (value instanceof Number) {
      return toDouble(value) != 0;
    }
    switch (((String) value).trim().toLowerCase(Locale.ROOT)) {
      case "true": case "t": case "yes": case "1": return true;
      case "false": case "f": case "no": case "0": return false;
      default: throw new IllegalArgumentException("it is neither true nor false");
    }
  }

  private static long toLong(Object value) {
    return value instanceof Long ? (Long) value : toDecimal(value).longValueExact();
  }

  private static BigDecimal toDecimal(Object value) {
    if (value instanceof Boolean) {
      return (Boolean) value ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    return value instanceof BigDecimal ? (BigDecimal) value : new BigDecimal(value.toString().trim());
  }

  private static double toDouble(Object value) {
    if ("NaN".equals(value) || "Infinity".equals(value) || "-Infinity".equals(value)) {
      return Double.parseDouble((String) value); // a NUMERIC that no BigDecimal holds
    }
    return (value instanceof Number ? (Number) value : toDecimal(value)).doubleValue();
  }

  private static float toFloat(Object value) {
    double wide = toDouble(value);
    if (Double.isFinite(wide) && Float.isInfinite((float) wide)) {
      throw new ArithmeticException("it is out of range");
    }
    return (float) wide;
  }

  private static LocalTime toTime(Object value) {
    return value instanceof String ? LocalTime.parse((String) value) : toDateTime(value).toLocalTime();
  }

  /** Reads an instant in UTC, as the server does. */
  static LocalDateTime toDateTime(Object value) {
    if (value instanceof LocalDate) {
      return ((LocalDate) value).atStartOfDay();
    } else if (value instanceof LocalTime) {
      return LocalDate.EPOCH.atTime((LocalTime) value);
    } else if (value instanceof OffsetDateTime) {
      return ((OffsetDateTime) value).withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
    } else if (value instanceof String) {
      String text = ((String) value).trim().replace(' ', 'T');
      return LocalDateTime.parse(text.contains("T") ? text : text + "T00:00");
    }
    return (LocalDateTime) value;
  }

  // The classes of java.sql hold an instant, so a value without a zone is placed in the calendar's, or else the JVM's.

  static Date toSqlDate(Object value, Calendar calendar) {
    if (signOfInfinity(value) != 0) {
      return new Date(toSqlTimestamp(value, calendar).getTime());
    }
    LocalDate date = toDateTime(value).toLocalDate();
    return calendar == null ? Date.valueOf(date) : new Date(toSqlTimestamp(date, calendar).getTime());
  }

  static Time toSqlTime(Object value, Calendar calendar) {
    return new Time(toSqlTimestamp(toTime(value), calendar).getTime());
  }

  static Timestamp toSqlTimestamp(Object value, Calendar calendar) {
    if (signOfInfinity(value) != 0) {
      return new Timestamp(signOfInfinity(value) > 0 ? INFINITY_MILLIS : NEGATIVE_INFINITY_MILLIS);
    } else if (value instanceof OffsetDateTime) {
      return Timestamp.from(((OffsetDateTime) value).toInstant());
    }
    LocalDateTime local = toDateTime(value);
    return calendar == null ? Timestamp.valueOf(local) : Timestamp.from(local.atZone(calendar.getTimeZone().toZoneId()).toInstant());
  }

  /** The reverse of {@link #toSqlTimestamp}. */
  static LocalDateTime toLocal(java.util.Date value, Calendar calendar) {
    if (value.getTime() == INFINITY_MILLIS || value.getTime() == NEGATIVE_INFINITY_MILLIS) {
      return value.getTime() > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    Timestamp instant = value instanceof Timestamp ? (Timestamp) value : new Timestamp(value.getTime());
    return calendar == null ? instant.toLocalDateTime() : LocalDateTime.ofInstant(instant.toInstant(), calendar.getTimeZone().toZoneId());
  }
}
