"""Runs a Python agent on the real pinecall SDK. docs/host-protocol.md describes the requests."""
