package wayang.flink;

import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.temporal.IsoFields;

/** Functions of dates, which are days since 1970, and of timestamps, which are microseconds. */
public final class Times {
    private static final long DAY = 86_400_000_000L;
    private static final long FIRST_DAY = -2_440_588;
    private static final long LAST_DAY = 106_751_981;

    private static final long INFINITE_DATE = Integer.MAX_VALUE;
    private static final long INFINITE_TIMESTAMP = Long.MAX_VALUE;

    private Times() {}

    public static boolean isFiniteDate(long date) {
        return Math.abs(date) < INFINITE_DATE;
    }

    public static boolean isFiniteTimestamp(long timestamp) {
        return Math.abs(timestamp) != INFINITE_TIMESTAMP;
    }

    public static long addDays(long date, long days) {
        return isFiniteDate(date) ? inRange(date, days) : date;
    }

    public static long subtractDates(long date, long other) {
        if (!isFiniteDate(date) || !isFiniteDate(other)) {
            throw new Failure("22008", "cannot subtract infinite dates");
        }
        return date - other;
    }

    /** Returns a value if the date is finite. No decimal holds the year or the epoch of any other. */
    public static long ifFinite(long date, long value) {
        if (!isFiniteDate(date)) {
            throw new Failure("22003", "the year or epoch of an infinite date or timestamp is not a DECIMAL");
        }
        return value;
    }

    private static long inRange(long date, long days) {
        if (days < FIRST_DAY - date || days > LAST_DAY - date) {
            throw new Failure("22008", "date or timestamp out of range");
        }
        return date + days;
    }

    public static long subtractDays(long date, long days) {
        return addDays(date, -Math.max(days, -Long.MAX_VALUE));
    }

    /** Returns the instant that lies any number of microseconds after the start of a day. */
    public static long timestamp(long date, long micros) {
        return isFiniteDate(date) ? finiteTimestamp(date, micros) : Long.signum(date) * INFINITE_TIMESTAMP;
    }

    private static long finiteTimestamp(long day, long micros) {
        return inRange(day, Math.floorDiv(micros, DAY)) * DAY + timeOf(micros);
    }

    public static long dateOf(long timestamp) {
        return isFiniteTimestamp(timestamp) ? Math.floorDiv(timestamp, DAY) : Long.signum(timestamp) * INFINITE_DATE;
    }

    public static long timeOf(long timestamp) {
        return Math.floorMod(timestamp, DAY);
    }

    /** Moves a timestamp by an interval's months, then its days, then its time. The sign is 1 or -1. */
    public static long addInterval(long timestamp, byte[] interval, long sign) {
        if (!isFiniteTimestamp(timestamp)) {
            return timestamp;
        }
        ByteBuffer parts = ByteBuffer.wrap(interval);
        long day = LocalDate.ofEpochDay(dateOf(timestamp)).plusMonths(sign * parts.getInt()).toEpochDay();
        day += sign * parts.getInt();
        long micros = parts.getLong();
        return finiteTimestamp(day + sign * Math.floorDiv(micros, DAY), timeOf(timestamp) + sign * timeOf(micros));
    }

    public static long floorTo(long timestamp, long unit) {
        return isFiniteTimestamp(timestamp) ? timestamp - Math.floorMod(timestamp, unit) : timestamp;
    }

    /** There is no year 0. */
    public static long year(long date) {
        int year = LocalDate.ofEpochDay(ifFinite(date, date)).getYear();
        return year > 0 ? year : year - 1;
    }

    public static long quarter(long date) {
        return (month(date) + 2) / 3;
    }

    public static long month(long date) {
        return LocalDate.ofEpochDay(date).getMonthValue();
    }

    public static long week(long date) {
        return LocalDate.ofEpochDay(date).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
    }

    public static long day(long date) {
        return LocalDate.ofEpochDay(date).getDayOfMonth();
    }

    public static long doy(long date) {
        return LocalDate.ofEpochDay(date).getDayOfYear();
    }

    public static long isodow(long date) {
        return LocalDate.ofEpochDay(date).getDayOfWeek().getValue();
    }

    public static long dow(long date) {
        return isodow(date) % 7;
    }

    public static long startOfYear(long date) {
        return isFiniteDate(date) ? date - doy(date) + 1 : date;
    }

    public static long startOfQuarter(long date) {
        return isFiniteDate(date) ? LocalDate.ofEpochDay(date).with(IsoFields.DAY_OF_QUARTER, 1).toEpochDay() : date;
    }

    public static long startOfMonth(long date) {
        return isFiniteDate(date) ? date - day(date) + 1 : date;
    }

    public static long startOfWeek(long date) {
        return isFiniteDate(date) ? date - isodow(date) + 1 : date;
    }
}
