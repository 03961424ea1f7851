"""The job: three SQL queries that shuffle, on generated tables. It prints their rows, and which VMs ran them."""
import sys
import time

from pyspark.sql import SparkSession  # type: ignore

ROWS = int(sys.argv[1])
TABLES = {
    "sales": f"""SELECT id, pmod(xxhash64(id), {ROWS // 20}) AS customer, pmod(hash(id), 1000) AS product,
                        CAST(pmod(id * 7919, 100000) / 100 AS DECIMAL(10, 2)) AS amount
                 FROM range(0, {ROWS}, 1, 8)""",
    "customers": f"""SELECT id AS customer, concat('region-', pmod(hash(id), 12)) AS region
                     FROM range(0, {ROWS // 20}, 1, 4)""",
}
QUERIES = {
    "join": """SELECT region, count(*), sum(amount), count(DISTINCT product)
               FROM sales JOIN customers USING (customer) GROUP BY region ORDER BY region""",
    "window": """SELECT place, count(*), sum(amount)
                 FROM (SELECT amount, row_number() OVER (PARTITION BY customer ORDER BY amount DESC, id) AS place
                       FROM sales)
                 WHERE place <= 3 GROUP BY place ORDER BY place""",
    "strings": """SELECT substr(md5(concat(customer, ':', product)), 1, 4) AS key, count(*) AS n, max(amount)
                  FROM sales GROUP BY key ORDER BY n DESC, key LIMIT 10""",
}

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
for name, query in TABLES.items():
    spark.sql(query).createOrReplaceTempView(name)
print("vm", spark.sparkContext._jvm.System.getProperty("java.vm.name"))
for row in spark.sql("SELECT DISTINCT reflect('java.lang.System', 'getProperty', "
                     "if(id < 0, '', 'java.vm.name')) FROM range(0, 16, 1, 16)").collect():
    print("vm", row[0])
start = time.monotonic()
for name, query in QUERIES.items():
    for row in spark.sql(query).collect():
        print("result", name, *row)
print("seconds", time.monotonic() - start)
print("executors", spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() - 1)
spark.stop()
