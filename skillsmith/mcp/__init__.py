"""The loop as a Model Context Protocol server.

The SDK is slow to import, so only `skillsmith mcp` loads it.
"""
