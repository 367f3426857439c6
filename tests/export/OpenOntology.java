import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.io.FileDocumentSource;
import org.semanticweb.owlapi.io.RDFParserMetaData;
import org.semanticweb.owlapi.model.*;

/** Prints, for each file, the axioms that the OWL API reads from it and how many triples it could not use. */
public class OpenOntology {
    public static void main(String[] files) throws Exception {
        for (String name : files) {
            OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
            // Imports resolve to a local file that is not there, so nothing is fetched.
            manager.getIRIMappers().add(iri -> IRI.create(new File(name + ".absent")));
            OWLOntologyLoaderConfiguration settings = new OWLOntologyLoaderConfiguration()
                .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT);
            OWLOntology ontology =
                manager.loadOntologyFromOntologyDocument(new FileDocumentSource(new File(name)), settings);
            ontology.axioms().forEach(a -> System.out.println(name + "\t" + a.toString().replaceAll("\\s", " ")));
            ontology.getFormat().getOntologyLoaderMetaData().ifPresent(found -> {
                if (found instanceof RDFParserMetaData rdf) {
                    rdf.getUnparsedTriples().forEach(t -> System.out.println(name + "\tUnparsed " + t));
                }
            });
        }
    }
}
