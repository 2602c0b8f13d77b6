"""All that is kept on NATS: chained logs, packs, and the directory that lists them."""
