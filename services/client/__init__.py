"""The wire types that the server speaks, and the Python client."""
