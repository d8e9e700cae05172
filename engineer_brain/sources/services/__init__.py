"""The outside services: one module each, behind `protocol.Service`."""
