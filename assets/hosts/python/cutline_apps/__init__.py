"""Plays an app of another framework, and catches the requests that it builds. See docs/host-protocol.md."""
