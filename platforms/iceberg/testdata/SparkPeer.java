import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;

/**
 * Runs one statement for each line of input, and answers each with a line. The Iceberg catalog "ice" is the given
 * folder. Two statements do what Spark's SQL cannot:
 *
 * <pre>
 * EQUALITY table column value   deletes the rows that have a text, or null, with an equality delete
 * DEFAULT table column value    adds a text column with a default
 * </pre>
 */
public class SparkPeer {
  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().master("local[1]")
        .config("spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.ice.type", "hadoop")
        .config("spark.sql.catalog.ice.warehouse", args[0])
        .config("spark.sql.catalog.ice.cache-enabled", "false")
        .config("spark.sql.warehouse.dir", args[0] + "/spark")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.log.level", "ERROR")
        // With so few rows, these only save time.
        .config("spark.sql.shuffle.partitions", "1")
        .config("spark.databricks.delta.snapshotPartitions", "1")
        .config("spark.sql.adaptive.enabled", "false")
        .config("spark.sql.codegen.wholeStage", "false")
        .getOrCreate();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        run(spark, line);
        System.out.println("ok");
      } catch (Exception failure) {
        System.out.println((failure + ": " + failure.getCause()).replace('\n', ' '));
      }
    }
    spark.stop();
  }

  private static void run(SparkSession spark, String statement) throws Exception {
    String[] words = statement.split(" ");
    switch (words[0]) {
      case "EQUALITY" -> deleteEqual(Spark3Util.loadIcebergTable(spark, words[1]), words[2], words[3]);
      case "DEFAULT" -> Spark3Util.loadIcebergTable(spark, words[1]).updateSchema()
          .addColumn(words[2], Types.StringType.get(), Literal.of(words[3])).commit();
      default -> spark.sql(statement).collect();
    }
  }

  /** The table's current partitioning must have no other column. */
  private static void deleteEqual(Table table, String column, String value) throws Exception {
    Schema compared = table.schema().select(column);
    Record row = GenericRecord.create(compared);
    row.setField(column, value.equals("null") ? null : value);
    PartitionSpec spec = table.spec();
    PartitionKey partition = new PartitionKey(spec, compared);
    partition.partition(row);
    String path = table.location() + "/data/" + UUID.randomUUID() + "-equality.parquet";
    EqualityDeleteWriter<Record> writer = Parquet.writeDeletes(table.io().newOutputFile(path))
        .createWriterFunc(GenericParquetWriter::create)
        .rowSchema(compared)
        .withSpec(spec)
        .withPartition(partition)
        .equalityFieldIds(compared.findField(column).fieldId())
        .buildEqualityWriter();
    try (writer) {
      writer.write(row);
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }
}
