"""What a serving referee does, whether it is asked over HTTP or over NATS."""
