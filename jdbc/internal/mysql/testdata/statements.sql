-- Each line runs on our listener and on a real MySQL, and must give the same names, types and rows.
-- After !, both must fail. After ?, MySQL answers and we must refuse. The tables are in real_test.go.

-- Literals, names and comments
SELECT 1, -1, +1, (1), 1.50, .5, 1e3, 'a', ('x'), "b", 'a' 'b' AS ab, NULL, TRUE, false, 1+ 1
SELECT 'it''s', 'it\'s', "say \"hi\"", 'a\nb' AS n, 'a\%' AS p, N'x', _utf8mb4'y'
SELECT 0x41 AS a, x'4142' AS b, b'1000001' AS c, 0x41 + 0, 0x41 = 'A', _binary'ab' AS d
SELECT 10--1, 10 - -1, - 5, 1 /* one */ AS a # comment
SELECT 1 /*! + 1 */ AS a, 1 /*!50000 + 2 */ AS b, 1 /*!99999 + 3 */ AS c
SELECT 9223372036854775807, -9223372036854775808, 123456789012345678901234567890, 0.000000000000000000001
SELECT `id`, ID, `orders`.`Qty`, (qty) FROM orders
SELECT ID, `Qty` AS `the qty`, qty 'text alias', qty "other", price AS größe FROM orders
SELECT day AS date, ts AS timestamp, status AS status, note comment, id AS year, qty AS count, id AS end, id offset FROM orders
SELECT t.status, t.day, t.year FROM (SELECT status, day, YEAR(day) year FROM orders) AS t ORDER BY year, status, day
SELECT * FROM orders
SELECT * FROM customers
SELECT SQL_NO_CACHE DISTINCTROW status FROM orders
SELECT 1 FROM DUAL WHERE 1 = 1
SELECT {d '2024-01-31'} AS d, {ts '2024-01-31 10:00:00'} AS ts, {t '10:00:00'} AS t, {fn CONCAT('a', 'b')} AS c, {fn YEAR({d '2024-01-31'})} AS y
SELECT DATE '2024-01-31', TIMESTAMP '2024-01-31 10:00:00.5', TIME '25:00:00'
TABLE customers
!SELECT DATE '2024-02-30'
!SELECT DATE '2024-01-31 10:00:00'
!SELECT 1::text
!SELECT nothing FROM orders
!SELECT qty AS n FROM orders WHERE n > 1
!SELECT status, COUNT(*) FROM orders
!SELECT * FROM orders FULL OUTER JOIN customers ON 1 = 1
!SELECT date_trunc('month', day) FROM orders
!SELECT 1 // 2

-- Arithmetic
SELECT SUM(CASE WHEN status = 'paid' THEN 1 ELSE 0 END) / COUNT(*) FROM orders
SELECT 1 / 3, 2 / 3, -2 / 3, 1 / 3 * 3, 2 / 3 * 1000000, 1.0 / 3, 1.00000 / 3, 10 / 4, (1 / 3) / (1 / 7)
SELECT 1 / 0, 1 DIV 0, 1 % 0, MOD(1, 0), 1.5 / 0, 1e0 / 0, 1.5 % 0, 1e0 % 0
SELECT 1 / 3 = 0.3333, 2 / 3 > 0.66666, 2 / 3 IN (0.6667), ROUND(1 / 3, 7), CAST(2 / 3 AS DECIMAL(20, 12))
SELECT id, price / qty, qty / price, price / rate, big / qty, weight / qty FROM orders
SELECT id, price DIV qty, qty DIV 2, -qty DIV 2, weight DIV 2, big DIV 7, code DIV 2 FROM orders
SELECT id, qty % 3, qty MOD -3, price % 2, weight % 2, rate % price, MOD(big, 7) FROM orders
SELECT id, price * qty, price * rate, price + rate, price - qty, -price, weight * price, big * qty FROM orders
SELECT id, 100 * qty / 7, qty / 7 * 100, 100.0 * qty / 7, qty / 7 + price, ABS(qty / 7), -(qty / 7) FROM orders
SELECT id, qty + paid, paid + paid, paid * price, -paid, (qty > 1) + (qty > 2), NOT paid FROM orders
SELECT id, code + 0, code * 2, code / 2, -code, note + 1 FROM orders
SELECT '1' + '2', '1.5abc' + 1, 'abc' + 1, ' 3' + 1, '1e2' + 0, '.5' + 0, '-' + 0, '' + 0, '1e' + 0
SELECT id, day + 0, day + 1, ts + 0, at_time + 0, day - day FROM orders
SELECT NULL + 1, NULL * NULL, NULL / 1, -NULL, NULL DIV 1
SELECT 2147483647 + 1, 2147483647 * 2147483647, -2147483648 - 1
SELECT id, score + 1, score * 2, score / 3, score = 0.1, score = 1.25 FROM customers
SELECT 1e14, 1e15, 1e16, 1e-4, 1e-15, 1e-16, 123456789012345678e0, 0.1e0 + 0.2e0
SELECT id, qty & 6, qty | 1, qty ^ 5, ~qty, qty << 2, qty >> 1, big & qty, BIT_COUNT(qty) FROM orders
SELECT 1 << 63, 1 << 64, -1 >> 1, 5 & 3.6, ~0
!SELECT 9223372036854775807 + 1
!SELECT 1e308 * 10

-- Mathematical functions
SELECT LOG(100), LN(100), LOG10(100), LOG2(8), LOG(2, 8), LOG(0), LOG(-1), LOG(1, 2), EXP(1), SQRT(-1), SQRT(2)
SELECT id, POW(qty, 2), POWER(2, qty), SQRT(price), LN(weight), EXP(rate), SIGN(price), SIGN(weight), ABS(qty) FROM orders
SELECT id, SIN(qty), COS(price), TAN(rate), ATAN(qty), ATAN(qty, 2), ATAN2(1, qty), ASIN(rate), ACOS(rate), DEGREES(rate), RADIANS(qty) FROM orders
SELECT ROUND(2.5), ROUND(-2.5), ROUND(2.5e0), ROUND(3.5e0), ROUND('2.5'), ROUND(2.675, 2), ROUND(2.675e0, 2), ROUND(15, -1), ROUND(15, 1), ROUND(1.5, 3)
SELECT id, ROUND(price), ROUND(price, 1), ROUND(price, -1), ROUND(weight, 2), ROUND(weight, -2), ROUND(qty, -1), ROUND(price / qty, 2) FROM orders
SELECT id, TRUNCATE(price, 1), TRUNCATE(price, 0), TRUNCATE(price, -1), TRUNCATE(weight, 1), TRUNCATE(big, -2), TRUNCATE(qty / 7, 3) FROM orders
SELECT id, ROUND(price, qty), ROUND(weight, qty), TRUNCATE(rate, qty) FROM orders WHERE id <> 4
SELECT id, FLOOR(price), CEIL(price), CEILING(weight), FLOOR(qty), FLOOR(code) FROM orders
SELECT id, FLOOR(qty / 2) + 0e0, FLOOR((price - 1) / 10) * 10.0 + 1 FROM orders
SELECT ROUND(PI(), 4), RAND() < 1, FLOOR(RAND() * 10) < 10, COT(1)
SELECT id, GREATEST(qty, 2), LEAST(qty, price), GREATEST(qty, price, weight), LEAST(status, note), GREATEST(day, ts) FROM orders
SELECT GREATEST(1, NULL), LEAST(NULL, 'a'), GREATEST(10, '9'), GREATEST(DATE '2020-01-05', '2020-1-6')
?SELECT RAND(1) > 0

