select "$Table"."id" as "id", "$Table"."note" as "note", "$Table"."tags" as "tags" from "fs"."orders" "$Table" limit 4096

select "$Ordered"."Order", "$Ordered"."Item name" from (select "_"."Order", "_"."Item name" from "fs"."Order Lines" "_"
  where "_"."Item name" = 'sencha' and "_"."Item name" is not null) "$Ordered" order by "$Ordered"."Order" limit 1000

select "_"."customer", "_"."a0" from (select "rows"."customer" as "customer", sum(cast("rows"."quantity" as decimal)) as "a0"
  from "fs"."orders" "rows" group by "customer") "_" where not "_"."a0" is null limit 1000001

select count(distinct("rows"."note")) + max(case when "rows"."note" is null then 1 else 0 end) as "a0",
  count(1) as "a1", avg(cast("rows"."rate" as double precision)) as "a2" from "fs"."orders" "rows"

select "_"."id" from "fs"."orders" "_" where "_"."placed" < timestamp '2026-03-01 00:00:00' and "_"."day" >= date '2026-01-01'
  and (case when "_"."note" is not null then "_"."note" else '' end) like '%a%' and cast("_"."amount" as decimal) > cast(1 as decimal)

select "$Outer"."id", "$Inner"."name" from "fs"."orders" "$Outer" left outer join "shop"."customers" "$Inner"
  on ("$Outer"."customer" = "$Inner"."id" or "$Outer"."customer" is null and "$Inner"."id" is null)

select extract(year from "day") as "y", cast("placed" as date) as "d", position('a' in "note") - 1 as "p",
  substring("note" from 1 for 3) as "s", character_length("note") as "n", cast("id" as varchar) as "t",
  replace("note", 'a', 'b') as "r", mod("id", 2) as "m", power("rate", 2) as "q", 1.5E+2 as "e"
from "fs"."orders" order by "id" limit 3 offset 1
