-- name: hourly_averages
SELECT date_trunc('hour', ts) AS hour, avg(temperature), min(humidity), max(humidity) FROM readings GROUP BY 1;

-- name: daily_by_site
SELECT site, time_bucket(INTERVAL '1 day', ts) AS day, avg(temperature), count(temperature) FROM readings GROUP BY 1, 2;

-- name: last_reading
SELECT sensor, arg_max(humidity, ts) FROM readings GROUP BY sensor;

-- name: moving_average
SELECT max(smooth), min(smooth)
FROM (SELECT avg(temperature) OVER (PARTITION BY sensor ORDER BY ts ROWS 9 PRECEDING) AS smooth FROM readings) AS r;

-- name: running_total
SELECT max(total), sum(total)
FROM (SELECT sum(humidity) OVER (PARTITION BY sensor ORDER BY ts) AS total FROM readings) AS r;

-- name: jumps
SELECT site, count(*)
FROM (SELECT site, humidity - lag(humidity) OVER w AS rise, lead(humidity) OVER w - humidity AS next_rise
      FROM readings WINDOW w AS (PARTITION BY sensor ORDER BY ts)) AS r
WHERE rise > 40 AND next_rise < -40 GROUP BY site;

-- name: outliers
SELECT count(*) FROM readings
JOIN (SELECT sensor, avg(temperature) AS mean, stddev(temperature) AS spread FROM readings GROUP BY sensor) AS s
USING (sensor) WHERE abs(temperature - mean) > 1.5 * spread;

-- name: one_sensor_one_day
SELECT ts, temperature FROM readings WHERE sensor = 42 AND ts >= '2026-03-01' AND ts < '2026-03-02';

-- name: as_of_join
SELECT site, sum(humidity + correction) FROM readings r
ASOF JOIN calibrations c ON r.sensor = c.sensor AND r.ts >= c.since WHERE r.sensor < 200 GROUP BY site;

-- name: median_by_sensor
SELECT sensor, median(temperature) FROM readings GROUP BY sensor;

-- name: weekday_profile
SELECT extract(isodow FROM ts) AS weekday, extract(hour FROM ts) AS hour, avg(humidity), corr(temperature, humidity)
FROM readings GROUP BY 1, 2;

-- name: formatted_days
SELECT strftime(ts, '%Y-%m-%d') AS day, count(*) FROM readings GROUP BY 1;

-- name: hottest_in_the_last_hour
SELECT sum(hottest) FROM (
  SELECT max(humidity) OVER (PARTITION BY sensor ORDER BY ts RANGE INTERVAL '1 hour' PRECEDING) AS hottest
  FROM readings WHERE sensor < 300) AS r;