-- Comparisons and logic
SELECT 1 = '1', 1 = '1a', 0 = 'a', 1.0 = '1', '1.0' = '1', 'a' = 'A', 'a' = 'a ', 'a' < 'B', 10 > '9', '10' > '9'
SELECT NULL = NULL, NULL <=> NULL, 1 <=> NULL, 1 <> 2, 1 != 1, NULL IS NULL, 1 IS NOT NULL, ISNULL(NULL), NULL IS UNKNOWN, 1 IS NOT UNKNOWN
SELECT id, qty IS TRUE, qty IS FALSE, qty IS NOT TRUE, qty IS NOT FALSE, code IS TRUE, paid IS TRUE FROM orders
SELECT 1 AND 2, 1 AND NULL, 0 AND NULL, 1 OR NULL, 0 || 0, 1 && 1, 1 XOR 1, 1 XOR NULL, NOT 5, !0, NOT 'a', NOT 1 = 2, ! 1 + 1
SELECT id FROM orders WHERE qty
SELECT id FROM orders WHERE code
SELECT id FROM orders WHERE paid
SELECT id FROM orders WHERE paid = 1 OR paid = FALSE AND qty > 5
SELECT id FROM orders WHERE NOT paid
SELECT id FROM orders WHERE qty = '3'
SELECT id FROM orders WHERE qty > '2.5'
SELECT id FROM orders WHERE code = 42 OR code = 100
SELECT id FROM orders WHERE price = '19.99'
SELECT id FROM orders WHERE status = 'paid'
SELECT id FROM orders WHERE status = 0
SELECT id FROM orders WHERE day = '2024-01-31'
SELECT id FROM orders WHERE day >= '2023-12-31 00:00:01'
SELECT id FROM orders WHERE day < '2023/1/2'
SELECT id FROM orders WHERE day = 20240131 OR ts > 20241001
SELECT id FROM orders WHERE day > 2024
SELECT id FROM orders WHERE ts >= '2024-01-01' AND ts < '2024-03-01T00:00:00'
SELECT id FROM orders WHERE ts BETWEEN '2023-01-01' AND '2024-01-31'
SELECT id FROM orders WHERE ts > day
SELECT id FROM orders WHERE at_time > '12:00' OR at_time = '6:7:8'
SELECT id, day < code, ts = code FROM orders WHERE id IN (7, 9)
SELECT id, day = CONCAT(ts), CONCAT(ts) > day, day IN (CONCAT(ts)), day BETWEEN CONCAT(ts) AND ts, day > note FROM orders
SELECT id FROM customers WHERE seen >= '2024-01-01' AND seen < DATE '2024-06-01'
SELECT id, qty BETWEEN 1 AND 3, qty NOT BETWEEN '1' AND 3, status BETWEEN 'a' AND 'o', price BETWEEN NULL AND 5 FROM orders
SELECT id, qty IN (1, 3), qty NOT IN (1, NULL), qty IN ('3', 7.0), status IN ('new', 'void'), code IN (42, 'abc'), day IN ('2024-01-31', '2023-1-1') FROM orders
SELECT id FROM orders WHERE (qty, status) IN ((3, 'new'), ('7', 'new'))
SELECT id, (qty, price) = (3, '19.99'), (qty, id) < (3, 5), ROW(qty, id) <> ROW(3, 1) FROM orders
SELECT STRCMP('a', 'b'), STRCMP('b', 'a'), STRCMP('a', 'a'), STRCMP('a', NULL), STRCMP(10, 9)
SELECT BINARY 'a' = 'A', 'a' = BINARY 'a', 'a' COLLATE utf8mb4_bin = 'a ', 'a' COLLATE utf8mb4_0900_bin = 'a '
SELECT id FROM orders WHERE BINARY status = 'Paid'
!SELECT id FROM orders WHERE day = 'yesterday'
?SELECT id FROM orders WHERE status COLLATE utf8mb4_general_ci = 'PAID'

-- LIKE and REGEXP
SELECT id, note LIKE 'h%', note LIKE '%o%', note LIKE '_ello', note NOT LIKE '', note LIKE '%\%\_%', qty LIKE '1%', day LIKE '2024-%' FROM orders
SELECT id, note LIKE '%/%/_%' ESCAPE '/', note LIKE CONCAT('%', '/%', '%') ESCAPE '/', note LIKE CONCAT(LEFT(note, 1), '%') FROM orders
SELECT 'a\\' LIKE 'a\\', 'a\\b' LIKE 'a\\\\b', 'é' LIKE '_', NULL LIKE 'a', 'a' LIKE NULL
SELECT id FROM orders WHERE note LIKE BINARY '%ell%'
SELECT id, note REGEXP '^[a-z]+$', note RLIKE 'o W', note NOT REGEXP '[0-9]', note REGEXP '^\\w+ \\w$', note REGEXP '[[:upper:]]', code REGEXP '^-?\\d+(\\.\\d+)?$' FROM orders
SELECT id, REGEXP_LIKE(note, 'HELLO', 'i'), REGEXP_LIKE(note, 'HELLO', 'c'), REGEXP_SUBSTR(note, '[a-z]+'), REGEXP_INSTR(note, 'l+'), REGEXP_REPLACE(note, '[aeiou]', '*') FROM orders
SELECT REGEXP_REPLACE('abc', '(b)', '[$1$1]'), REGEXP_REPLACE('abcb', 'b', 'x', 1, 2), REGEXP_REPLACE('abc', 'b*', '-'), REGEXP_SUBSTR('a1b22', '[0-9]+', 1, 2), REGEXP_INSTR('a1b22', '[0-9]+', 3, 1, 1), 'a\n' REGEXP 'a$'
!SELECT 'a' REGEXP '('

-- Choices
SELECT id, IF(qty > 2, 'many', 'few'), IF(qty, price, 0), IF(paid, 1, 'no'), IF(code, day, ts), IF(NULL, 1, 2.5e0) FROM orders
SELECT id, IFNULL(qty, 0), IFNULL(price, 0), IFNULL(qty, 'none'), IFNULL(day, '1970-01-01'), IFNULL(status, 0), IFNULL(paid, 2) FROM orders
SELECT id, COALESCE(qty, price, weight), COALESCE(NULL, note), COALESCE(day, ts), COALESCE(day, 0), COALESCE(qty / 3, 0) * 3 FROM orders
SELECT id, NULLIF(qty, 3), NULLIF(price, 0), NULLIF(status, 'new'), NULLIF(code, 42), NULLIF(day, '2024-01-31'), price / NULLIF(qty, 0) FROM orders
SELECT id, CASE status WHEN 'new' THEN 1 WHEN 'paid' THEN 2.5 END, CASE qty WHEN '3' THEN 'three' ELSE qty END, CASE WHEN qty THEN day END FROM orders
SELECT id, CONCAT(IF(paid, price, 0)), CONCAT(CASE WHEN paid THEN qty ELSE rate END), CONCAT(COALESCE(qty, price)) FROM orders
SELECT id, FIELD(status, 'paid', 'new'), FIELD(qty, 1, 2, 3), FIELD(qty, '3', 7), ELT(qty, 'a', 'b', 'c'), ELT(2, qty, price) FROM orders
SELECT id FROM orders ORDER BY FIELD(status, 'void', 'paid'), id
SELECT CASE (SELECT MAX(qty) FROM orders) WHEN 1 THEN 'one' WHEN 12 THEN 'twelve' END AS c, GREATEST((SELECT MIN(qty) FROM orders), 1) AS g

