"""What every process needs: its settings, diagnostics and worker processes."""
