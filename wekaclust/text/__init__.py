"""Plain text that any layer may produce."""