-- Casts
SELECT CAST(86400 AS CHAR), CAST(86400 AS CHAR(2)), CAST(1.50 AS CHAR), CAST(1e20 AS CHAR), CAST(TRUE AS CHAR), CAST(NULL AS CHAR), CAST(1 / 3 AS CHAR)
SELECT id, CAST(qty AS CHAR), CAST(price AS CHAR), CAST(weight AS CHAR), CAST(day AS CHAR), CAST(ts AS CHAR), CAST(at_time AS CHAR), CAST(paid AS CHAR) FROM orders
SELECT id, CAST(score AS CHAR), CAST(seen AS CHAR), CAST(name AS CHAR(2) CHARACTER SET utf8mb4), CONVERT(name USING utf8mb4), CONVERT(id, CHAR) FROM customers
SELECT id, CAST(price AS SIGNED), CAST(weight AS SIGNED INTEGER), CAST(code AS SIGNED), CAST(day AS SIGNED), CAST(paid AS SIGNED), CONVERT(rate, SIGNED INT) FROM orders
SELECT id, CAST(qty AS UNSIGNED), CAST(code AS UNSIGNED INTEGER), CAST(CAST(qty AS UNSIGNED) AS SIGNED) FROM orders
SELECT CAST(2.5e0 AS SIGNED), CAST(3.5e0 AS SIGNED), CAST(2.5 AS SIGNED), CAST('2.7' AS SIGNED), CAST('1e2' AS SIGNED), CAST(-1 AS UNSIGNED)
SELECT id, CAST(price AS DECIMAL), CAST(price AS DECIMAL(4, 1)), CAST(weight AS DECIMAL(12, 3)), CAST(code AS DECIMAL(6, 2)), CAST(qty AS DECIMAL(65, 10)), CAST(big AS DECIMAL(5)) FROM orders
SELECT id, CAST(price AS DOUBLE), CAST(code AS DOUBLE), CAST(qty AS FLOAT), CAST(qty AS REAL), CAST(day AS DOUBLE) FROM orders
SELECT id, CAST(ts AS DATE), CAST(day AS DATETIME), CAST(ts AS DATETIME), CAST(ts AS DATETIME(3)), CAST(ts AS TIME), CAST(at_time AS TIME(1)), CAST(day AS YEAR) FROM orders
SELECT id, CAST(code AS DATE), CAST(code AS DATETIME), CAST(big AS DATE) FROM orders WHERE id <> 2
SELECT CAST('2020-1-5 1:2' AS DATETIME), CAST('20-1-5' AS DATE), CAST('2020/01/05T10.11.12' AS DATETIME), CAST('2020-01-05 abc' AS DATE), CAST('20200105' AS DATE), CAST('200105' AS DATE)
SELECT CAST('2020-01-05 10:00:00+02:00' AS DATETIME), CAST('2020-01-05T10:00:00Z' AS DATETIME), CAST('2020-01-05 10:00:00.6' AS DATETIME), CAST('2020-01' AS DATE), CAST('2020-02-30' AS DATE), CAST('0000-00-00' AS DATE)
SELECT CAST('10:11' AS TIME), CAST('1011' AS TIME), CAST('2 10:11' AS TIME), CAST('2020-01-05 10:00:00' AS TIME), CAST('abc' AS TIME), CAST('-900:00:00' AS TIME), CAST(101112.5 AS TIME), CAST('10:61' AS TIME)
SELECT CAST(20240131 AS DATE), CAST(240131 AS DATE), CAST(20240131101112 AS DATETIME), CAST(1231 AS DATE), CAST(12 AS DATE)
SELECT CAST('ab' AS BINARY), CAST(CAST('é' AS BINARY) AS CHAR), LENGTH(CAST('é' AS BINARY))
SELECT CONCAT(CAST(ts AS DATETIME)), CONCAT(d), CONCAT(e) FROM (SELECT ts, CAST(ts AS DATETIME(2)) AS d, day + INTERVAL 1 HOUR AS e FROM orders) t
SELECT CONCAT(1.2345678901234567e-5), CONCAT(1.2345678901234567e-7), CONCAT(1e15), CONCAT(-1.2345678901234567e-100), CONCAT(0.1e0 + 0.2e0), CONCAT(1 / 3e0), CONCAT(1 / 300e0)
?SELECT CONVERT('é' USING latin1)

-- Text
SELECT CONCAT('a', NULL), CONCAT('a', 1, 2.50), CONCAT_WS('-', 'a', NULL, 1), CONCAT_WS(NULL, 'a'), CONCAT(TRUE)
SELECT id, CONCAT(status, ':', qty), CONCAT(day, ' ', at_time), CONCAT_WS(', ', status, price, day) FROM orders
SELECT id, LENGTH(note), CHAR_LENGTH(note), OCTET_LENGTH(note), BIT_LENGTH(note), CHARACTER_LENGTH(price), LENGTH(day) FROM orders
SELECT id, UPPER(note), LOWER(note), UCASE(status), LCASE(status), REVERSE(note), ASCII(note) FROM orders
SELECT id, LEFT(note, 3), RIGHT(note, 3), LEFT(note, qty), RIGHT(note, qty), LEFT(day, 7), LEFT(note, 2.5), LEFT(note, '2.7') FROM orders
SELECT id, SUBSTRING(note, 2), SUBSTRING(note, 2, 3), SUBSTRING(note, -3), SUBSTRING(note, -3, 2), SUBSTRING(note, 0), SUBSTR(note, qty, qty), MID(note, 2, -1), SUBSTRING(note, -20) FROM orders
SELECT id, SUBSTRING(note FROM 2), SUBSTRING(UPPER(note) FROM 2 FOR 3), POSITION('l' IN note) FROM orders
SELECT id, SUBSTRING_INDEX(note, ',', 1), SUBSTRING_INDEX(note, ',', -2), SUBSTRING_INDEX(note, 'l', qty), SUBSTRING_INDEX(SUBSTRING_INDEX(note, ',', 2), ',', -1) FROM orders
SELECT id, TRIM(note), LTRIM(note), RTRIM(note), TRIM(LEADING 'h' FROM note), TRIM(TRAILING 'ld' FROM note), TRIM(BOTH FROM note), TRIM('a' FROM note), TRIM(LEADING FROM note) FROM orders
SELECT id, LPAD(id, 3, '0'), RPAD(note, 7, 'xy'), LPAD(note, qty, '*'), LPAD(note, 8, ''), REPEAT(status, qty), SPACE(qty) FROM orders
SELECT id, LOCATE('l', note), LOCATE('l', note, 4), LOCATE('', status, qty), INSTR(note, 'o'), INSTR(note, ''), FIND_IN_SET('b', note), FIND_IN_SET(status, 'paid,new') FROM orders
SELECT id, REPLACE(note, 'l', 'L'), REPLACE(note, '', 'x'), REPLACE(price, '.', ','), INSERT(note, 2, 3, '--'), INSERT(note, qty, -1, '!'), QUOTE(note) FROM orders
SELECT INSERT('Zoë', 4, 1, 'Q'), INSERT('Zoë', 5, 1, 'Q'), INSERT('Zoëë', 6, 1, 'Q'), INSERT('Zoe', 4, 1, 'Q')
SELECT SUM(qty) FROM orders GROUP BY 1.1000000000000001
SELECT COUNT(*) FROM orders WHERE id < 0 GROUP BY 1.1000000000000001
SELECT id, FORMAT(price, 1), FORMAT(big, 0), FORMAT(weight, 2), FORMAT(qty / 7, 6), FORMAT(price * 1000, 3) FROM orders
SELECT id, HEX(note), HEX(qty), HEX(price), BIN(qty), OCT(big), CONV(code, 16, 10), CONV(qty, 10, -2) FROM orders
SELECT id, MD5(note), SHA1(note), SHA2(note, 256), SHA2(id, 512), CRC32(note), TO_BASE64(note) FROM orders
SELECT UNHEX('4142'), UNHEX('x'), FROM_BASE64('YWJj'), CHAR(65, 66), CHAR(65, 66 USING utf8mb4), HEX(CONCAT(0x00, 'a'))
?SELECT SOUNDEX('abc')
?SELECT SUBSTRING(BINARY 'é', 1, 1)

