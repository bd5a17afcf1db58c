import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** Prints the Java files under a directory that javac parses, with preview features enabled. */
class ListParsable {
    public static void main(String[] arguments) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var fileManager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var options = List.of("--enable-preview", "-source", "" + Runtime.version().feature());
        for (Path path : Files.walk(Path.of(arguments[0])).sorted().toList()) {
            if (!path.toString().endsWith(".java") || !Files.isRegularFile(path)) {
                continue;
            }
            var collector = new DiagnosticCollector<JavaFileObject>();
            var sources = fileManager.getJavaFileObjects(path);
            ((JavacTask) compiler.getTask(null, fileManager, collector, options, null, sources)).parse();
            var kinds = collector.getDiagnostics().stream().map(Diagnostic::getKind);
            if (kinds.noneMatch(Diagnostic.Kind.ERROR::equals)) {
                System.out.println(path);
            }
        }
    }
}
