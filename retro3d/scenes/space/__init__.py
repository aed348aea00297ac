"""Fly the arcade space ship."""