-- Parts of dates
SELECT id, YEAR(day), QUARTER(day), MONTH(day), DAY(day), DAYOFMONTH(ts), DAYOFWEEK(day), WEEKDAY(day), DAYOFYEAR(ts) FROM orders
SELECT id, DAYNAME(day), MONTHNAME(ts), LAST_DAY(day), LAST_DAY(ts), DATE(ts), TIME(ts), TIMESTAMP(day), TO_DAYS(day), TO_SECONDS(ts) FROM orders
SELECT id, HOUR(ts), MINUTE(ts), SECOND(ts), MICROSECOND(ts), HOUR(at_time), MINUTE(at_time), SECOND(at_time), MICROSECOND(at_time), HOUR(day) FROM orders
SELECT id, WEEK(day), WEEK(day, 0), WEEK(day, 1), WEEK(day, 2), WEEK(day, 3), WEEK(day, 4), WEEK(day, 5), WEEK(day, 6), WEEK(day, 7), WEEK(day, qty), WEEKOFYEAR(day) FROM orders
SELECT id, YEARWEEK(day), YEARWEEK(day, 1), YEARWEEK(ts, 2), YEARWEEK(day, 3), YEARWEEK(day, 4), YEARWEEK(day, 5), YEARWEEK(day, 6) FROM orders
WITH RECURSIVE d (day) AS (SELECT DATE '2000-12-24' UNION ALL SELECT IF(MONTH(day) = 1 AND DAY(day) = 9, day + INTERVAL 11 MONTH + INTERVAL 15 DAY, day + INTERVAL 1 DAY) FROM d WHERE day < '2029-01-01') SELECT day, WEEK(day), WEEK(day, 1), WEEK(day, 2), WEEK(day, 3), WEEK(day, 4), WEEK(day, 5), WEEK(day, 6), WEEK(day, 7), YEARWEEK(day), YEARWEEK(day, 5), DATE_FORMAT(day, '%U %u %V %v %X %x'), STR_TO_DATE(DATE_FORMAT(day, '%X%V %W'), '%X%V %W'), STR_TO_DATE(DATE_FORMAT(day, '%Y %u %w'), '%Y %u %w') FROM d
SELECT id, EXTRACT(YEAR FROM day), EXTRACT(QUARTER FROM ts), EXTRACT(WEEK FROM day), EXTRACT(DAY FROM ts), EXTRACT(HOUR FROM ts), EXTRACT(SECOND FROM ts), EXTRACT(MICROSECOND FROM ts) FROM orders
SELECT id, EXTRACT(YEAR_MONTH FROM day), EXTRACT(DAY_HOUR FROM ts), EXTRACT(DAY_SECOND FROM ts), EXTRACT(HOUR_MINUTE FROM at_time), EXTRACT(SECOND_MICROSECOND FROM ts) FROM orders
SELECT YEAR('2024-03-15'), MONTH('2024-03-15 10:00:00'), DAY(20240315), HOUR('10:11:12'), HOUR('100:00:00'), MINUTE('2024-03-15 10:11:12'), YEAR('nonsense'), DATE('2024-03-15 10:11'), YEAR(NULL)
SELECT id, YEAR(code), DATE(code), DAYNAME(code) FROM orders WHERE id > 2
SELECT id, YEAR(seen), HOUR(seen), DATE(seen), UNIX_TIMESTAMP(seen), DATE_FORMAT(seen, '%H:%i') FROM customers

-- Making and formatting dates
SELECT id, DATE_FORMAT(ts, '%Y-%m-%d %H:%i:%s'), DATE_FORMAT(day, '%Y-%m'), DATE_FORMAT(ts, '%Y%m%d%H'), DATE_FORMAT(ts, '%Y-%m-01 00:00:00'), DATE_FORMAT(ts, '%d%d%j%y%y%s%s') FROM orders
SELECT id, DATE_FORMAT(ts, '%a %b %c %e %f %h %I %j %k %l %M %p %r %S %T %W %y'), DATE_FORMAT(ts, '%D %w %% %z "q" %'), DATE_FORMAT(day, 'week %v of %x'), DATE_FORMAT(ts, ''), DATE_FORMAT(ts, note) FROM orders
SELECT id, TIME_FORMAT(at_time, '%H.%i %p'), TIME_FORMAT(ts, '%T'), TIME_FORMAT('-100:02:03', '%H %k %h %i'), TIME_FORMAT(at_time, '%W'), DATE_FORMAT(day, GET_FORMAT(DATE, 'EUR')) FROM orders
SELECT STR_TO_DATE('2024-03-15', '%Y-%m-%d'), STR_TO_DATE('15/3/24 1:02 PM', '%d/%m/%y %h:%i %p'), STR_TO_DATE('March 5, 2024', '%M %e, %Y'), STR_TO_DATE('2024-03-15 10:00:00.12', '%Y-%m-%d %H:%i:%s.%f')
SELECT STR_TO_DATE('2024-03', '%Y-%m'), STR_TO_DATE('2024-02-30', '%Y-%m-%d'), STR_TO_DATE('2024-03-15 x', '%Y-%m-%d'), STR_TO_DATE('2024-03-15', '%Y-%m-%d %T'), STR_TO_DATE('x', '%Y'), STR_TO_DATE('2024 75', '%Y %j'), STR_TO_DATE('10:11', '%H:%i')
SELECT id, STR_TO_DATE(code, '%Y-%m-%d'), MAKEDATE(YEAR(day), qty), MAKEDATE(24, 366), MAKETIME(qty, 2, 3), FROM_DAYS(TO_DAYS(day) + 1) FROM orders
SELECT id, UNIX_TIMESTAMP(day), UNIX_TIMESTAMP(ts), FROM_UNIXTIME(big), FROM_UNIXTIME(price), FROM_UNIXTIME(big, '%Y-%m'), UNIX_TIMESTAMP('2024-03-15 10:00:00') FROM orders
SELECT id, SEC_TO_TIME(big), SEC_TO_TIME(price), TIME_TO_SEC(at_time), TIME_TO_SEC(ts), TIME_TO_SEC('-01:00:01'), CONCAT(SEC_TO_TIME(qty)) FROM orders
SELECT PERIOD_ADD(202401, 13), PERIOD_ADD(9912, 1), PERIOD_DIFF(202403, 202312)
SELECT id, CONVERT_TZ(ts, '+00:00', '+05:30'), CONVERT_TZ(ts, '-08:00', '+00:00'), CONVERT_TZ(day, '+00:00', '+01:00'), CONVERT_TZ(ts, 'nowhere', '+00:00') FROM orders
SELECT CURDATE() = DATE(NOW()), NOW() = CURRENT_TIMESTAMP, UTC_TIMESTAMP() = NOW(), LENGTH(NOW()), LENGTH(NOW(3)), LENGTH(CURTIME()), UNIX_TIMESTAMP() = UNIX_TIMESTAMP(NOW()), UTC_DATE = CURRENT_DATE

