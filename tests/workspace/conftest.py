from tests.servers.fixtures import tool

__all__ = ["tool"]
