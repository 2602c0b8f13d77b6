"""The public `Game`: a position as a value, for programs that play without a server."""