-- Arithmetic on dates
SELECT id, day + INTERVAL 1 DAY, day + INTERVAL 1 MONTH, day - INTERVAL 1 YEAR, day + INTERVAL 1 QUARTER, day - INTERVAL 2 WEEK, day + INTERVAL 1 HOUR, INTERVAL 1 DAY + day FROM orders
SELECT id, DATE_ADD(ts, INTERVAL qty DAY), DATE_SUB(ts, INTERVAL qty MONTH), DATE_ADD(ts, INTERVAL -90 MINUTE), DATE_ADD(ts, INTERVAL 1.5 SECOND), DATE_ADD(ts, INTERVAL 5 MICROSECOND), DATE_ADD(day, INTERVAL (qty + 1) * 2 DAY) FROM orders
SELECT id, ADDDATE(day, 3), SUBDATE(ts, qty), ADDDATE(day, INTERVAL '3' DAY), day + INTERVAL 1.5 DAY, day + INTERVAL '1.5' DAY, day + INTERVAL NULL DAY FROM orders
SELECT id, ts + INTERVAL '1:30' HOUR_MINUTE, ts - INTERVAL '1 2:3:4' DAY_SECOND, day + INTERVAL '1-2' YEAR_MONTH, ts + INTERVAL '-1 5' DAY_HOUR, ts + INTERVAL '1.5' SECOND_MICROSECOND, ts + INTERVAL '2:3' DAY_SECOND FROM orders
SELECT '2024-01-31' + INTERVAL 1 MONTH, '2024-01-31' + INTERVAL 1 HOUR, '2024-01-31 10:00:00.5' + INTERVAL 1 DAY, 20240131 + INTERVAL 1 DAY, 'x' + INTERVAL 1 DAY, DATE '9999-12-31' + INTERVAL 1 DAY
SELECT ('2024-01-31' + INTERVAL 1 DAY) + 0, CAST('2024-01-31' + INTERVAL 1 HOUR AS SIGNED), DATE_ADD('2024-01-31', INTERVAL 1 DAY) > 20240131
SELECT id, at_time + INTERVAL 20 HOUR, at_time - INTERVAL 30 MINUTE, code + INTERVAL 1 DAY FROM orders WHERE id > 2
SELECT id, DATEDIFF(day, '2024-01-01'), DATEDIFF(ts, day), DATEDIFF('2024-03-01 23:59:59', ts), TIMESTAMPADD(MINUTE, qty, ts), TIMESTAMPADD(SQL_TSI_MONTH, 1, day) FROM orders
SELECT id, TIMESTAMPDIFF(SECOND, day, ts), TIMESTAMPDIFF(HOUR, ts, '2024-03-01'), TIMESTAMPDIFF(DAY, ts, '2024-03-01'), TIMESTAMPDIFF(WEEK, day, '2024-03-01'), TIMESTAMPDIFF(MICROSECOND, day, ts) FROM orders
SELECT id, TIMESTAMPDIFF(MONTH, day, '2024-02-29'), TIMESTAMPDIFF(QUARTER, ts, '2024-03-31 01:00:00'), TIMESTAMPDIFF(YEAR, '2023-02-28', day) FROM orders
SELECT id, TIMEDIFF(ts, '2024-02-28 00:00:00'), TIMEDIFF(at_time, '12:00:00'), TIMEDIFF(ts, at_time), TIME_TO_SEC(TIMEDIFF(ts, TIMESTAMP(day))) FROM orders
SELECT id, ADDTIME(ts, '1 01:00:00'), SUBTIME(at_time, '12:00:00'), ADDTIME(day, at_time), TIMESTAMP(day, at_time), ADDTIME('10:00:00', '0:30'), ADDTIME('2024-01-01 23:00:00', at_time) FROM orders

-- Aggregates
SELECT COUNT(*), COUNT(qty), COUNT(DISTINCT status), COUNT(DISTINCT status, qty), COUNT(ALL paid), COUNT(1) FROM orders
SELECT SUM(qty), SUM(big), SUM(price), SUM(weight), SUM(paid), SUM(code), SUM(DISTINCT qty), SUM(qty > 2), SUM(status = 'new') FROM orders
SELECT AVG(qty), AVG(big), AVG(price), AVG(rate), AVG(weight), AVG(paid), AVG(DISTINCT qty), AVG(qty) * 100, ROUND(AVG(price), 2) FROM orders
SELECT MIN(qty), MAX(price), MIN(status), MAX(note), MIN(day), MAX(ts), MIN(at_time), MAX(paid), MAX(qty / 7), CONCAT(MAX(day + INTERVAL 1 HOUR)) FROM orders
SELECT STD(qty), STDDEV(price), STDDEV_POP(rate), STDDEV_SAMP(qty), VARIANCE(qty), VAR_POP(price), VAR_SAMP(qty) FROM orders
SELECT BIT_AND(qty), BIT_OR(qty), BIT_XOR(id) FROM orders
SELECT COUNT(*), SUM(qty), AVG(price), MIN(day), BIT_AND(qty), BIT_OR(qty), GROUP_CONCAT(note), STDDEV(qty), JSON_ARRAYAGG(id) FROM orders WHERE id < 0
SELECT SUM(qty / 7), AVG(price / 7), SUM(price) / SUM(qty), SUM(price * rate) FROM orders
SELECT status, SUM(qty / 7), AVG(price), SUM(price) / COUNT(*) * 100 FROM orders GROUP BY status
SELECT customer_id, GROUP_CONCAT(id ORDER BY id), GROUP_CONCAT(status ORDER BY id DESC SEPARATOR ' | '), GROUP_CONCAT(id, ':', price ORDER BY 1) FROM orders GROUP BY customer_id
SELECT GROUP_CONCAT(DISTINCT status), GROUP_CONCAT(DISTINCT qty ORDER BY qty DESC), GROUP_CONCAT(DISTINCT price ORDER BY price SEPARATOR ''), GROUP_CONCAT(DISTINCT YEAR(day)), GROUP_CONCAT(DISTINCT paid), GROUP_CONCAT(DISTINCT ts) FROM orders
SELECT GROUP_CONCAT(id ORDER BY qty IS NULL, qty, id), GROUP_CONCAT(day ORDER BY day DESC) FROM orders
SELECT id, ANY_VALUE(status) FROM orders GROUP BY id
SELECT ANY_VALUE(status) FROM orders

