from tests.servers.fixtures import remote, tool

__all__ = ["remote", "tool"]
