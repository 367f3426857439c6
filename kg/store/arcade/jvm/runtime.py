"""Starting the bundled JVM quietly, with the engine's doors to files, the network and SQL closed."""

from functools import cache
from pathlib import Path
from typing import Any

import jpype

from kg.store.arcade.bundle import bundle

_OPTIONS = (
    f"-Djava.util.logging.config.file={Path(__file__).with_name('logging.properties')}",
    "-Xlog:disable",
    "-Xrs",
    "--sun-misc-unsafe-memory-access=allow",
    "--enable-native-access=ALL-UNNAMED",
    "-XX:+SuppressFatalErrorMessage",
    "-XX:-CreateCoredumpOnCrash",
    "-XX:-UsePerfData",
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Xms128m",
    "-Xmn96m",
    "-Xmx3g",
    "-Duser.language=en",
    "-Duser.timezone=UTC",
    "-Darcadedb.maxPageRAM=512",
    "-Darcadedb.queryMaxHeapRAM=1536",
    # Memory is the limit. The default of 500,000 rows would refuse to sort a large graph's triples.
    "-Darcadedb.queryMaxHeapElementsAllowedPerOp=-1",
    "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
    "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
    "-Darcadedb.polyglotEngineEnabled=false",
)


def start(options: list[str]) -> None:
    library = next(bundle().glob("jre/*/server/*jvm.*"))
    jars = sorted(map(str, bundle().glob("jars/*.jar")))
    jpype.startJVM(str(library), *_OPTIONS, *options, classpath=jars, convertStrings=True)
    arcade("function.sql.DefaultSQLFunctionFactory").getInstance().unregister("eval")
    arcade("function.CypherFunctionRegistry").unregister("util.sleep")


def stop() -> None:
    """End the JVM in good order, which is when it writes a start-up cache."""
    java("lang.System").exit(0)


@cache
def java(name: str) -> Any:
    return jpype.JClass(f"java.{name}")


@cache
def arcade(name: str) -> Any:
    return jpype.JClass(f"com.arcadedb.{name}")


def message_of(error: Any) -> str:
    """The innermost message of a Java exception; the outer ones only repeat the query."""
    message = type(error).__name__
    while error is not None:
        message, error = error.getMessage() or message, error.getCause()
    return message