-- Grouping and order
SELECT id FROM orders ORDER BY qty, id
SELECT id FROM orders ORDER BY qty DESC, id
SELECT id, status FROM orders ORDER BY status, 1 DESC
SELECT id FROM orders ORDER BY qty IS NULL, qty, id
SELECT id, -qty AS qty FROM orders ORDER BY qty, id
SELECT id, -qty AS qty FROM orders ORDER BY qty + 0, id
SELECT id, price * 2 AS twice FROM orders ORDER BY -twice, id
SELECT id FROM orders ORDER BY id LIMIT 2, 3
SELECT id FROM orders ORDER BY id LIMIT 3 OFFSET 7
SELECT id FROM orders ORDER BY id LIMIT 5, 18446744073709551615
SELECT DISTINCT qty / 3 FROM orders ORDER BY qty / 3
SELECT DISTINCT qty > 2 AS many FROM orders ORDER BY many
SELECT YEAR(day) AS y, COUNT(*) AS n FROM orders GROUP BY y HAVING n > 1 ORDER BY y
SELECT YEAR(day), MONTH(day), SUM(price) FROM orders GROUP BY 1, 2 ORDER BY 1, 2
SELECT DATE_FORMAT(ts, '%Y-%m'), COUNT(*) FROM orders GROUP BY DATE_FORMAT(ts, '%Y-%m')
SELECT qty > 2, qty / 2, COUNT(*) FROM orders GROUP BY qty > 2, qty / 2
SELECT status, SUM(price) AS price FROM orders GROUP BY status HAVING price > 30
SELECT status, SUM(price) AS price FROM orders GROUP BY status HAVING SUM(price) > 30 AND MAX(price) < 1000
SELECT UPPER(status) AS status, COUNT(*) FROM orders GROUP BY status HAVING status = 'paid'
SELECT UPPER(status) AS s, COUNT(*) FROM orders GROUP BY s HAVING s = 'PAID'
SELECT id, price * qty AS total FROM orders HAVING total > 10
SELECT COUNT(*) AS n FROM orders HAVING n > 1
SELECT status FROM orders GROUP BY status HAVING COUNT(*) ORDER BY COUNT(*) DESC, status
SELECT status, COUNT(*) FROM orders GROUP BY status ORDER BY NULL, status
SELECT status, SUM(qty) FROM orders GROUP BY status WITH ROLLUP
SELECT customer_id, status, COUNT(*), AVG(price), GROUPING(customer_id), GROUPING(customer_id, status) FROM orders GROUP BY customer_id, status WITH ROLLUP
SELECT IF(GROUPING(status), 'all', status) AS s, SUM(price) FROM orders GROUP BY status WITH ROLLUP HAVING SUM(price) > 10
SELECT YEAR(day) AS y, qty > 2, paid AS p, COUNT(*) FROM orders GROUP BY y, 2, p WITH ROLLUP
SELECT YEAR(day) AS y, SUM(qty) FROM orders GROUP BY y WITH ROLLUP ORDER BY y, 2
SELECT status, COUNT(*) FROM orders WHERE id < 0 GROUP BY status WITH ROLLUP

-- Joins and subqueries
SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id
SELECT o.id, c.name FROM orders AS o LEFT OUTER JOIN customers AS c ON c.id = o.customer_id AND o.qty
SELECT o.id, c.name FROM orders o RIGHT JOIN customers c ON c.id = o.customer_id
SELECT o.id, c.id FROM orders o, customers c WHERE o.code = c.id * 42
SELECT COUNT(*) FROM orders JOIN customers
SELECT COUNT(*) FROM orders o CROSS JOIN customers c ON o.id = c.id STRAIGHT_JOIN customers d ON d.id = c.id
SELECT * FROM orders JOIN customers USING (id)
SELECT * FROM orders RIGHT JOIN customers USING (id)
SELECT * FROM orders NATURAL LEFT JOIN customers
SELECT c.*, o.id FROM customers c LEFT JOIN (orders o, orders p) ON o.id = p.id AND o.customer_id = c.id
SELECT c.id, n FROM customers c, LATERAL (SELECT COUNT(*) AS n FROM orders WHERE customer_id = c.id) t
SELECT id, (SELECT SUM(price) / 3 FROM orders WHERE customer_id = c.id) FROM customers c
SELECT id, EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id), NOT EXISTS (SELECT * FROM orders WHERE id = 0), EXISTS (SELECT 1) + 1 FROM customers c
SELECT id FROM customers WHERE id IN (SELECT customer_id FROM orders)
SELECT id FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)
SELECT id FROM orders WHERE code IN (SELECT id * 42 FROM customers)
SELECT id, qty > ALL (SELECT id FROM customers), qty = ANY (SELECT id FROM customers), qty <> SOME (SELECT '3') FROM orders
SELECT id FROM orders WHERE (customer_id, price) IN (SELECT customer_id, MAX(price) FROM orders GROUP BY customer_id)
SELECT id FROM orders WHERE price > (SELECT AVG(price) FROM orders)
SELECT id, x * 100 FROM (SELECT id, qty / 7 AS x FROM orders) t
SELECT status, x * 100 FROM (SELECT status, SUM(qty) / 7 AS x FROM orders GROUP BY status) t
SELECT x, COUNT(*) FROM (SELECT qty / 70000 AS x FROM orders) t GROUP BY x
SELECT * FROM (SELECT id, qty / 7 FROM orders) t (a, b)
!SELECT (SELECT id FROM orders)
!SELECT * FROM (SELECT 1)
?SELECT id FROM orders FOR UPDATE

-- WITH and set operations
WITH t AS (SELECT status, SUM(price) AS total FROM orders GROUP BY status) SELECT status, total / (SELECT SUM(total) FROM t) FROM t
WITH a (x) AS (SELECT 1), b AS (SELECT x + 1 AS y FROM a) SELECT * FROM a, b
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i, i / 2 FROM n
WITH RECURSIVE n (i, x) AS (SELECT 1, 100.00 UNION ALL SELECT i + 1, x / 3 FROM n WHERE i < 4) SELECT * FROM n
WITH RECURSIVE d AS (SELECT CAST('2024-01-30' AS DATETIME) AS t UNION ALL SELECT t + INTERVAL 12 HOUR FROM d WHERE t < '2024-02-01') SELECT CONCAT(t) FROM d
WITH t AS (SELECT id FROM customers) SELECT id FROM t UNION SELECT qty FROM orders ORDER BY id DESC LIMIT 4
SELECT qty FROM orders UNION ALL SELECT price FROM orders UNION ALL SELECT NULL
SELECT id FROM customers UNION SELECT name FROM customers
SELECT day FROM orders UNION SELECT ts FROM orders
SELECT day, 'day' FROM orders UNION ALL SELECT 'total', paid FROM orders
SELECT qty / 7 FROM orders UNION ALL SELECT weight FROM orders
SELECT qty / 7 FROM orders UNION SELECT rate FROM orders
SELECT qty > 2 FROM orders UNION SELECT 0x41 = 'A'
SELECT qty / 3 FROM orders UNION DISTINCT SELECT 1
(SELECT id FROM orders ORDER BY id LIMIT 2) UNION ALL (SELECT id FROM orders ORDER BY id DESC LIMIT 2) ORDER BY 1
SELECT id FROM customers INTERSECT SELECT qty FROM orders
SELECT id FROM customers EXCEPT SELECT qty FROM orders
SELECT qty FROM orders EXCEPT ALL SELECT 3 UNION SELECT 100 INTERSECT SELECT 100

