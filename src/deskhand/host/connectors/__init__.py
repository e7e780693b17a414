"""The MCP client. The SDK is slow to import, so this package loads when a connector is first used."""
