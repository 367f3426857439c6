import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.obolibrary.robot.*;
import org.semanticweb.owlapi.io.RDFParserMetaData;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.*;

/** Opens files as their users' tools do, and prints the job, a kind of finding and the finding, on a line each.
 *
 * A job is a Solr file, an ontology, or "ONTOLOGY+CHANGES" with a ROBOT template or a second ontology.
 */
public class OpenExports {
    static PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, java.nio.charset.StandardCharsets.UTF_8);

    static void print(String job, String kind, Object finding) {
        out.println("> " + job + "\t" + kind + "\t" + finding.toString().replaceAll("\\s", " "));
    }

    static OWLOntology load(IOHelper io, String name) throws Exception {
        // The catalog beside a file, if any, resolves its imports.
        return io.loadOntology(new File(name), true);
    }

    static void open(String job) throws Exception {
        String[] files = job.split("\\+");
        if (job.endsWith(".txt")) {
            SolrSynonymParser parser = new SolrSynonymParser(true, true, new StandardAnalyzer());
            parser.parse(Files.newBufferedReader(Path.of(job)));
            print(job, "words", parser.build().words.size());
            return;
        }
        IOHelper io = new IOHelper();
        OWLOntology ontology = load(io, files[0]);
        OWLDocumentFormat format = ontology.getOWLOntologyManager().getOntologyFormat(ontology);
        if (format.getOntologyLoaderMetaData() instanceof RDFParserMetaData parsed) {
            parsed.getUnparsedTriples().forEach(triple -> print(job, "violation", "Unparsed " + triple));
        }
        if (job.endsWith(".tsv")) {
            Map<String, List<List<String>>> tables = Map.of(files[1], TemplateHelper.readTable(files[1]));
            MergeOperation.mergeInto(TemplateOperation.template(ontology, io, tables, TemplateOperation.getDefaultOptions()), ontology);
        } else if (files.length > 1) {
            MergeOperation.mergeInto(load(io, files[1]), ontology);
        }
        print(job, "name", ontology.getOntologyID().getOntologyIRI().orNull() + "");
        for (OWLOntology part : ontology.getImportsClosure()) {
            part.getAxioms().forEach(axiom -> print(job, "axiom", axiom));
        }
        for (OWLProfile profile : List.of(new OWL2DLProfile(), new OWL2ELProfile())) {
            for (OWLProfileViolation each : profile.checkOntology(ontology).getViolations()) {
                String fault = each.toString().replaceAll("(?s) \\[.*", "");
                print(job, "violation", profile.getName() + ": " + fault);
            }
        }
    }

    public static void main(String[] jobs) {
        for (String job : jobs) {
            try {
                open(job);
            } catch (Exception error) {
                print(job, "error", error + " " + error.getCause());
            }
        }
    }
}
