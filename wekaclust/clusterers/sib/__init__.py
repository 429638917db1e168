"""The sequential information bottleneck."""
