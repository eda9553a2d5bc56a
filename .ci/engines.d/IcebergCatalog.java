import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Serves a catalog whose state is in the given folder, and writes its port to a file there. */
public class IcebergCatalog {
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("wayang", Map.of(
        "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"),
        "warehouse", "file://" + folder.resolve("warehouse"),
        "jdbc.strict-mode", "true",
        "clients", "1"));

    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(handler);
    server.start();
    Files.writeString(folder.resolve("port"), Integer.toString(server.getURI().getPort()));
    server.join();
  }
}
