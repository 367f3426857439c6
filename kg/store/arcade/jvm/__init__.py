"""What runs in the child process, beside the JVM. It imports no Polars, so that it starts fast."""