-- Windows
SELECT id, ROW_NUMBER() OVER (ORDER BY qty, id), RANK() OVER (ORDER BY qty DESC), DENSE_RANK() OVER (PARTITION BY paid ORDER BY status) FROM orders
SELECT id, PERCENT_RANK() OVER w, CUME_DIST() OVER w, NTILE(3) OVER (w ROWS UNBOUNDED PRECEDING) FROM orders WINDOW w AS (ORDER BY price, id)
SELECT id, LAG(price) OVER w, LEAD(day, 2) OVER w, LAG(qty, 1, 0) OVER w, price / LAG(price) OVER w - 1 FROM orders WINDOW w AS (ORDER BY id)
SELECT id, FIRST_VALUE(status) OVER w, LAST_VALUE(qty) OVER w, NTH_VALUE(price, 2) OVER w FROM orders WINDOW w AS (PARTITION BY customer_id ORDER BY id)
SELECT id, SUM(qty) OVER (ORDER BY id), AVG(price) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), COUNT(*) OVER (), MAX(day) OVER (PARTITION BY paid) FROM orders
SELECT id, SUM(qty) OVER (ORDER BY qty RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), COUNT(*) OVER (ORDER BY day RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW) FROM orders
SELECT status, SUM(price) / SUM(SUM(price)) OVER () * 100, RANK() OVER (ORDER BY COUNT(*) DESC) FROM orders GROUP BY status
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY price DESC, id) AS n FROM orders) t WHERE n = 1

-- JSON
SELECT id, JSON_EXTRACT(profile, '$.age'), profile->'$.tags', profile->>'$.home.city', profile->'$.tags[0]', profile->'$[1]', profile->'$' FROM customers
SELECT id, JSON_UNQUOTE(JSON_EXTRACT(profile, '$."home"."city"')), profile->'$.*', profile->'$[*]', profile->'$[last]', profile->'$[0 to 1]', JSON_EXTRACT(profile, '$.age', '$.vip') FROM customers
SELECT id, JSON_TYPE(profile), JSON_TYPE(profile->'$.age'), JSON_LENGTH(profile), JSON_LENGTH(profile, '$.tags'), JSON_KEYS(profile), JSON_VALID(profile), JSON_VALID(name) FROM customers
SELECT id, JSON_CONTAINS(profile, '"a"', '$.tags'), JSON_CONTAINS(profile, '{"age": 41}'), JSON_CONTAINS(profile, '3'), JSON_CONTAINS_PATH(profile, 'one', '$.vip', '$.x'), JSON_CONTAINS_PATH(profile, 'all', '$.age', '$.tags') FROM customers
SELECT id, profile->'$.age' > 10, profile->'$.age' = '41', profile->'$.home.city' = 'Oslo', profile->'$.age' + 1, profile->>'$.age' + 1, CAST(profile->'$.age' AS SIGNED), CAST(profile->>'$.age' AS DECIMAL(5, 1)), profile->'$.vip' = TRUE FROM customers
SELECT id, JSON_OBJECT('id', id, 'price', price, 'w', weight, 'note', note, 'day', day, 'ts', ts, 'paid', paid, 'many', qty > 2), JSON_ARRAY(qty, status, NULL, JSON_ARRAY()) FROM orders
SELECT CAST('{"b":1,"a":1e2,"a":1.50,"cc":"é\\u0001"}' AS JSON), CAST(1 AS JSON), JSON_QUOTE('a"b'), JSON_UNQUOTE('"a\\tb"'), JSON_UNQUOTE('plain'), JSON_OBJECT()
SELECT JSON_OBJECTAGG(name, joined), JSON_LENGTH(JSON_ARRAYAGG(country)) FROM customers
SELECT profile->>'$.home.city' AS city, COUNT(*) FROM customers GROUP BY city
!SELECT JSON_EXTRACT(name, '$') FROM customers
!SELECT JSON_EXTRACT(profile, 'age') FROM customers
?SELECT id FROM customers ORDER BY profile->'$.age'

-- In the manner of BI tools
SELECT ADDDATE(DATE_FORMAT(`o`.`ts`, '%Y-%m-01 00:00:00'), INTERVAL 0 SECOND) AS `tmn_ts_ok`, SUM(`o`.`price`) AS `sum_price_ok` FROM `orders` `o` GROUP BY 1
SELECT ADDDATE(CONCAT(DATE_FORMAT(`day`, '%Y-'), (3 * (QUARTER(`day`) - 1) + 1), '-01 00:00:00'), INTERVAL 0 SECOND) AS `tqr`, COUNT(1) FROM `orders` GROUP BY 1
SELECT FROM_DAYS(TO_DAYS(`ts`) - (DAYOFWEEK(`ts`) - 1)) AS `twk`, FLOOR((7 + DAYOFYEAR(`ts`) - 1 + DAYOFWEEK(DATE_FORMAT(`ts`, '%Y-01-01')) - 1) / 7) + 0e0 AS `wk` FROM `orders`
SELECT (CASE WHEN SUM(`qty`) = 0 THEN NULL ELSE SUM(`price`) / SUM(`qty`) END) AS `ratio` FROM `orders` HAVING (COUNT(1) > 0)
SELECT `id` FROM `orders` WHERE ((`ts` >= TIMESTAMP('2024-01-01 00:00:00')) AND (LOCATE('e', LOWER(`note`)) > 0) AND (NOT ISNULL(`paid`)))
SELECT `o`.`status` AS `status`, SUM(1) AS `n` FROM `orders` `o` INNER JOIN (SELECT `status` FROM `orders` GROUP BY 1 ORDER BY SUM(`price`) DESC LIMIT 3) `t0` ON (`o`.`status` <=> `t0`.`status`) GROUP BY 1
SELECT DATE(DATE_SUB(ts, INTERVAL DAYOFWEEK(ts) - 1 DAY)) AS ts, sum(price) AS `SUM(price)` FROM orders GROUP BY DATE(DATE_SUB(ts, INTERVAL DAYOFWEEK(ts) - 1 DAY)) ORDER BY `SUM(price)` DESC, 1 LIMIT 10000
SELECT DATE_ADD(DATE(ts), INTERVAL (HOUR(ts) * 60 + MINUTE(ts)) MINUTE), DATE(DATE_SUB(ts, INTERVAL DAYOFMONTH(ts) - 1 DAY)), MAKEDATE(YEAR(ts), 1) + INTERVAL QUARTER(ts) QUARTER - INTERVAL 1 QUARTER FROM orders
SELECT count(*) AS count FROM orders WHERE ts >= STR_TO_DATE('2023-06-01 00:00:00.000000', '%Y-%m-%d %H:%i:%s.%f') AND day < STR_TO_DATE('2024-06-01', '%Y-%m-%d')
SELECT STR_TO_DATE(CONCAT(DATE_FORMAT(`orders`.`ts`, '%Y-%m'), '-01'), '%Y-%m-%d') AS `ts`, COUNT(*) AS `count` FROM `orders` GROUP BY STR_TO_DATE(CONCAT(DATE_FORMAT(`orders`.`ts`, '%Y-%m'), '-01'), '%Y-%m-%d') ORDER BY STR_TO_DATE(CONCAT(DATE_FORMAT(`orders`.`ts`, '%Y-%m'), '-01'), '%Y-%m-%d') ASC
SELECT STR_TO_DATE(CONCAT(YEARWEEK(`day`), ' Sunday'), '%X%V %W'), STR_TO_DATE(CONCAT(YEAR(`day`), '-', (QUARTER(`day`) * 3) - 2, '-01'), '%Y-%m-%d') FROM `orders`
SELECT (FLOOR((`price` / 20.0)) * 20.0) + 0e0 AS `price`, CAST(SUM(`qty`) AS double) / NULLIF(CAST(COUNT(*) AS double), 0.0) FROM `orders` GROUP BY 1
SELECT COALESCE(NULLIF(DAYOFWEEK(`day`) % 7, 0), 7), SUBSTRING(`note`, 1, 1234) AS `substring1` FROM `orders` WHERE `ts` < DATE_ADD(NOW(6), INTERVAL -1 day)
SELECT UNIX_TIMESTAMP(ts) DIV 86400 * 86400 AS "time", status AS metric, avg(price) AS "price" FROM orders WHERE ts BETWEEN FROM_UNIXTIME(1672531200) AND FROM_UNIXTIME(1735689600) GROUP BY 1, 2 ORDER BY 1, 2
SELECT cast(cast(UNIX_TIMESTAMP(ts) / (300) as signed) * 300 as signed) AS time_sec FROM orders
select `rows`.`status` as `status`, sum(`rows`.`price`) as `total`, count(distinct(`rows`.`id`)) + max(case when `rows`.`id` is null then 1 else 0 end) as `n` from (select `_`.`id`, `_`.`status`, `_`.`price` from `orders` `_` where `_`.`qty` > 1.000000000000000E+000) `rows` group by `status` limit 1000001
SELECT anon_1.id FROM (SELECT orders.id AS id FROM orders WHERE orders.paid = true AND lower(orders.note) LIKE lower('%O%') AND orders.status IS NOT NULL) AS anon_1 ORDER BY anon_1.id LIMIT 0, 5
SELECT CAST(DATE_FORMAT(`orders`.`ts`, '%Y-%m-01 00:00:00') AS DATETIME) AS `month`, DATE_ADD(`ts`, INTERVAL 86400000000 MICROSECOND) FROM `orders`
SELECT (1) AS `a` FROM `orders` WHERE `orders`.`id` IN (SELECT U0.`id` FROM `customers` U0 WHERE NOT (U0.`country` = 'NO' AND U0.`country` IS NOT NULL)) LIMIT 1
SELECT YEAR(day) AS yr, QUARTER(day) AS qr, COUNT(DISTINCT customer_id) AS ctd FROM orders GROUP BY 1, 2 ORDER BY yr, qr
SELECT CONCAT(YEAR(day), '-', LPAD(MONTH(day), 2, '0')) AS month, ROUND(100 * SUM(paid) / COUNT(*), 1) AS share FROM orders GROUP BY month
SELECT DATE(ts) - INTERVAL WEEKDAY(ts) DAY AS week, SUM(price * (1 - rate)) AS net FROM orders GROUP BY week ORDER BY week DESC
SELECT DATE(CONCAT(YEAR(ts), '-01-01')) AS year, MIN(ts), MAX(ts) FROM orders GROUP BY 1
SELECT FROM_UNIXTIME(FLOOR(UNIX_TIMESTAMP(ts) / 3600) * 3600) + INTERVAL 0 MICROSECOND AS hour FROM orders
SELECT CASE WHEN price < 10 THEN 'low' WHEN price < 100 THEN 'mid' ELSE 'high' END AS band, COUNT(*) FROM orders GROUP BY band ORDER BY FIELD(band, 'low', 'mid', 'high')
SELECT c.country, IFNULL(SUM(o.price), 0) AS total, COUNT(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.country ORDER BY total DESC, 1
SELECT c.name FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name HAVING name <> 'Ann' AND SUM(o.qty) > 1
SELECT c.id FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id HAVING id > 1 ORDER BY id
SELECT TIMESTAMPDIFF(YEAR, joined, '2025-01-01') AS tenure, COUNT(*) FROM customers GROUP BY tenure
SELECT DATEDIFF(o.day, c.joined) DIV 30 AS months, AVG(o.price) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY months
SELECT SUM(IF(status = 'paid', price, 0)) / SUM(price), COUNT(IF(paid, 1, NULL)), SUM(price > 10) / COUNT(price) FROM orders
SELECT CONCAT(ROUND(SUM(paid) / COUNT(*) * 100, 2), '%'), CONCAT('$', FORMAT(SUM(price), 2)) FROM orders
SELECT y, total, total - LAG(total) OVER (ORDER BY y) AS growth, SUM(total) OVER (ORDER BY y) FROM (SELECT YEAR(day) AS y, SUM(price) AS total FROM orders GROUP BY 1) t
SELECT MIN(price), MAX(price), (MAX(price) - MIN(price)) / 10 FROM orders WHERE price IS NOT NULL
SELECT DISTINCT status FROM orders WHERE status IS NOT NULL ORDER BY status LIMIT 1000
SELECT COUNT(*) FROM (SELECT DISTINCT customer_id, paid FROM orders) AS `inner query`
SELECT * FROM (SELECT * FROM orders) t WHERE 0 = 1
SELECT * FROM orders LIMIT 0
SELECT id, ts FROM orders WHERE DATE(ts) = '2024-01-31' OR DATE_FORMAT(ts, '%Y-%m') = '2023-12' OR YEAR(ts) IN (2021, '1969')
SELECT id FROM orders WHERE day >= DATE_SUB('2024-03-01', INTERVAL 2 MONTH) AND day <= LAST_DAY('2024-02-01')
SELECT id FROM orders WHERE TRIM(status) = 'new' AND CHAR_LENGTH(note) > 0 AND note NOT LIKE '%x%'
SELECT status, CAST(SUM(qty) AS SIGNED), CAST(AVG(price) AS DECIMAL(10, 2)), CAST(COUNT(*) AS CHAR) FROM orders GROUP BY status
SELECT (SELECT name FROM customers WHERE id = o.customer_id) AS name, SUM(price) FROM orders o GROUP BY name

-- Settings
SET @low = 2, @day := DATE '2024-01-01', @text = CONCAT('a', 'b'), @half = 0.5
SELECT id, @low, @text, @half < qty, @unset FROM orders WHERE qty > @low AND day < @day
SET sql_mode = 'ANSI'
SELECT "id", "status" || '-' || "qty" AS "a""b", @@sql_mode FROM "orders"
SET sql_mode = CONCAT(@@sql_mode, ',NO_BACKSLASH_ESCAPES')
SELECT 'a\', LENGTH('\n'), 'a\b' LIKE 'a\b', 'a_' LIKE 'a\_'
SET sql_mode = DEFAULT
SELECT "id", 0 || 1, @@sql_mode
SET div_precision_increment = 8, default_week_format = 3, group_concat_max_len = 6
SELECT qty / 7, price / 7, WEEK(day), EXTRACT(WEEK FROM day), YEARWEEK(day) FROM orders
SELECT GROUP_CONCAT(name ORDER BY id DESC), AVG(id) FROM customers
SET div_precision_increment = DEFAULT, default_week_format = DEFAULT
SET time_zone = '+05:30'
SELECT id, seen, HOUR(seen), DATE(seen), CAST(seen AS CHAR), UNIX_TIMESTAMP(seen), seen + INTERVAL 1 DAY, UNIX_TIMESTAMP(joined) FROM customers
SELECT id, @@time_zone FROM customers WHERE seen >= '2024-01-01 05:00:00' AND seen < '2024-06-02 04:00:00'
SELECT id, ts, UNIX_TIMESTAMP(ts), FROM_UNIXTIME(big), FROM_UNIXTIME(0), CAST('2024-01-01 00:00:00+00:00' AS DATETIME), TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW()) FROM orders
SET time_zone = '+00:00', sql_select_limit = 2
SELECT id FROM orders ORDER BY id
SELECT id FROM orders ORDER BY id LIMIT 3
SET sql_select_limit = 18446744073709551615
!SET time_zone = '+15:00'
